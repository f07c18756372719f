//! Lanes follow memory, whatever their outputs and indices. These tables, the same for every tile, link the two.

use std::ops::{Add, Range};

use crate::job::Operand;
use crate::plan::vector::{Along, TileShape};
use crate::plan::{Loop, Plan, VectorMethod};

/// Every value that an operand takes over a tile's kept or reduced lane loops, from zero. `moved` gives its change
/// for so many steps of a loop.
fn over_lanes<T>(loops: &[Loop], tile: &TileShape, reduced: bool, moved: impl Fn(&Loop, i64) -> T) -> Vec<T>
where
    T: Copy + Default + Add<Output = T>,
{
    let mut values = vec![T::default()];
    for place in tile.lanes.clone().rev().filter(|&place| loops[place].reduced == reduced) {
        let (inner, size) = (values.len(), if place == tile.lanes.start { tile.step } else { loops[place].size });
        values.resize(inner * size as usize, T::default());
        // Doubling what is known keeps the copies long, however short the inner loops are.
        let mut known = inner;
        while known < values.len() {
            let ((first, rest), change) = (values.split_at_mut(known), moved(&loops[place], (known / inner) as i64));
            rest.iter_mut().zip(&*first).for_each(|(value, &earlier)| *value = earlier + change);
            known *= 2;
        }
    }
    values
}

/// For lanes along a run, which must give a tie to the lowest index.
#[derive(Default)]
pub struct Ranks {
    /// Positive, and higher for a lower index. Empty if the op has no index.
    pub of_lane: Vec<i32>,
    /// Whether no lane has a lower index than the one before it.
    pub is_in_order: bool,
    /// As in the plan.
    pub block: usize,
    /// Each block's number and highest rank, the highest first.
    pub blocks: Vec<(usize, i32)>,
}

impl Ranks {
    pub fn new(plan: &Plan, tile: &TileShape, along: &Along) -> Self {
        let (block, direction) = (along.block as usize, plan.job.index_direction());
        if !plan.job.recipe().fold.is_indexed() {
            return Self { block, is_in_order: true, ..Self::default() };
        }
        let index = |each: &Loop, steps| (each.strides[Operand::Index] * direction * steps) as i32;
        let mut of_lane = over_lanes(plan.loops(), tile, true, index);
        let highest = of_lane.iter().copied().max().unwrap_or(0);
        of_lane.iter_mut().for_each(|index| *index = highest - *index + 1);
        let mut blocks: Vec<_> =
            of_lane.chunks(block).map(|ranks| ranks.iter().copied().fold(0, i32::max)).enumerate().collect();
        blocks.sort_by_key(|(_, rank)| -rank);
        Self { is_in_order: of_lane.is_sorted_by(|a, b| a >= b), of_lane, block, blocks }
    }

    /// The lanes of a block, in a run of this length.
    #[inline(always)]
    pub fn lanes_of(&self, block: usize, length: usize) -> Range<usize> {
        block * self.block..length.min((block + 1) * self.block)
    }

    /// The index of the lane with this rank, in a run whose first lane has the index `first`.
    #[inline(always)]
    pub fn index(&self, first: i64, rank: i32) -> i64 {
        first + i64::from(self.of_lane[0] - rank)
    }
}

/// For mixed lanes, which must be sorted into their outputs.
pub struct LaneMap {
    /// The first lane of each output, in the order of their accumulators.
    pub outputs: Vec<i32>,
    /// How far each of an output's lanes is from its first, and how much higher its indices are.
    pub shares: Vec<i32>,
    pub indices: Vec<i64>,
}

impl LaneMap {
    pub fn new(plan: &Plan, method: &VectorMethod) -> Self {
        let (loops, tile) = (method.loops_as_read(&plan.repartition), &method.tile);
        let lane = |each: &Loop, steps| (each.stride() * steps) as i32;
        let index = |each: &Loop, steps| each.strides[Operand::Index] * plan.job.index_direction() * steps;
        Self {
            outputs: over_lanes(loops, tile, false, lane),
            shares: over_lanes(loops, tile, true, lane),
            indices: over_lanes(loops, tile, true, index),
        }
    }

    /// How much higher a lane's indices are than those of its row.
    pub fn index_of(&self, lane: usize) -> i64 {
        let is_its_share = |share: &i32| self.outputs.binary_search(&(lane as i32 - share)).is_ok();
        self.shares.iter().position(is_its_share).map_or(0, |place| self.indices[place])
    }
}
