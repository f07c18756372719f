//! Chooses the vector kernel and its tile: the loops that the lanes run along, and the loop that gives the rows.

use std::ops::Range;

use super::{Choice, Loop, Switch, Tuning, mixed};
use crate::problem::Problem;

pub const LANES: u64 = 4;
/// The kernel for interleaved outputs takes this many rows, however low the tuning sets its thresholds.
const ALWAYS_INTERLEAVED: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The lanes hold elements of one output, and are folded together at the end.
    Along,
    /// Each lane keeps a state of its own from row to row. Unless they are mixed, each is a different output.
    Across,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tiling {
    pub direction: Choice<Direction>,
    /// The loops under the lanes. They follow one another in memory, and all but the first fit a tile whole.
    pub lanes: Range<usize>,
    /// How much of the first lane loop a tile takes.
    pub step: u64,
    /// The distance in memory between neighbouring lanes.
    pub lane_stride: i64,
    pub rows: Option<usize>,
    /// Whether memory sets the pace, as it does when the elements need no gathering or widening.
    pub streamed: bool,
    /// Whether each output's few elements are neighbours and the next output's follow at once, as in pixels.
    pub interleaved: bool,
    /// Whether the lanes take memory as it lies, kept and reduced loops alike, so that several of them serve one output.
    pub mixed: bool,
}

impl Tiling {
    pub fn new(loops: &[Loop], problem: &Problem, tuning: &Tuning) -> Self {
        let (indexed, short_type) = (problem.recipe().fold.is_indexed(), problem.dtype.size() < 4);
        let runs = runs(loops, tuning);
        let width = |run: &Range<usize>| loops[run.clone()].iter().map(|each| each.size).product::<u64>();
        let Some(innermost) = runs.first().filter(|_| loops.iter().all(|each| each.size > 0)) else {
            let direction = Choice::new(Direction::Along, "there is nothing to loop over");
            return Self {
                direction,
                lanes: 0..0,
                step: 1,
                lane_stride: 1,
                rows: None,
                streamed: false,
                interleaved: false,
                mixed: false,
            };
        };
        if let Some(mixed) = mixed::tiling(loops, width(innermost), problem, tuning) {
            return mixed;
        }
        let most_packed = tuning.packed * (1 + u64::from(indexed)) / problem.dtype.size().div_ceil(4) as u64;
        let packs = |rows: &Loop, lane_stride: i64, most: u64| {
            rows.reduced && rows.stride == 1 && lane_stride == rows.size as i64 && (2..=most).contains(&rows.size)
        };
        let is_packed = matches!(loops, [.., lanes, rows]
            if !lanes.reduced && packs(rows, lanes.stride, most_packed) && width(&runs[1]) > tuning.narrow);
        let suits = |run: &&Range<usize>| {
            let width = width(run);
            (width > tuning.narrow && !(is_packed && *run == innermost))
                || (!loops[run.start].reduced && width % LANES == 0)
        };
        let widest = || runs.iter().rev().max_by_key(|run| width(run)).unwrap_or(innermost);
        let run =
            if tuning.is_on(Switch::Reorder) { runs.iter().find(suits).unwrap_or_else(widest) } else { innermost };

        let Loop { reduced, stride: lane_stride, .. } = loops[run.end - 1];
        let kind = if reduced { "reduced" } else { "kept" };
        let rule = if run == innermost {
            format!("the fastest loop is {kind}")
        } else {
            format!(
                "the fastest loop is only {} wide, so the lanes gather along a {kind} loop of {}",
                width(innermost),
                width(run)
            )
        };
        let direction = Choice::new(if reduced { Direction::Along } else { Direction::Across }, rule);

        // Gathered lanes spread over more memory, which the tile's other rows should still find in the cache.
        let spread = lane_stride.unsigned_abs().clamp(1, 8).next_power_of_two();
        let interleaves = |place: usize| packs(&loops[place], lane_stride, most_packed.max(ALWAYS_INTERLEAVED));
        let interleaved = !reduced && rows_across(loops, tuning).is_some_and(interleaves);
        let budget = match (reduced, short_type) {
            // Four widened rows must fit the cache together.
            (true, _) => tuning.tile / spread.max(if short_type { 4 } else { 1 }),
            (false, false) if interleaved => tuning.strip / 2 / (lane_stride as u64).div_ceil(ALWAYS_INTERLEAVED),
            (false, _) => tuning.strip / spread,
        };
        let (lanes, step) =
            cut(loops, run, budget.max(tuning.tile.min(8 * LANES) / spread).max(LANES), indexed && reduced);
        let streamed = lane_stride == 1 && !short_type;
        // Four whole runs, where a piece has room for them, make longer streams than four parts of one.
        let has_neighbours = lanes.start.checked_sub(1).is_some_and(|outer| loops[outer].size >= 16);
        let by_fours = streamed && has_neighbours && 4 * width(&lanes) <= tuning.piece;
        let own_rows = !by_fours && loops[lanes.start].size / step >= if streamed { 8 } else { 2 };
        let rows = if reduced { rows_along(loops, &lanes, own_rows) } else { rows_across(loops, tuning) };
        Self { direction, lanes, step, lane_stride, rows, streamed, interleaved, mixed: false }
    }

