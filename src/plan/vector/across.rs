//! Lanes across outputs: each lane is a different output, and keeps its own accumulator from row to row.

use super::nest::{Nest, Run};
use super::tile::TileShape;

/// Spread rows are loaded four at a time, which narrower ones do not repay.
const LEAST_SPREAD_LANES: u64 = 128;

#[derive(Clone, Debug, PartialEq)]
pub struct Across {
    /// The rows between two spills. `None` where the lanes lose nothing by going on to the end of the tile.
    pub block: Option<u64>,
    /// From this many rows in a block, the four that are read together come one from each quarter of it.
    pub spread_from: Option<u64>,
    /// A load takes this many elements, or else `least_rows`.
    elements_per_load: u64,
    least_rows: u64,
}

impl Across {
    pub(super) fn new(nest: &Nest<'_>, tile: &TileShape) -> Self {
        Self::over(tile.width(nest.loops), nest.is_streamed(tile.lane_stride), nest, tile)
    }

    pub(super) fn over(lanes: u64, is_streamed: bool, nest: &Nest<'_>, tile: &TileShape) -> Self {
        // An index op must meet its rows in order.
        let may_spread = is_streamed && lanes >= LEAST_SPREAD_LANES && !nest.is_indexed();
        Self {
            block: (!nest.is_indexed() && !nest.sums_plainly).then_some(nest.tuning.block),
            spread_from: tile.rows_to_spread(nest.loops).filter(|_| may_spread),
            elements_per_load: nest.tuning.tile,
            least_rows: nest.tuning.rows_per_load,
        }
    }

    pub(super) fn loading_all(rows: u64, nest: &Nest<'_>, tile: &TileShape) -> Self {
        Self { least_rows: rows.next_multiple_of(4), ..Self::over(0, false, nest, tile) }
    }

    /// The rows that are loaded at a time from a tile with this many lanes.
    pub fn rows_per_load(&self, lanes: u64) -> u64 {
        let fitting = (self.elements_per_load / lanes).max(self.least_rows);
        // The kernel takes four rows at a time.
        if fitting > 8 { fitting & !3 } else { fitting }
    }
}

pub fn tile(nest: &Nest<'_>, run: &Run) -> TileShape {
    TileShape { rows: nest.reduced_rows(), ..nest.fit(run, nest.tuning.across / nest.gather_cost(run)) }
}
