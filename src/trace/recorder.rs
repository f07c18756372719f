use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::{Step, Trace};
use crate::cpu::select::decode;
use crate::error::ErrorCode;
use crate::pace::{Host, Task};
use crate::problem::Problem;
use crate::walk::{Event, Probe, Running, Turn};

/// The probe that keeps steps, and the host that stops the walk once there are enough.
pub struct Recorder<'a> {
    problem: &'a Problem,
    limit: usize,
    overflowed: AtomicBool,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    steps: Vec<Step>,
    reduced_turn: Option<Turn>,
    kept_turns: Vec<Turn>,
    cells: Vec<usize>,
    thread: u64,
    group: u64,
    /// The indices read so far that do not fit the kernels' 32 bits. Only a layout too large to run has any.
    wide_indices: Vec<u64>,
}

impl<'a> Recorder<'a> {
    pub fn new(problem: &'a Problem, limit: usize) -> Self {
        Self { problem, limit, overflowed: AtomicBool::new(false), log: Mutex::default() }
    }

    pub fn finish(&self) -> Trace {
        let steps = std::mem::take(&mut self.log.lock().unwrap_or_else(PoisonError::into_inner).steps);
        Trace { steps, complete: !self.satisfied() }
    }

    fn make_readable(&self, state: &mut Running, wide_indices: &[u64]) {
        match state {
            Running::Sum(value) | Running::Product(value) | Running::Extreme(value) => {
                *value = decode(self.problem, *value)
            }
            Running::Winner { value, index } => {
                *value = decode(self.problem, *value);
                let narrow = (*index * self.problem.index_direction()) as i32;
                *index = wide_indices
                    .iter()
                    .rfind(|&&wide| wide as i32 == narrow)
                    .map_or(narrow.into(), |&wide| wide as i64);
            }
            _ => {}
        }
    }
}

impl Probe for Recorder<'_> {
    const WATCHING: bool = true;

    fn record(&self, mut event: Event) {
        let log = &mut *self.log.lock().unwrap_or_else(PoisonError::into_inner);
        let mut states: [&mut [Running]; 2] = Default::default();
        match &mut event {
            Event::Turn { reduced: true, turn } => return log.reduced_turn = Some(*turn),
            Event::Turn { reduced: false, turn } => return log.kept_turns.push(*turn),
            Event::Invocations(cells) => return log.cells = std::mem::take(cells),
            Event::Share { thread, .. } => (log.thread, log.reduced_turn) = (*thread, None),
            Event::Piece { piece: group } | Event::Workgroup { group, .. } => log.group = *group,
            Event::Read { spots, states: read, .. } => {
                log.wide_indices.extend(spots.iter().map(|spot| spot.index).filter(|&index| index > i32::MAX as u64));
                states[0] = read;
            }
            Event::Combine { parts, results, .. } => states = [parts, results],
            Event::Partials { states: partials, .. } => states[0] = partials,
            Event::SubArray { .. } | Event::Write { .. } => {}
        }
        states.into_iter().flatten().for_each(|state| self.make_readable(state, &log.wide_indices));
        if log.steps.len() == self.limit {
            return self.overflowed.store(true, Relaxed);
        }
        // A turn belongs to the read that it leads to.
        let reads = matches!(event, Event::Read { .. });
        let step = Step {
            event,
            reduced_turn: log.reduced_turn.take_if(|_| reads),
            kept_turns: if reads { std::mem::take(&mut log.kept_turns) } else { Vec::new() },
            cells: std::mem::take(&mut log.cells),
            thread: log.thread,
            group: log.group,
            tick: log.steps.len(),
        };
        log.steps.push(step);
    }

    fn satisfied(&self) -> bool {
        self.overflowed.load(Relaxed)
    }
}

impl Host for Recorder<'_> {
    fn wants_pause(&self, _: u64) -> bool {
        self.satisfied()
    }

    fn pause(&self) -> Task<'_, ()> {
        Box::pin(async { Err(ErrorCode::Cancelled.because("the trace is full")) })
    }

    fn now(&self) -> f64 {
        0.0
    }
}
