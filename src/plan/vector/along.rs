//! Lanes along a run: they hold elements of one output, and are folded together at the end of each block.

use super::nest::{Nest, Run};
use super::tile::{LANES, TileShape};

/// An index op remembers the extremes of up to this many blocks of a row.
pub const MOST_BLOCKS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Along {
    /// The vectors between two horizontal folds. For an index op, the elements that may be read a second time.
    pub block: u64,
    /// From this many rows, the four that are read together come one from each quarter of the tile.
    pub spread_from: Option<u64>,
}

impl Along {
    pub(super) fn new(nest: &Nest<'_>, tile: &TileShape) -> Self {
        let (block, width) = (nest.tuning.block, tile.width(nest.loops));
        Self {
            block: if nest.is_indexed() {
                block.max(width.div_ceil(MOST_BLOCKS as u64)).next_multiple_of(LANES)
            } else {
                block
            },
            spread_from: tile.rows_to_spread(nest.loops).filter(|_| nest.is_streamed(tile.lane_stride)),
        }
    }
}

pub fn tile(nest: &Nest<'_>, run: &Run) -> TileShape {
    // Four widened rows must fit the cache together.
    let cost = nest.gather_cost(run).max(if nest.widens() { 4 } else { 1 });
    let tile = nest.fit(run, nest.tuning.tile / cost);
    let rows = if run.end < nest.loops.len() {
        Some(nest.loops.len() - 1)
    } else {
        tile.lanes.start.checked_sub(1).filter(|_| !is_its_own_rows(nest, &tile))
    };
    TileShape { rows, ..tile }
}

/// Whether the run has enough tiles to be folded into rows, and nothing better lies outside it.
fn is_its_own_rows(nest: &Nest<'_>, tile: &TileShape) -> bool {
    let (first, is_streamed) = (tile.lanes.start, nest.is_streamed(tile.lane_stride));
    // Four whole runs, where a chunk has room for them, make longer streams than four parts of one.
    let has_neighbours = first.checked_sub(1).is_some_and(|outer| nest.loops[outer].size >= 16);
    let takes_four_runs = is_streamed && has_neighbours && 4 * nest.width(&tile.lanes) <= nest.tuning.chunk.elements;
    !takes_four_runs && nest.loops[first].size / tile.step >= if is_streamed { 8 } else { 2 }
}
