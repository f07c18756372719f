//! Interleaved outputs: each one's few elements are neighbours and the next one's follow at once, as in pixels.
//! They are loaded as they lie and transposed in registers, so that the lanes run across the outputs.

use super::across;
use super::nest::{Nest, Run};
use super::tile::{PAGE, STREAMS, TileShape};
use crate::plan::loops::Loop;

/// The kernel takes this many rows, however low the tuning sets its thresholds.
const ALWAYS: u64 = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Interleaved {
    /// From this many elements in a tile, each lane reads a quarter of it as a stream of its own.
    pub spread_from: u64,
}

impl Interleaved {
    pub(super) const NEW: Self = Self { spread_from: STREAMS as u64 * PAGE };
}

/// Whether the innermost run is better transposed than read along, though it may be wide enough for that.
pub fn beats_along(nest: &Nest<'_>, runs: &[Run]) -> bool {
    let [.., lanes, rows] = nest.loops else { return false };
    !lanes.reduced && interleaves(rows, lanes.stride(), longest_rows(nest)) && nest.width(&runs[1]) > nest.tuning.narrow
}

/// `None` unless this run of outputs has its elements interleaved.
pub fn tile(nest: &Nest<'_>, run: &Run) -> Option<TileShape> {
    let (rows, lane_stride) = (nest.reduced_rows()?, nest.lane_stride(run));
    if !interleaves(&nest.loops[rows], lane_stride, longest_rows(nest).max(ALWAYS)) {
        return None;
    }
    if nest.widens() {
        return Some(across::tile(nest, run));
    }
    let budget = nest.tuning.across / 2 / (lane_stride as u64).div_ceil(ALWAYS);
    // Lines are transposed into scratch, which should stay in the first-level cache.
    let budget = if nest.has_short_elements() { budget / 2 } else { budget };
    Some(TileShape { rows: Some(rows), ..nest.fit(run, budget) })
}

fn interleaves(rows: &Loop, lane_stride: i64, longest: u64) -> bool {
    rows.reduced && rows.stride() == 1 && lane_stride == rows.size as i64 && (2..=longest).contains(&rows.size)
}

/// Reading along a row costs an index op more, and a transpose costs 64-bit elements more.
fn longest_rows(nest: &Nest<'_>) -> u64 {
    nest.tuning.interleaved * (1 + u64::from(nest.is_indexed())) / nest.job.dtype.size().div_ceil(4) as u64
}
