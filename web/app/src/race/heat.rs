//! One race: a layout at its racing size, and what each contender made of it.

use leptos::prelude::*;
use stridelab::DType;
use stridelab::internals::{Contents, Fill, FoldKind, Map, Problem, Switch, Walker};

use super::runner::{Contender, Machine, Method, Outcome, Runner, Timed};
use crate::engine::Failure;
use crate::state::{State, Subject};

pub const USUAL_SIZE: u64 = 1 << 24;
/// A layout with fewer elements is a toy, and is grown unless another size is chosen.
const TOY: u64 = 1 << 16;
pub const RUN_LIMIT_MS: f64 = 4000.0;
/// Larger than the caches of most machines.
const CEILING_BYTES: u64 = 128 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// At its racing size.
    pub subject: Subject,
    /// The size that it was brought to; 0 if it is as built.
    pub size: u64,
    pub off: Vec<Switch>,
}

impl Setup {
    pub fn new(state: &State) -> Self {
        let as_built = Self { subject: state.subject.clone(), size: 0, off: state.race_off.clone() };
        let suits = as_built.problem().is_ok_and(|problem| problem.view.count() >= TOY);
        match state.race_size.unwrap_or(if suits { 0 } else { USUAL_SIZE }) {
            0 => as_built,
            size => as_built.resized(size),
        }
    }

    pub fn resized(&self, size: u64) -> Self {
        let mut subject = self.subject.clone();
        subject.resize(size).map_or_else(|_| self.clone(), |()| Self { subject, size, off: self.off.clone() })
    }

    pub fn problem(&self) -> stridelab::internals::Result<Problem> {
        let problem = self.subject.problem()?;
        problem.check_runnable(problem.view.buffer_length()).map(|()| problem)
    }

    pub fn elements(&self) -> u64 {
        self.subject.shape().iter().product()
    }

    pub fn bytes(&self) -> u64 {
        self.elements() * self.subject.dtype.size() as u64
    }

    pub fn gigabytes_per_second(&self, milliseconds: f64) -> f64 {
        self.bytes() as f64 / milliseconds / 1e6
    }

    /// Whether the op is one that the switch for blocked summation changes.
    pub fn sums_floats(&self) -> bool {
        let recipe = self.subject.op.recipe();
        (recipe.map, recipe.fold) == (Map::Identity, FoldKind::Sum) && self.subject.dtype.is_float()
    }

    pub fn contenders(&self) -> Vec<Contender> {
        let copy_first = self.subject.op.recipe().fold.is_indexed().then_some(Contender::CopyFirst);
        let (cpu, gpu) = Walker::ALL.split_at(4);
        let backends = |walkers: &'static [Walker]| walkers.iter().map(|&walker| Contender::Backend(walker));
        backends(cpu).chain(copy_first).chain(backends(gpu)).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    pub setup: Setup,
    pub machine: Machine,
    /// The read bandwidth in GB/s.
    pub ceiling: Option<f64>,
    pub outcomes: Vec<(Contender, Outcome)>,
}

impl Heat {
    pub fn outcome(&self, contender: Contender) -> Option<&Outcome> {
        self.outcomes.iter().find(|(each, _)| *each == contender).map(|(_, outcome)| outcome)
    }

    pub fn timed(&self, backend: Walker) -> Option<&Timed> {
        self.outcome(Contender::Backend(backend))?.timed()
    }

    pub fn winner(&self) -> Option<(Contender, &Timed)> {
        let timed = self.outcomes.iter().filter_map(|(contender, outcome)| Some((*contender, outcome.timed()?)));
        timed.min_by(|a, b| a.1.total().total_cmp(&b.1.total()))
    }
}

pub async fn run(runner: &mut Runner, setup: Setup, shown: RwSignal<Option<Heat>>) -> Result<(), Failure> {
    let (problem, contenders) = (setup.problem()?, setup.contenders());
    let method =
        Method { off: &setup.off, threads: runner.machine.threads, check: true, sampling: 300.0, limit: RUN_LIMIT_MS };
    let mut heat = Heat { setup: setup.clone(), machine: runner.machine.clone(), ceiling: None, outcomes: Vec::new() };
    shown.set(Some(heat.clone()));
    runner.tasks = contenders.len() + 3;
    let words = Contents::new(Fill::Counting, 0, DType::U64);
    runner.load(&words, CEILING_BYTES / 8).await?;
    heat.ceiling = runner.time_read(&method).await?.map(|milliseconds| CEILING_BYTES as f64 / milliseconds / 1e6);
    runner.load(&setup.subject.contents(), problem.view.buffer_length()).await?;
    for contender in contenders {
        heat.outcomes.push((contender, runner.measure(contender, &problem, &method).await?));
        shown.set(Some(heat.clone()));
    }
    Ok(())
}
