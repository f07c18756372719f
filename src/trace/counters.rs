use super::cache::{Cache, CacheModel, Touch};
use super::step::Step;
use super::step::Trace;
use crate::plan::{Plan, Target};
use crate::walk::Event;

/// Totals up to and including one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub carries: u64,
    pub divisions: u64,
    pub lines_fetched: u64,
}

impl Step {
    /// Each operand is a buffer of its own.
    pub fn go_through(&self, cache: &mut Cache, plan: &Plan) -> Vec<Touch> {
        self.touches(plan)
            .into_iter()
            .map(|(array, offset)| cache.touch(array as usize, offset, plan.job.size_of(array)))
            .collect()
    }
}

impl Trace {
    pub fn counters(&self, plan: &Plan, cache: CacheModel) -> Vec<Counters> {
        let job = &plan.job;
        let ranks = [false, true].map(|reduced| job.axes.select(reduced, job.view.shape()).len() as u64);
        let mut totals = Counters::default();
        let mut cache = Cache::new(cache);
        let after_each = self.steps.iter().map(|step| {
            let turns = step.kept_turns.iter().chain(&step.reduced_turn);
            totals.carries += turns.map(|turn| turn.wrapped as u64).sum::<u64>();
            totals.divisions += match step.event {
                _ if plan.target != Target::Naive => 0,
                Event::SubArray { .. } | Event::Store { .. } => ranks[0],
                Event::Read { .. } => ranks[1],
                _ => 0,
            };
            step.go_through(&mut cache, plan);
            totals.lines_fetched = cache.totals.all_misses();
            totals
        });
        after_each.collect()
    }
}
