use super::{Trace, Walker};
use crate::problem::Problem;
use crate::walk::Event;

/// A fully associative cache that evicts the line used longest ago. It is a model, not a measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheModel {
    /// The elements in a line.
    pub line: u64,
    pub lines: usize,
}

impl CacheModel {
    /// Moves the offset's line to the front of `cached`, and says whether it had to be fetched.
    pub fn touch(self, cached: &mut Vec<i64>, offset: i64) -> bool {
        let line = offset.div_euclid(self.line as i64);
        let hit = cached.iter().position(|&held| held == line).map(|place| cached.remove(place));
        cached.insert(0, line);
        cached.truncate(self.lines);
        hit.is_none()
    }
}

/// Totals up to and including one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub carries: u64,
    pub divisions: u64,
    pub lines_fetched: u64,
}

impl Trace {
    pub fn counters(&self, problem: &Problem, walker: Walker, cache: CacheModel) -> Vec<Counters> {
        let ranks = [false, true].map(|reduced| problem.axes.select(reduced, problem.view.shape()).len() as u64);
        let mut totals = Counters::default();
        let mut cached: Vec<i64> = Vec::new();
        let after_each = self.steps.iter().map(|step| {
            let turns = step.kept_turns.iter().chain(&step.reduced_turn);
            totals.carries += turns.map(|turn| turn.wrapped as u64).sum::<u64>();
            match &step.event {
                Event::SubArray { .. } => totals.divisions += ranks[0],
                Event::Read { spots, .. } => {
                    totals.divisions += if walker == Walker::Naive { ranks[1] } else { 0 };
                    totals.lines_fetched +=
                        spots.iter().filter(|spot| cache.touch(&mut cached, spot.offset)).count() as u64;
                }
                _ => {}
            }
            totals
        });
        after_each.collect()
    }
}
