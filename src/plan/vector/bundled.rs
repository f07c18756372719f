//! Bundled runs, for small blocks: a few outputs side by side, a few rows of them, and then the next block. Starting
//! a tile would cost more than such a block's work, so the same row of many blocks is laid end to end under the lanes.

use super::across::Across;
use super::nest::{Nest, Run};
use super::tile::{LANES, TileShape};

/// A run is copied in moves of this many bytes.
pub const MOVE_BYTES: usize = 16;
/// A longer run is better read where it lies.
const MOST_MOVES: u64 = 6;
/// Fewer blocks than this save too few tiles to repay the copy.
const LEAST_BLOCKS: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Runs {
    /// The neighbouring outputs in each block.
    pub length: usize,
    /// The distance in memory between two blocks.
    pub stride: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bundled {
    /// How the lanes go down the rows, once they are bundled.
    pub across: Across,
    pub runs: Runs,
}

/// The tile's rows come from a loop between its lane loops. `None` unless the layout has such blocks, and many.
pub fn kernel(nest: &Nest<'_>, runs: &[Run]) -> Option<(Bundled, TileShape)> {
    let [inner, middle, outer, ..] = runs else { return None };
    let kinds = [inner, middle, outer].map(|run| nest.loops[run.start].reduced);
    if kinds != [false, true, false] || middle.len() > 1 || nest.lane_stride(inner) != 1 || !nest.reorders {
        return None;
    }
    let (length, rows, size) = (nest.width(inner), nest.width(middle), nest.job.dtype.size() as u64);
    let moves = length.saturating_mul(size).div_ceil(MOVE_BYTES as u64);
    if moves > MOST_MOVES || rows.saturating_mul(moves) > nest.tuning.bundled || nest.width(outer) < LEAST_BLOCKS {
        return None;
    }
    // All of a tile is bundled at once, and should stay in the first-level cache.
    let lanes = (nest.tuning.tile * 4 / size / rows).min(nest.tuning.across);
    let blocks = nest.fit(outer, (lanes / length).next_multiple_of(LANES));
    let tile = TileShape { lanes: blocks.lanes.start..inner.end, lane_stride: 1, rows: Some(middle.start), ..blocks };
    let runs = Runs { length: length as usize, stride: nest.lane_stride(outer) };
    Some((Bundled { across: Across::loading_all(rows, nest, &tile), runs }, tile))
}
