use std::cell::Cell;

use crate::error::{ErrorCode, Result};
use crate::job::{Host, Task};

/// All in milliseconds.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The shortest stretch worth timing, given the clock's grain. Quicker runs are timed in batches.
    pub batch: f64,
    /// Sampling stops after about this long.
    pub total: f64,
    /// A single run is stopped after this long.
    pub run: f64,
}

/// Milliseconds for one run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub median: f64,
    pub fastest: f64,
    pub slowest: f64,
    /// Zero if the warm-up used the whole budget, and so is the only figure.
    pub samples: usize,
}

impl Timing {
    /// With no times, the warm-up's stands for all three figures.
    pub fn of(mut times: Vec<f64>, warm_up: f64) -> Self {
        times.sort_by(f64::total_cmp);
        let (at, samples) = (|place: usize| times.get(place).copied().unwrap_or(warm_up), times.len());
        Self { median: at(samples / 2), fastest: at(0), slowest: at(samples.saturating_sub(1)), samples }
    }
}

pub enum Sampled<T> {
    Timed {
        timing: Timing,
        result: T,
    },
    /// The first run was stopped, after this time and this many elements.
    OverBudget {
        after: f64,
        done: u64,
    },
}

impl<T> Sampled<T> {
    pub fn result(&self) -> Option<&T> {
        if let Self::Timed { result, .. } = self { Some(result) } else { None }
    }
}

const MOST_SAMPLES: usize = 15;

/// Warms `run` up, then times it for as long as the budget allows. Every result but the first goes to `discard`.
pub async fn sample<T>(
    host: &dyn Host,
    budget: Budget,
    mut run: impl AsyncFnMut(&dyn Host) -> Result<T>,
    discard: fn(T),
) -> Result<Sampled<T>> {
    let start = host.now();
    let limited = Limited { host, deadline: start + budget.run, stopped_at: Cell::new(None) };
    let result = match (run(&limited).await, limited.stopped_at.get()) {
        (Err(_), Some(done)) => return Ok(Sampled::OverBudget { after: host.now() - start, done }),
        (result, _) => result?,
    };
    let warm_up = host.now() - start;
    let mut times = Vec::new();
    // A median needs three samples, which may take longer.
    let allowance = |samples: usize| if samples < 3 { 4.0 * budget.total } else { budget.total };
    while times.len() < MOST_SAMPLES && host.now() - start < allowance(times.len()) {
        host.pause().await?;
        let (batch_start, mut runs) = (host.now(), 0.0);
        while runs == 0.0 || host.now() - batch_start < budget.batch {
            discard(run(host).await?);
            runs += 1.0;
        }
        times.push((host.now() - batch_start) / runs);
    }
    Ok(Sampled::Timed { timing: Timing::of(times, warm_up), result })
}

struct Limited<'a> {
    host: &'a dyn Host,
    deadline: f64,
    stopped_at: Cell<Option<u64>>,
}

impl Host for Limited<'_> {
    fn wants_pause(&self, done: u64) -> bool {
        self.stopped_at.set((self.host.now() > self.deadline).then_some(done));
        self.host.wants_pause(done) || self.stopped_at.get().is_some()
    }

    fn pause(&self) -> Task<'_, ()> {
        match self.stopped_at.get() {
            Some(_) => Box::pin(async { Err(ErrorCode::Cancelled.because("the run passed its time budget")) }),
            None => self.host.pause(),
        }
    }

    fn now(&self) -> f64 {
        self.host.now()
    }
}
