//! The tiling for short inner loops: lanes lie over a block of memory, whatever loops and small gaps it is made of,
//! and are sorted into their outputs only after many rows.

use std::iter::successors;
use std::ops::Range;

use super::tiling::{LANES, reach};
use super::{Choice, Direction, Loop, Switch, Tiling, Tuning};
use crate::problem::Problem;

/// The most lanes that are worth reading for each element.
const SPARSEST: u64 = 3;

/// `run` is the width of the innermost loops of one kind. `None` if another tiling does better.
pub fn tiling(loops: &[Loop], run: u64, problem: &Problem, tuning: &Tuning) -> Option<Tiling> {
    if !is_short(loops, run, problem, tuning) || !tuning.is_on(Switch::Reorder) || !tuning.is_on(Switch::Squash) {
        return None;
    }
    // The narrower the run, the worse the other tilings do, and the fewer rows it takes to beat them.
    let fewest = run.div_ceil(LANES).clamp(LANES, 16).min(tuning.mixed_rows);
    let down_to = |fewest: u64| {
        let depths = successors(Some(tuning.mixed_rows), |rows| Some(rows / 2)).take(4);
        depths.filter(move |&rows| rows >= fewest).filter_map(|rows| at_least(rows, loops, run, problem, tuning))
    };
    let mut best = down_to(fewest).next()?;
    if problem.recipe().fold.is_indexed() && is_crowded(&best, loops, tuning) {
        best = down_to(tuning.mixed_rows / 2).find(|tiling| !is_crowded(tiling, loops, tuning)).unwrap_or(best);
    }
    best.direction.rule = format!(
        "the fastest loop is only {run} wide, so the lanes take {} neighbours, kept and reduced alike",
        best.lanes_in(loops, best.step)
    );
    Some(best)
}

fn is_short(loops: &[Loop], run: u64, problem: &Problem, tuning: &Tuning) -> bool {
    // A short run costs a fold of its lanes, or a search for its index.
    let dear = tuning.narrow.max(tuning.packed) * if problem.recipe().fold.is_indexed() { 8 } else { 2 };
    let near = near(tuning);
    match loops {
        [.., last] if !last.reduced => run <= near,
        [.., rows, _] if problem.dtype.size() >= 4 && rows.size.saturating_mul(run) <= tuning.strip => {
            run <= near.max(dear)
        }
        _ => run <= dear,
    }
}

/// The widest mixed tile that has this many rows.
fn at_least(rows: u64, loops: &[Loop], run: u64, problem: &Problem, tuning: &Tuning) -> Option<Tiling> {
    let indexed = problem.recipe().fold.is_indexed();
    let dense = (0..loops.len()).rfind(|&place| !closely_wraps(&loops[place..], tuning)).map_or(0, |place| place + 1);
    let fitting = |place: usize| strip(tuning) / loops[place].stride.unsigned_abs().max(1);
    let with_rows_from = |place: usize| {
        let each = &loops[place];
        // A loop that the lanes share cannot be turned round to meet ties in order.
        let in_order = !indexed || each.logical * problem.index_direction() > 0;
        let step = fitting(place).min(each.size / rows);
        if place >= dense && in_order && step > 1 {
            return Some(over(place..loops.len(), if step > LANES { step / LANES * LANES } else { step }, None));
        }
        let inside = dense.max(place + 1)..loops.len();
        let first = inside.clone().rfind(|&lane| lane == inside.start || loops[lane].size > fitting(lane))?;
        Some(over(first..loops.len(), fitting(first).clamp(1, loops[first].size), Some(place)))
    };
    let depth =
        |tiling: &Tiling| tiling.rows.map_or(loops[tiling.lanes.start].size / tiling.step, |rows| loops[rows].size);
    let repays = |tiling: &Tiling| {
        let has = |reduced| loops[tiling.lanes.clone()].iter().any(|each| each.reduced == reduced);
        // A run that is its own rows reads well as it is, unless it barely fills a vector. Then any tile does better.
        let (least_width, least_depth) = match tiling.rows {
            None if run < 2 * LANES => (tuning.strip / 256, rows),
            None if indexed && !is_crowded(tiling, loops, tuning) => (0, tuning.mixed_rows / 2),
            None => (tuning.strip / 16, tuning.mixed_rows),
            Some(_) => (tuning.strip / 16, rows),
        };
        let has_gaps = tiling.lanes_in(loops, tiling.step) > tiling.width(loops);
        (has_gaps || (has(true) && has(false)))
            && tiling.width(loops) >= least_width.max(LANES)
            && depth(tiling) >= least_depth
    };
    let candidates = (0..loops.len()).filter(|&place| loops[place].reduced).filter_map(with_rows_from);
    // Wide rows make long streams, which matter more than depth to spare.
    candidates.filter(repays).max_by_key(|tiling| (tiling.width(loops), depth(tiling)))
}

/// Whether the first loop steps past the others with no overlap and little gap.
fn closely_wraps(nest: &[Loop], tuning: &Tuning) -> bool {
    let (stride, inside) = (nest[0].stride as u64, &nest[1..]);
    let elements: u64 = inside.iter().map(|each| each.size).product();
    stride.checked_sub(reach(inside)).is_some_and(|gap| gap <= tuning.mixed_gap) && stride <= SPARSEST * elements
}

/// Whether neighbouring rows share a page, which halves the speed of an index op: it cannot take them out of order.
fn is_crowded(tiling: &Tiling, loops: &[Loop], tuning: &Tuning) -> bool {
    tiling.rows.is_none() && tiling.lanes_in(loops, tiling.step) < near(tuning)
}

/// Rows that lie within this many elements of one another read as one stream, not as four.
fn near(tuning: &Tuning) -> u64 {
    (tuning.strip / 4).max(LANES)
}

/// Room for four vectors at least, so that pixels of three channels fill whole ones.
fn strip(tuning: &Tuning) -> u64 {
    tuning.strip.max(4 * LANES)
}

fn over(lanes: Range<usize>, step: u64, rows: Option<usize>) -> Tiling {
    let direction = Choice::new(Direction::Across, "");
    Tiling { direction, lanes, step, lane_stride: 1, rows, streamed: true, interleaved: false, mixed: true }
}
