//! One race: a layout at its racing size, and what each contender made of it.

use serde::{Deserialize, Serialize};
use stridelab::plan::{Rung, Target};

use super::loops::{RacedLoop, RacedLoops};
use super::outcome::{Contender, Machine, Outcome, Timed};
use super::setup::Setup;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heat {
    pub setup: Setup,
    pub machine: Machine,
    /// In GB/s: the read bandwidth, or for a zip that of a plain copy.
    pub ceiling: Option<f64>,
    pub outcomes: Vec<(Contender, Outcome)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own: Option<RacedLoops>,
    /// The GPU's kernels alone, against the GPU's own ceiling.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kernels: Option<Box<Heat>>,
}

impl Heat {
    pub fn new(setup: Setup, machine: Machine, outcomes: Vec<(Contender, Outcome)>) -> Self {
        Self { setup, machine, ceiling: None, outcomes, own: None, kernels: None }
    }

    pub fn loops(&self) -> &[RacedLoop] {
        self.own.as_ref().map_or(&[], |own| &own.loops)
    }

    pub fn outcome(&self, contender: Contender) -> Option<&Outcome> {
        self.outcomes.iter().find(|(each, _)| *each == contender).map(|(_, outcome)| outcome)
    }

    pub fn timed(&self, backend: Target) -> Option<&Timed> {
        self.outcome(Contender::Backend(backend))?.timed()
    }

    pub fn kernel(&self, rung: Rung) -> Option<&Outcome> {
        self.kernels.as_ref()?.outcome(Contender::Kernel(rung))
    }

    pub fn is_finished(&self) -> bool {
        self.outcomes.len() == self.setup.contenders().len()
    }

    /// The GB/s that a bar of full length stands for.
    pub fn full_scale(&self) -> f64 {
        let timed = self.outcomes.iter().filter_map(|(_, outcome)| outcome.timed());
        let timed = timed.chain(self.loops().iter().filter_map(|own| own.timed.as_ref()));
        let speeds = timed.map(|timed| self.setup.gigabytes_per_second(timed.fastest));
        1.04 * speeds.chain(self.ceiling).fold(1e-9, f64::max)
    }

    pub fn winner(&self) -> Option<(Contender, &Timed)> {
        let timed = self.outcomes.iter().filter_map(|(contender, outcome)| Some((*contender, outcome.timed()?)));
        timed.min_by(|a, b| a.1.median.total_cmp(&b.1.median))
    }
}
