//! The same reduction over sizes, subsets of the axes, or thread counts.

use leptos::prelude::*;
use stridelab::ErrorCode;
use stridelab::internals::{Problem, Walker};

use super::heat::Setup;
use super::runner::{Contender, Method, Outcome, Runner};
use crate::draw::format::rounded;
use crate::engine::Failure;
use crate::state::Sweep;

const SIZES: [u64; 8] = [1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24];
/// Every subset of more axes than this would take minutes.
const MOST_SWEPT_AXES: usize = 8;
const SUBSET_ELEMENTS: u64 = 1 << 22;
const RUN_LIMIT_MS: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    /// The place of each point along the sweep, and its milliseconds.
    pub points: Vec<(usize, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Swept {
    pub sweep: Sweep,
    /// What was swept, and what was left out.
    pub note: String,
    pub labels: Vec<String>,
    pub series: Vec<Series>,
}

/// One place along a sweep.
struct Stop {
    label: String,
    problem: Problem,
    threads: u32,
}

fn stops(setup: &Setup, sweep: Sweep, threads: u32) -> Result<Vec<Stop>, Failure> {
    let mut stops = Vec::new();
    match sweep {
        Sweep::Size => {
            for size in SIZES {
                let problem = setup.resized(size).problem()?;
                stops.push(Stop { label: rounded(problem.view.count()), problem, threads });
            }
            stops.dedup_by_key(|stop| stop.problem.view.count());
        }
        Sweep::Threads => {
            let problem = setup.problem()?;
            stops.extend((1..=threads).map(|threads| Stop {
                label: threads.to_string(),
                problem: problem.clone(),
                threads,
            }));
        }
        Sweep::Axes => {
            let rank = setup.subject.axes.len();
            if !(1..=MOST_SWEPT_AXES).contains(&rank) {
                return Err(ErrorCode::InvalidArgument
                    .because(format!("a sweep over axes takes rank 1 to {MOST_SWEPT_AXES}, not {rank}"))
                    .into());
            }
            let mut setup =
                if setup.elements() > SUBSET_ELEMENTS { setup.resized(SUBSET_ELEMENTS) } else { setup.clone() };
            for subset in 1..1u32 << rank {
                (0..rank).for_each(|axis| setup.subject.axes[axis].reduced = subset >> axis & 1 == 1);
                let label = setup.subject.axes_where(|axis| axis.reduced).map(|axis| axis.to_string()).collect();
                stops.push(Stop { label, problem: setup.problem()?, threads });
            }
            stops.sort_by_key(|stop| (stop.label.len(), stop.label.clone()));
        }
    }
    Ok(stops)
}

impl Swept {
    fn add(&mut self, name: &str, place: usize, milliseconds: f64) {
        match self.series.iter_mut().find(|series| series.name == name) {
            Some(series) => series.points.push((place, milliseconds)),
            None => self.series.push(Series { name: name.into(), points: vec![(place, milliseconds)] }),
        }
    }
}

pub async fn run(runner: &mut Runner, setup: Setup, sweep: Sweep, shown: RwSignal<Vec<Swept>>) -> Result<(), Failure> {
    let stops = stops(&setup, sweep, runner.machine.threads)?;
    let mut backends = match sweep {
        Sweep::Size => Walker::ALL.to_vec(),
        Sweep::Axes => vec![Walker::Odometer, Walker::Simd, Walker::Threads],
        Sweep::Threads => vec![Walker::Threads],
    };
    let elements =
        if sweep == Sweep::Size { String::new() } else { format!("{} ", rounded(stops[0].problem.view.count())) };
    let note = format!("{} of {elements}{}.", setup.subject.op, setup.subject.dtype);
    let mut swept =
        Swept { sweep, note, labels: stops.iter().map(|stop| stop.label.clone()).collect(), series: Vec::new() };
    runner.tasks = stops.len() * backends.len() + if sweep == Sweep::Size { stops.len() } else { 1 };
    let gpu_name = if runner.machine.software_adapter { "software webgpu" } else { "webgpu" };
    for (place, Stop { problem, threads, .. }) in stops.iter().enumerate() {
        if place == 0 || sweep == Sweep::Size {
            runner.load(&setup.subject.contents(), problem.view.buffer_length()).await?;
        }
        let method = Method { off: &setup.off, threads: *threads, check: false, sampling: 50.0, limit: RUN_LIMIT_MS };
        for backend in backends.clone() {
            match runner.measure(Contender::Backend(backend), problem, &method).await? {
                Outcome::Timed(timed) if backend == Walker::WebGpu => {
                    swept.add(gpu_name, place, timed.total());
                    swept.add("… without upload", place, timed.median);
                }
                Outcome::Timed(timed) => swept.add(backend.name(), place, timed.median),
                Outcome::Stopped { .. } => {
                    swept.note += &format!(" {backend} passed its time budget at {}.", swept.labels[place]);
                    backends.retain(|&each| each != backend);
                }
                Outcome::Refused(why) => {
                    swept.note += &format!(" Left out: {why}.");
                    backends.retain(|&each| each != backend);
                }
            }
        }
        shown.update(|all| {
            all.retain(|other| other.sweep != sweep);
            all.push(swept.clone());
        });
    }
    Ok(())
}
