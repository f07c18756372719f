//! The tiling for short inner loops: lanes lie over a dense block of memory, whatever loops it is made of, and are
//! sorted into their outputs only after many rows.

use std::ops::Range;

use super::tiling::{LANES, cut};
use super::{Choice, Direction, Loop, Switch, Tiling, Tuning};
use crate::problem::Problem;

/// `run` is the width of the innermost loops of one kind. `None` if another tiling does better.
pub fn tiling(loops: &[Loop], run: u64, problem: &Problem, tuning: &Tuning) -> Option<Tiling> {
    let indexed = problem.recipe().fold.is_indexed();
    // A short run costs a fold of its lanes, or a search for its index. Short rows of outputs read as one stream.
    let short = match (loops.last()?.reduced, indexed) {
        (true, false) => 2 * tuning.narrow,
        (true, true) => 8 * tuning.narrow,
        (false, _) => (tuning.strip / 4).max(LANES),
    };
    if run > short || !tuning.is_on(Switch::Reorder) || !tuning.is_on(Switch::Squash) {
        return None;
    }
    let spans = loops.iter().rev().scan(1, |span, each| (each.stride == *span).then(|| *span = each.span()));
    let dense = loops.len() - spans.count();
    let with_rows_from = |place: usize| {
        let each = &loops[place];
        // A loop that the lanes share cannot be turned round to meet ties in order.
        let in_order = !indexed || each.logical * problem.index_direction() > 0;
        let step = (strip(tuning) / each.stride.unsigned_abs().max(1)).min(each.size / tuning.mixed_rows);
        if place >= dense && in_order && step > 1 {
            return Some(over(place..loops.len(), if step > LANES { step / LANES * LANES } else { step }, None));
        }
        let inside = dense.max(place + 1)..loops.len();
        let (lanes, step) = (!inside.is_empty()).then(|| cut(loops, &inside, strip(tuning), false))?;
        Some(over(lanes, step, Some(place)))
    };
    let depth =
        |tiling: &Tiling| tiling.rows.map_or(loops[tiling.lanes.start].size / tiling.step, |rows| loops[rows].size);
    let repays = |tiling: &Tiling| {
        let has = |reduced| loops[tiling.lanes.clone()].iter().any(|each| each.reduced == reduced);
        let is_wide = tiling.width(loops) >= (tuning.strip / 16).max(LANES);
        has(true) && has(false) && is_wide && depth(tiling) >= tuning.mixed_rows
    };
    let candidates = (0..loops.len()).filter(|&place| loops[place].reduced).filter_map(with_rows_from);
    // Wide rows make long streams, which matter more than depth to spare.
    let mut best = candidates.filter(repays).max_by_key(|tiling| (tiling.width(loops), depth(tiling)))?;
    best.direction.rule = format!(
        "the fastest loop is only {run} wide, so the lanes take {} neighbours, kept and reduced alike",
        best.width(loops)
    );
    Some(best)
}

/// Room for four vectors at least, so that pixels of three channels fill whole ones.
fn strip(tuning: &Tuning) -> u64 {
    tuning.strip.max(4 * LANES)
}

fn over(lanes: Range<usize>, step: u64, rows: Option<usize>) -> Tiling {
    let direction = Choice::new(Direction::Across, "");
    Tiling { direction, lanes, step, lane_stride: 1, rows, streamed: true, interleaved: false, mixed: true }
}
