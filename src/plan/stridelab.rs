//! Stridelab's planner: read memory once, forwards, in long runs, whichever axes are reduced.

use super::{Decision, Direction, Grid, Loop, Repartition, Switch, Tiling, Tuning, Verdict};
use crate::layout::{Axes, View};
use crate::problem::Problem;
use crate::sorting::sort_few;

/// The outputs in a row that fill a cache line, and the multiple that keeps a cut from leaving a vector tail.
const LINE: u64 = 16;
/// Enough pieces that the threads finish at nearly the same time.
const PLENTY: u64 = 16;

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
        let mut tiling = Tiling::new(&repartition.loops, problem, tuning);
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
        let grid = Grid::new(&repartition.loops, blocks(&repartition.loops, &tiling, tuning));
        Self { origin: repartition.origin(&problem.view), repartition, tiling, grid }
    }

    /// Every value that an operand takes in a tile's kept or reduced lane loops, from zero, given its step in each.
    pub fn over_lanes(&self, reduced: bool, step_in: &dyn Fn(&Loop) -> i64) -> Vec<i32> {
        let (loops, mut values) = (&self.repartition.loops, vec![0i32]);
        for place in self.tiling.lanes.clone().rev().filter(|&place| loops[place].reduced == reduced) {
            let size = if place == self.tiling.lanes.start { self.tiling.step } else { loops[place].size };
            let (inner, step) = (values.len(), step_in(&loops[place]) as i32);
            values.resize(inner * size as usize, 0);
            for lane in inner..values.len() {
                values[lane] = values[lane - inner].wrapping_add(step);
            }
        }
        values
    }

    /// How many of the threads on offer get work.
    pub fn threads(&self, elements: u64, tuning: &Tuning) -> u64 {
        tuning.threads.min(self.grid.pieces()).min(elements / tuning.thread_share).max(1)
    }
}

/// Fills a piece from the innermost loop outwards, until its outputs or its elements reach their budget.
fn blocks(loops: &[Loop], tiling: &Tiling, tuning: &Tuning) -> Vec<u64> {
    let elements = loops.iter().fold(1, |count: u64, each| count.saturating_mul(each.size));
    let goes_deep = tiling.direction.value == Direction::Across && elements >= PLENTY * tuning.deep_piece;
    let piece = if goes_deep { tuning.deep_piece } else { tuning.piece };
    let mut blocks = vec![1; loops.len()];
    for place in tiling.lanes.clone() {
        blocks[place] = if place == tiling.lanes.start { tiling.step } else { loops[place].size.max(1) };
    }
    if let Some(rows) = tiling.rows.filter(|_| tiling.interleaved) {
        blocks[rows] = loops[rows].size;
    }
    if tiling.mixed {
        // Sorting the lanes out costs a merge for each of them, so a tile goes as deep as a piece allows.
        let (place, lanes) = (tiling.rows.unwrap_or(tiling.lanes.start), blocks.iter().product::<u64>());
        let (size, row) = (loops[place].size, blocks[place]);
        let tiles = size.div_ceil(row * (piece / lanes).max(tuning.mixed_rows).min(tuning.block));
        blocks[place] = size.div_ceil(tiles).next_multiple_of(row * 4).min(size);
    }
    // Where the output's fastest loop is not the input's, a panel still takes enough of it to write whole lines.
    if let Some(place) = loops.iter().position(|each| !each.reduced && each.logical.abs() == 1) {
        blocks[place] = blocks[place].max(loops[place].size.clamp(1, (2 * LINE).min(tuning.panel / LINE).max(1)));
    }
    for (place, each) in loops.iter().enumerate().rev() {
        if tiling.mixed && place == tiling.rows.unwrap_or(tiling.lanes.start) {
            continue;
        }
        let others = |reduced: bool| -> u64 {
            let side = (0..loops.len()).filter(|&other| other != place && loops[other].reduced == reduced);
            side.map(|other| blocks[other]).product()
        };
        let (outputs, depth) = (others(false), others(true));
        let room = piece / (outputs * depth);
        // Partial results cost a merge for each output, so a piece goes at least one block deep, unless that
        // would make it too long to cancel in good time.
        let least_depth = tuning.block.min(2 * LINE * tuning.piece / outputs);
        let most = if each.reduced { room.max(least_depth / depth) } else { room.min(tuning.panel / outputs) };
        let most = most.max(blocks[place]);
        let even = each.size.div_ceil(each.size.div_ceil(most).max(1));
        // Vectors take four lanes at a time, and a tile four rows.
        let fours = (tiling.lanes.start == place || tiling.rows == Some(place)) && most >= 4;
        let aligned = even.max(blocks[place]).next_multiple_of(if most >= 4 * LINE {
            LINE
        } else if fours {
            4
        } else {
            1
        });
        blocks[place] = aligned.min(each.size).max(1);
    }
    blocks
}
