//! Mixed lanes, for short inner loops: they lie over a length of memory, whatever loops and small gaps it is made of,
//! and are sorted into their outputs only after many rows.

use std::iter::successors;
use std::ops::Range;

use super::across::Across;
use super::nest::Nest;
use super::tile::{LANES, TileShape};
use crate::plan::loops::Loop;
use crate::plan::tuning::VectorTuning;

/// The most lanes that are worth reading for each element.
const SPARSEST: u64 = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Mixed {
    /// How the lanes go down the rows, before they are sorted out.
    pub across: Across,
}

impl Mixed {
    pub(super) fn new(nest: &Nest<'_>, tile: &TileShape) -> Self {
        Self { across: Across::over(lanes_in(nest.loops, tile, tile.step), true, nest, tile) }
    }
}

/// The lanes of a tile that takes this much of the first lane loop, with those over the gaps.
pub fn lanes_in(loops: &[Loop], tile: &TileShape, steps: u64) -> u64 {
    (steps - 1) * loops[tile.lanes.start].stride() as u64 + reach(&loops[tile.lanes.start + 1..tile.lanes.end])
}

/// `run` is the width of the innermost loops of one kind. `None` if another kernel does better.
pub fn tile(nest: &Nest<'_>, run: u64) -> Option<TileShape> {
    if !is_short(nest, run) || !nest.reorders || !nest.squashes {
        return None;
    }
    let ample = nest.tuning.mixed.rows;
    let down_to = |fewest: u64| {
        let depths = successors(Some(ample), |rows| Some(rows / 2)).take(4);
        depths.filter(move |&rows| rows >= fewest).filter_map(|rows| widest_with(rows, nest, run))
    };
    // The narrower the run, the worse the other kernels do, and the fewer rows it takes to beat them.
    let best = down_to(run.div_ceil(LANES).clamp(LANES, 16).min(ample)).next()?;
    if nest.is_indexed() && is_crowded(nest, &best) {
        return down_to(ample / 2).find(|tile| !is_crowded(nest, tile)).or(Some(best));
    }
    Some(best)
}

fn is_short(nest: &Nest<'_>, run: u64) -> bool {
    let VectorTuning { narrow, interleaved, across, .. } = nest.tuning;
    // A short run costs a fold of its lanes, or a search for its index.
    let costly = narrow.max(interleaved) * if nest.is_indexed() { 8 } else { 2 };
    match nest.loops {
        [.., last] if !last.reduced => run <= one_stream(nest),
        [.., rows, _] if !nest.widens() && rows.size.saturating_mul(run) <= across => {
            run <= one_stream(nest).max(costly)
        }
        _ => run <= costly,
    }
}

/// The widest tile that has this many rows. Wide rows make long streams, which matter more than depth to spare.
fn widest_with(rows: u64, nest: &Nest<'_>, run: u64) -> Option<TileShape> {
    let reduced = (0..nest.loops.len()).filter(|&place| nest.loops[place].reduced);
    let candidates = reduced.filter_map(|place| with_rows_from(place, rows, nest));
    candidates
        .filter(|tile| repays(nest, tile, rows, run))
        .max_by_key(|tile| (tile.width(nest.loops), depth(nest, tile)))
}

/// The tile whose rows come from this loop: by folding it if the lanes can lie over it, else by stepping along it.
fn with_rows_from(place: usize, rows: u64, nest: &Nest<'_>) -> Option<TileShape> {
    let loops = nest.loops;
    let dense = (0..loops.len()).rfind(|&place| !closely_wraps(&loops[place..], nest)).map_or(0, |place| place + 1);
    // Room for four vectors at least, so that pixels of three channels fill whole ones.
    let fitting = |place: usize| nest.tuning.across.max(4 * LANES) / loops[place].stride().unsigned_abs().max(1);
    let step = fitting(place).min(loops[place].size / rows);
    // A loop that the lanes share cannot be turned round to meet ties in order.
    if place >= dense && !nest.is_against_ties(place) && step > 1 {
        return Some(over(place..loops.len(), if step > LANES { step / LANES * LANES } else { step }, None));
    }
    let inside = dense.max(place + 1)..loops.len();
    let first = inside.clone().rfind(|&lane| lane == inside.start || loops[lane].size > fitting(lane))?;
    Some(over(first..loops.len(), fitting(first).clamp(1, loops[first].size), Some(place)))
}

fn repays(nest: &Nest<'_>, tile: &TileShape, rows: u64, run: u64) -> bool {
    let (across, ample) = (nest.tuning.across, nest.tuning.mixed.rows);
    // A run that is its own rows reads well as it is, unless it barely fills a vector. Then any tile does better.
    let (least_width, least_depth) = match tile.rows {
        None if run < 2 * LANES => (across / 256, rows),
        None if nest.is_indexed() && !is_crowded(nest, tile) => (0, ample / 2),
        None => (across / 16, ample),
        Some(_) => (across / 16, rows),
    };
    let has = |reduced| nest.loops[tile.lanes.clone()].iter().any(|each| each.reduced == reduced);
    let width = tile.width(nest.loops);
    let has_gaps = lanes_in(nest.loops, tile, tile.step) > width;
    (has_gaps || (has(true) && has(false))) && width >= least_width.max(LANES) && depth(nest, tile) >= least_depth
}

fn depth(nest: &Nest<'_>, tile: &TileShape) -> u64 {
    tile.rows.map_or(nest.loops[tile.lanes.start].size / tile.step, |rows| nest.loops[rows].size)
}

/// Whether the first loop steps past the others with no overlap and little gap.
fn closely_wraps(loops: &[Loop], nest: &Nest<'_>) -> bool {
    let (stride, inside) = (loops[0].stride() as u64, &loops[1..]);
    let elements: u64 = inside.iter().map(|each| each.size).product();
    stride.checked_sub(reach(inside)).is_some_and(|gap| gap <= nest.tuning.mixed.gap) && stride <= SPARSEST * elements
}

/// How much memory some forward loops cover, from their first element to their last.
fn reach(loops: &[Loop]) -> u64 {
    loops.iter().fold(1, |reach, each| reach + (each.size - 1) * each.stride() as u64)
}

/// Whether neighbouring rows share a page, which halves the speed of an index op: it cannot take them out of order.
fn is_crowded(nest: &Nest<'_>, tile: &TileShape) -> bool {
    tile.rows.is_none() && lanes_in(nest.loops, tile, tile.step) < one_stream(nest)
}

/// Rows that lie within this many elements of one another read as one stream, not as four.
fn one_stream(nest: &Nest<'_>) -> u64 {
    (nest.tuning.across / 4).max(LANES)
}

fn over(lanes: Range<usize>, step: u64, rows: Option<usize>) -> TileShape {
    TileShape { lanes, step, lane_stride: 1, rows }
}
