//! Tells the probe which elements a vector kernel has in hand. In a timed run all of this compiles away.

use super::mixing::Mixing;
use super::piece::Kernel;
use super::schedule::Schedule;
use crate::cpu::folds::Fold;
use crate::cpu::reader::Window;
use crate::layout::Order;
use crate::plan::StridelabPlan;
use crate::problem::Problem;
use crate::walk::{Combining, Event, Probe, Reading, Running, Spot, coordinates_of};

/// A place in a tile.
pub struct Watch<'a, P> {
    probe: &'a P,
    problem: &'a Problem,
    plan: &'a StridelabPlan,
    mixing: Option<&'a Mixing>,
    lane: usize,
    /// Each of these is an offset, and a flat position in the plan's loops.
    at: [i64; 2],
    row_strides: [i64; 2],
    lane_strides: [i64; 2],
}

impl<P> Clone for Watch<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Watch<'_, P> {}

impl<'a, P: Probe> Watch<'a, P> {
    #[inline(always)]
    pub fn new<F: Fold>(kernel: &'a Kernel<'a, F, P>, window: &Window, position: i64, row_positions: i64) -> Self {
        let Schedule { problem, plan, mixing, .. } = kernel.schedule;
        let inside = || plan.repartition.loops[plan.tiling.lanes.end..].iter().map(|each| each.size as i64).product();
        let lane_strides = [window.lane_stride, if P::WATCHING { inside() } else { 0 }];
        Self {
            probe: kernel.probe,
            problem,
            plan,
            mixing: mixing.as_ref(),
            lane: 0,
            at: [window.at, position],
            row_strides: [window.row_stride, row_positions],
            lane_strides,
        }
    }

    #[inline(always)]
    pub fn moved(self, rows: usize, lanes: usize) -> Self {
        let moved = |operand: usize| {
            self.at[operand] + rows as i64 * self.row_strides[operand] + lanes as i64 * self.lane_strides[operand]
        };
        if P::WATCHING { Self { at: [moved(0), moved(1)], lane: self.lane + lanes, ..self } } else { self }
    }

    /// The same place, in a tile that takes one in every so many rows and lanes.
    #[inline(always)]
    pub fn spread(self, rows: usize, lanes: usize) -> Self {
        let times = |[offset, position]: [i64; 2], count: usize| [offset * count as i64, position * count as i64];
        let (row_strides, lane_strides) = (times(self.row_strides, rows), times(self.lane_strides, lanes));
        if P::WATCHING { Self { row_strides, lane_strides, ..self } } else { self }
    }

    /// The element under this lane, unless it lies over a gap.
    fn spot(self) -> Option<Spot> {
        let (plan, [offset, mut position]) = (&self.plan.repartition, self.at);
        if self.mixing.is_some() {
            position -= self.gaps_before()? as i64;
        }
        let sizes: Vec<u64> = plan.loops.iter().map(|each| each.size).collect();
        let counters = coordinates_of(position as u64, &sizes, Order::C);
        Some(Spot { offset, ..self.problem.spot(&plan.coordinates(&counters, self.problem.view.rank())) })
    }

    /// How many of the mixed lanes before this one lie over gaps, unless it does too.
    fn gaps_before(self) -> Option<u64> {
        let (mut rest, mut elements) = (self.lane as u64, 0);
        for each in &self.plan.repartition.loops[self.plan.tiling.lanes.clone()] {
            let counter = Some(rest / each.stride as u64).filter(|&counter| counter < each.size)?;
            (rest, elements) = (rest % each.stride as u64, elements * each.size + counter);
        }
        (rest == 0).then(|| self.lane as u64 - elements)
    }

    #[inline(always)]
    pub fn read<F: Fold, const N: usize>(
        self,
        fold: &F,
        how: Reading,
        lanes: usize,
        states: impl FnOnce() -> [F::Cell; N],
    ) {
        self.probe.report(|| self.reading(how, lanes, shown(fold, &states())));
    }

    fn reading(self, how: Reading, lanes: usize, mut states: Vec<Running>) -> Event {
        for (lane, state) in (self.lane..).zip(&mut states) {
            if let (Some(mixing), Running::Winner { index, .. }) = (self.mixing, state) {
                *index = (*index as i32).wrapping_add(mixing.index_of(lane)).into();
            }
        }
        let spots: Vec<_> = (0..lanes).map(|lane| self.moved(0, lane).spot()).collect();
        let mut under_states = spots.iter();
        states.retain(|_| under_states.next().is_none_or(Option::is_some));
        Event::Read { how, spots: spots.into_iter().flatten().collect(), states }
    }

    /// Puts what four lanes hold into their outputs' cells, which are `fresh` if they hold nothing yet.
    #[inline(always)]
    pub fn spill<F: Fold>(self, fold: &F, spilled: [F::Cell; 4], cells: &mut [F::Cell; 4], fresh: bool) {
        *cells = if fresh { spilled } else { fold.merge_four(*cells, spilled) };
        // Mixed lanes reach their outputs only when they are sorted out.
        if self.mixing.is_none() {
            self.combine(fold, Combining::Spill, || (spilled, *cells));
        }
    }

    /// `parts` have gone into the `cells` of the outputs that lie under `lanes`.
    #[inline(always)]
    pub fn sorted<F: Fold>(self, fold: &F, lanes: &[i32], parts: &[F::Cell], cells: &[F::Cell]) {
        self.probe.report(|| self.combination(Combining::Spill, lanes, shown(fold, parts), shown(fold, cells)));
    }

    /// `cells` gives the lanes' states, then those of the `N` outputs that they went into.
    #[inline(always)]
    pub fn combine<F: Fold, const N: usize>(
        self,
        fold: &F,
        what: Combining,
        cells: impl FnOnce() -> ([F::Cell; 4], [F::Cell; N]),
    ) {
        self.probe.report(|| {
            let (parts, results) = cells();
            self.combination(what, &[0, 1, 2, 3][..N], shown(fold, &parts), shown(fold, &results))
        });
    }

    fn combination(self, what: Combining, lanes: &[i32], parts: Vec<Running>, results: Vec<Running>) -> Event {
        let outputs = lanes.iter().filter_map(|&lane| self.moved(0, lane as usize).spot()).map(|spot| spot.output);
        Event::Combine { what, outputs: outputs.collect(), parts, results }
    }
}

pub fn shown<F: Fold>(fold: &F, cells: &[F::Cell]) -> Vec<Running> {
    cells.iter().map(|&cell| fold.show(cell)).collect()
}
