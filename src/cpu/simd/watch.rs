//! Tells the probe which elements a vector kernel has in hand. In a timed run all of this compiles away.

use super::schedule::Schedule;
use crate::cpu::folds::Fold;
use crate::cpu::window::Window;
use crate::layout::Order;
use crate::plan::Plan;
use crate::plan::vector::Runs;
use crate::walk::{Combining, Element, Event, Probe, Reading, Running, coordinates_of};

/// A place in a tile.
pub struct Watch<'a, P> {
    probe: &'a P,
    schedule: &'a Schedule<'a>,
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
    pub fn new(schedule: &'a Schedule<'a>, probe: &'a P, window: &Window, position: i64, row_positions: i64) -> Self {
        let inside =
            || schedule.plan.loops()[schedule.method.tile.lanes.end..].iter().map(|each| each.size as i64).product();
        let lane_strides = [window.lane_stride, if P::WATCHING { inside() } else { 0 }];
        Self {
            probe,
            schedule,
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
    fn element(self) -> Option<Element> {
        let (Plan { job, repartition, .. }, [mut offset, mut position]) = (self.schedule.plan, self.at);
        if self.schedule.lane_map.is_some() {
            position -= self.gaps_before()? as i64;
        }
        if let (Some(Runs { length, stride }), Some(rows)) = (self.schedule.window.runs, self.schedule.method.tile.rows)
        {
            let (blocks, length) = ((self.lane / length) as i64, length as i64);
            offset += blocks * (stride - length);
            position += blocks * (repartition.loops[rows].size as i64 - 1) * length;
        }
        let sizes: Vec<u64> = repartition.loops.iter().map(|each| each.size).collect();
        let counters = coordinates_of(position as u64, &sizes, Order::C);
        Some(Element { offset, ..job.element(&repartition.coordinates(&counters, job.view.rank())) })
    }

    /// How many of the mixed lanes before this one lie over gaps, unless it does too.
    fn gaps_before(self) -> Option<u64> {
        let (mut rest, mut elements) = (self.lane as u64, 0);
        let Schedule { plan, method, .. } = self.schedule;
        for each in &method.loops_as_read(&plan.repartition)[method.tile.lanes.clone()] {
            let counter = Some(rest / each.stride() as u64).filter(|&counter| counter < each.size)?;
            (rest, elements) = (rest % each.stride() as u64, elements * each.size + counter);
        }
        (rest == 0).then(|| self.lane as u64 - elements)
    }

    #[inline(always)]
    pub fn read<F: Fold, const N: usize>(
        self,
        fold: &F,
        how: Reading,
        lanes: usize,
        states: impl FnOnce() -> [F::Accumulator; N],
    ) {
        self.probe.report(|| self.reading(how, lanes, shown(fold, &states())));
    }

    fn reading(self, how: Reading, lanes: usize, mut states: Vec<Running>) -> Event {
        for (lane, state) in (self.lane..).zip(&mut states) {
            if let (Some(lane_map), Running::Winner { index, .. }) = (&self.schedule.lane_map, state) {
                *index += lane_map.index_of(lane);
            }
        }
        let elements: Vec<_> = (0..lanes).map(|lane| self.moved(0, lane).element()).collect();
        let mut under_states = elements.iter();
        states.retain(|_| under_states.next().is_none_or(Option::is_some));
        Event::Read { how, elements: elements.into_iter().flatten().collect(), states }
    }

    /// This is now the accumulator of the output under the lane. That of a mixed lane is not yet its output's.
    #[inline(always)]
    pub fn accumulated<F: Fold>(self, fold: &F, acc: F::Accumulator) {
        if P::WATCHING
            && self.schedule.lane_map.is_none()
            && let Some(Element { output, .. }) = self.element()
        {
            self.probe.report(|| Event::Accumulated { output, state: fold.show(acc) });
        }
    }

    /// Puts what four lanes hold into their outputs' accumulators, which are `fresh` if they hold nothing yet.
    #[inline(always)]
    pub fn spill<F: Fold>(
        self,
        fold: &F,
        spilled: [F::Accumulator; 4],
        accumulators: &mut [F::Accumulator; 4],
        fresh: bool,
    ) {
        *accumulators = if fresh { spilled } else { fold.merge_four(*accumulators, spilled) };
        // Mixed lanes reach their outputs only when they are sorted out.
        if self.schedule.lane_map.is_none() {
            self.combine(fold, Combining::Spill, || (spilled, *accumulators));
        }
    }

    /// `parts` have gone into the `accumulators` of the outputs that lie under `lanes`.
    #[inline(always)]
    pub fn sorted<F: Fold>(self, fold: &F, lanes: &[i32], parts: &[F::Accumulator], accumulators: &[F::Accumulator]) {
        self.probe.report(|| self.combination(Combining::Spill, lanes, shown(fold, parts), shown(fold, accumulators)));
    }

    /// `accumulators` gives the lanes' states, then those of the `N` outputs that they went into.
    #[inline(always)]
    pub fn combine<F: Fold, const N: usize>(
        self,
        fold: &F,
        what: Combining,
        accumulators: impl FnOnce() -> ([F::Accumulator; 4], [F::Accumulator; N]),
    ) {
        self.probe.report(|| {
            let (parts, results) = accumulators();
            self.combination(what, &[0, 1, 2, 3][..N], shown(fold, &parts), shown(fold, &results))
        });
    }

    fn combination(self, what: Combining, lanes: &[i32], parts: Vec<Running>, results: Vec<Running>) -> Event {
        let outputs =
            lanes.iter().filter_map(|&lane| self.moved(0, lane as usize).element()).map(|element| element.output);
        Event::Combine { what, outputs: outputs.collect(), parts, results }
    }
}

pub fn shown<F: Fold>(fold: &F, accumulators: &[F::Accumulator]) -> Vec<Running> {
    accumulators.iter().map(|&acc| fold.show(acc)).collect()
}
