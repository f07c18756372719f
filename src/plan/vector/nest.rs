//! The loops that are to be tiled, and the questions that every kernel's rule asks of them.

use std::ops::Range;

use super::lines::Lines;
use super::tile::{LANES, TileShape};
use crate::job::{Job, Operand};
use crate::plan::loops::Loop;
use crate::plan::tuning::VectorTuning;

/// Loops of one kind that continue one another in memory.
pub type Run = Range<usize>;

#[derive(Clone, Copy)]
pub struct Nest<'a> {
    pub loops: &'a [Loop],
    pub job: &'a Job,
    pub tuning: VectorTuning,
    pub squashes: bool,
    pub reorders: bool,
    pub sums_plainly: bool,
    pub lines: Option<Lines>,
}

impl Nest<'_> {
    /// Innermost first.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for (place, each) in self.loops.iter().enumerate().rev() {
            match runs.last_mut() {
                Some(run) if self.squashes && each.continues(&self.loops[run.start]) => run.start = place,
                _ => runs.push(place..place + 1),
            }
        }
        runs
    }

    pub fn width(&self, run: &Run) -> u64 {
        self.loops[run.clone()].iter().map(|each| each.size).product()
    }

    pub fn lane_stride(&self, run: &Run) -> i64 {
        self.loops[run.end - 1].stride()
    }

    pub fn is_indexed(&self) -> bool {
        self.job.recipe().fold.is_indexed()
    }

    pub fn has_short_elements(&self) -> bool {
        self.job.dtype.size() < 4
    }

    /// Whether the elements go through scratch to become lanes.
    pub fn widens(&self) -> bool {
        self.has_short_elements() && self.lines.is_none()
    }

    /// Whether memory sets the pace, as it does when the elements need no gathering or widening.
    pub fn is_streamed(&self, lane_stride: i64) -> bool {
        lane_stride == 1 && !self.widens()
    }

    /// A lane keeps the first of equal values, so an index op must meet rows in the order that settles ties.
    pub fn is_against_ties(&self, place: usize) -> bool {
        self.loops[place].strides[Operand::Index] * self.job.index_direction() < 0
    }

    /// Gathered lanes lie over more memory, which the tile's other rows should still find in the cache.
    pub fn gather_cost(&self, run: &Run) -> u64 {
        self.lane_stride(run).unsigned_abs().clamp(1, 8).next_power_of_two()
    }

    /// A tile with no rows yet, over as much of a run as fits about `budget` lanes. Its indices stay within an i32.
    pub fn fit(&self, run: &Run, budget: u64) -> TileShape {
        let budget = budget.max(self.tuning.tile.min(8 * LANES) / self.gather_cost(run)).max(LANES);
        let (mut place, mut width, mut index_room) = (run.end - 1, 1, i32::MAX as u64 - 1);
        loop {
            let each = &self.loops[place];
            let index_step = each.strides[Operand::Index].unsigned_abs();
            let fitting = (budget / width).min(index_room.checked_div(index_step).map_or(u64::MAX, |steps| steps + 1));
            if each.size > fitting || place == run.start {
                let (step, lane_stride) = (each.size.min(fitting), self.lane_stride(run));
                return TileShape { lanes: place..run.end, step, lane_stride, rows: None };
            }
            width *= each.size;
            index_room -= (each.size - 1) * index_step;
            place -= 1;
        }
    }

    /// The innermost reduced loop that is long enough to repay a spill of the lanes, or else the longest.
    pub fn reduced_rows(&self) -> Option<usize> {
        let reduced = || (0..self.loops.len()).filter(|&place| self.loops[place].reduced);
        reduced()
            .rfind(|&place| self.loops[place].size >= self.tuning.rows_per_load)
            .or_else(|| reduced().max_by_key(|&place| self.loops[place].size))
    }
}
