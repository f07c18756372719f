//! Lanes follow memory, but ties go to the lowest index. This table, the same for every tile, links the two.

use crate::cpu::lanes::LANES;
use crate::plan::{Direction, StridelabPlan, Tuning};
use crate::problem::Problem;
use crate::sorting::sort_few;

pub const MOST_BLOCKS: usize = 16;

#[derive(Default)]
pub struct Ranks {
    /// Positive, and higher for a lower index.
    pub of_lane: Vec<i32>,
    /// The lanes in a block that may be rescanned; for other folds, the vectors between two horizontal folds.
    pub block: usize,
    /// Each block's number and highest rank, the highest first.
    pub blocks: Vec<(usize, i32)>,
}

impl Ranks {
    pub fn new(problem: &Problem, plan: &StridelabPlan, tuning: &Tuning) -> Self {
        let tiling = &plan.tiling;
        if !problem.recipe().fold.is_indexed() || tiling.direction.value != Direction::Along {
            return Self { block: tuning.block as usize, ..Self::default() };
        }
        let mut of_lane = plan.over_lanes(true, &|each| each.logical * problem.index_direction());
        let highest = of_lane.iter().copied().max().unwrap_or(0);
        of_lane.iter_mut().for_each(|index| *index = highest - *index + 1);
        let block = (tuning.block as usize).max(of_lane.len().div_ceil(MOST_BLOCKS)).next_multiple_of(LANES);
        let mut blocks: Vec<_> =
            of_lane.chunks(block).map(|ranks| ranks.iter().copied().fold(0, i32::max)).enumerate().collect();
        sort_few(&mut blocks, |(_, rank)| -rank);
        Self { of_lane, block, blocks }
    }

    /// The lanes of a block, in a run of this length.
    #[inline(always)]
    pub fn lanes_of(&self, block: usize, length: usize) -> std::ops::Range<usize> {
        block * self.block..length.min((block + 1) * self.block)
    }

    /// The index of the lane with this rank, in a run whose first lane has the index `first`.
    #[inline(always)]
    pub fn index(&self, first: i32, rank: i32) -> i32 {
        first.wrapping_add(self.of_lane[0] - rank)
    }
}
