//! Stridelab's planner: read memory once, forwards, in long runs, whichever axes are reduced.

use super::pieces::{blocks, stretched};
use super::{Decision, Direction, Grid, Loop, Repartition, Switch, Tiling, Tuning, Verdict};
use crate::layout::{Axes, View};
use crate::problem::Problem;
use crate::sorting::sort_few;

/// Drops size-1 axes, turns negative strides round, orders the loops by stride, and merges them.
pub fn arrange(view: &View, axes: Axes, indexed: bool, tuning: &Tuning) -> Repartition {
    let mut plan = Repartition::start(view, axes);
    plan.drop_unit_axes();
    if tuning.is_on(Switch::Reorder) {
        let backwards = plan.loops.iter_mut().filter(|each| each.stride < 0);
        let flipped: Vec<_> = backwards
            .map(|each| {
                each.flip();
                each.members[0].axis
            })
            .collect();
        if !flipped.is_empty() {
            plan.record(Decision::Flip(flipped));
        }
        sort_few(&mut plan.loops, |each| if each.stride == 0 { (0, each.reduced.into()) } else { (1, -each.stride) });
        plan.record(Decision::Order(
            "Stridelab sorts the loops by stride, kept or reduced, so memory is read in order.",
        ));
    } else {
        plan.split();
    }
    if !tuning.is_on(Switch::Squash) {
        plan.record(Decision::Skip("Squashing is switched off."));
        return plan;
    }
    plan.merge(0..plan.loops.len(), |outer, inner| match outer.fit_around(inner) {
        Verdict::Merged if (indexed || !inner.reduced) && outer.logical != inner.logical_span() => {
            Verdict::LogicalDiffers
        }
        verdict => verdict,
    });
    plan
}

#[derive(Clone, Debug, PartialEq)]
pub struct StridelabPlan {
    pub repartition: Repartition,
    pub tiling: Tiling,
    pub grid: Grid,
    /// The offset at which every loop stands at zero.
    pub origin: i64,
}

impl StridelabPlan {
    pub fn new(problem: &Problem, tuning: &Tuning) -> Self {
        let indexed = problem.recipe().fold.is_indexed();
        let mut repartition = arrange(&problem.view, problem.axes, indexed, tuning);
        let usual = Tiling::new(&repartition.loops, problem, tuning);
        let (mut tiling, tuning) =
            stretched(&repartition.loops, &usual, problem, tuning).unwrap_or_else(|| (usual, tuning.clone()));
        if let Some(rows) = tiling.rows.filter(|_| indexed && tiling.direction.value == Direction::Across) {
            // A lane keeps the first of equal values, so the rows must come in the order that ties are settled in.
            let rows = &mut repartition.loops[rows];
            if rows.logical * problem.index_direction() < 0 {
                rows.flip();
                tiling.interleaved = false;
                let axes = rows.members.iter().map(|member| member.axis).collect();
                repartition.record(Decision::FlipForTies(axes));
            }
        }
        let grid = Grid::new(&repartition.loops, blocks(&repartition.loops, &tiling, &tuning));
        Self { origin: repartition.origin(&problem.view), repartition, tiling, grid }
    }

    /// Every value that an operand takes in a tile's kept or reduced lane loops, from zero, given its step in each.
    pub fn over_lanes(&self, reduced: bool, step_in: &dyn Fn(&Loop) -> i64) -> Vec<i32> {
        let (loops, mut values) = (&self.repartition.loops, vec![0i32]);
        for place in self.tiling.lanes.clone().rev().filter(|&place| loops[place].reduced == reduced) {
            let size = if place == self.tiling.lanes.start { self.tiling.step } else { loops[place].size };
            let (inner, step) = (values.len(), step_in(&loops[place]) as i32);
            values.resize(inner * size as usize, 0);
            let mut known = inner;
            while known < values.len() {
                let ((first, rest), moved) = (values.split_at_mut(known), step.wrapping_mul((known / inner) as i32));
                rest.iter_mut().zip(&*first).for_each(|(value, earlier)| *value = earlier.wrapping_add(moved));
                known *= 2;
            }
        }
        values
    }

    /// How many of the threads on offer get work.
    pub fn threads(&self, elements: u64, tuning: &Tuning) -> u64 {
        tuning.threads.min(self.grid.pieces()).min(elements / tuning.thread_share).max(1)
    }
}