    /// The elements in each row of a tile, unless it is the last of a row of them.
    pub fn width(&self, loops: &[Loop]) -> u64 {
        loops[self.lanes.clone()].iter().skip(1).fold(self.step, |width, each| width * each.size)
    }

    /// The lanes of a tile that takes this much of the first lane loop. Mixed lanes lie over the gaps too.
    pub fn lanes_in(&self, loops: &[Loop], steps: u64) -> u64 {
        match &loops[self.lanes.clone()] {
            [first, inside @ ..] if self.mixed => (steps - 1) * first.stride as u64 + reach(inside),
            _ => self.width(loops) / self.step * steps,
        }
    }

    /// The rows that the `Across` kernel takes in one sweep of this many lanes.
    pub fn sweep(&self, lanes: u64, tuning: &Tuning) -> u64 {
        let fitting = (tuning.tile / lanes).max(tuning.sweep);
        // The kernel takes four rows at a time.
        if fitting > 8 { fitting & !3 } else { fitting }
    }
}

/// How much memory some forward loops cover, from their first element to their last.
pub fn reach(loops: &[Loop]) -> u64 {
    loops.iter().fold(1, |reach, each| reach + (each.size - 1) * each.stride as u64)
}

/// Stretches of loops of one kind that continue one another in memory, innermost first.
fn runs(loops: &[Loop], tuning: &Tuning) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (place, each) in loops.iter().enumerate().rev() {
        let continues = |inner: &Loop| inner.reduced == each.reduced && inner.span() == each.stride;
        match runs.last_mut() {
            Some(run) if tuning.is_on(Switch::Squash) && continues(&loops[run.start]) => run.start = place,
            _ => runs.push(place..place + 1),
        }
    }
    runs
}

/// As much of a run as fits `budget` lanes. With `ranked`, the indices in a tile also stay within an i32.
fn cut(loops: &[Loop], run: &Range<usize>, budget: u64, ranked: bool) -> (Range<usize>, u64) {
    let (mut place, mut width, mut index_room) = (run.end - 1, 1, i32::MAX as u64 - 1);
    loop {
        let each = &loops[place];
        let index_step = if ranked { each.logical.unsigned_abs() } else { 0 };
        let fitting = (budget / width).min(index_room.checked_div(index_step).map_or(u64::MAX, |steps| steps + 1));
        if each.size > fitting || place == run.start {
            return (place..run.end, each.size.min(fitting));
        }
        width *= each.size;
        index_room -= (each.size - 1) * index_step;
        place -= 1;
    }
}

/// The next loop in memory, unless the run has enough strips to be its own rows.
fn rows_along(loops: &[Loop], lanes: &Range<usize>, own_rows: bool) -> Option<usize> {
    if lanes.end < loops.len() { Some(loops.len() - 1) } else { lanes.start.checked_sub(1).filter(|_| !own_rows) }
}

/// The innermost reduced loop that is long enough to repay a spill of the lanes, or else the longest.
fn rows_across(loops: &[Loop], tuning: &Tuning) -> Option<usize> {
    let reduced = || (0..loops.len()).filter(|&place| loops[place].reduced);
    reduced()
        .rfind(|&place| loops[place].size >= tuning.sweep)
        .or_else(|| reduced().max_by_key(|&place| loops[place].size))
}
