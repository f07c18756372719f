use std::ops::Range;

use crate::plan::loops::Loop;

pub const LANES: u64 = 4;
/// Memory serves four streams best, and more than that would not leave their pointers in registers.
pub const STREAMS: usize = 4;
/// Streams closer than this many elements share a page, which confuses the prefetcher.
pub const PAGE: u64 = 1024;

/// What a kernel takes at a time: rows of lanes.
#[derive(Clone, Debug, PartialEq)]
pub struct TileShape {
    /// The loops under the lanes. They follow one another in memory, and all but the first fit a tile whole.
    /// Where runs are bundled, the rows' loop lies among them.
    pub lanes: Range<usize>,
    /// How much of the first lane loop a tile takes.
    pub step: u64,
    /// The distance in memory between neighbouring lanes.
    pub lane_stride: i64,
    /// The loop that gives the rows. With none, a long reduced lane loop is folded into rows of `step`.
    pub rows: Option<usize>,
}

impl TileShape {
    /// The elements in each row of a tile, unless it is the last along its loop.
    pub fn width(&self, loops: &[Loop]) -> u64 {
        self.lane_loops().skip(1).fold(self.step, |width, place| width * loops[place].size)
    }

    pub fn lane_loops(&self) -> impl Iterator<Item = usize> {
        self.lanes.clone().filter(|&place| Some(place) != self.rows)
    }

    pub fn row_stride(&self, loops: &[Loop]) -> i64 {
        let own_rows = || loops.get(self.lanes.start).map_or(0, |first| first.stride() * self.step as i64);
        self.rows.map_or_else(own_rows, |rows| loops[rows].stride())
    }

    /// The fewest rows whose quarters lie a page apart, so that each can be a stream of its own.
    pub(super) fn rows_to_spread(&self, loops: &[Loop]) -> Option<u64> {
        let stride = self.row_stride(loops).unsigned_abs();
        (stride > 0).then(|| STREAMS as u64 * PAGE.div_ceil(stride))
    }
}
