//! libnd4j's plan, with its threads' shares run one after another.

use std::ops::Range;

use super::cursors::{Cursor, Stretch, Wheels};
use super::folds::Fold;
use super::{Feed, Run};
use crate::error::Result;
use crate::plan::{KernelShape, Libnd4jPlan, Movement};
use crate::walk::{Combining, Event, Probe, Reading, Spot, Wheel};

pub async fn reduce<F: Fold, P: Probe>(run: Run<'_, P>, fold: F, feed: Box<dyn Feed<F, P> + '_>) -> Result<()> {
    let plan = Libnd4jPlan::new(&run.problem.view, run.problem.axes, run.tuning);
    let mut walker = Walker { inner: Inner::new(&plan), run, fold, feed, plan: &plan };
    if plan.movement.value == Movement::Scalar { walker.whole_array().await } else { walker.each_output().await }
}

/// The reduced loops: wheels, and inside them a plain run unless that is switched off.
struct Inner {
    wheels: Wheels<1>,
    /// The length and stride of the plain run.
    run: Option<(u64, i64)>,
    quartered: bool,
}

impl Inner {
    fn new(plan: &Libnd4jPlan) -> Self {
        let mut loops = &plan.repartition.loops[plan.repartition.side(true)];
        let run = plan.plain_run.then(|| loops.split_off_last().map_or((1, 0), |last| (last.size, last.stride)));
        let wheels = loops.iter().map(|each| Wheel::new(each.size, [each.stride])).collect();
        Self {
            wheels: Wheels::new(wheels, plan.kernels().all(|kernel| kernel.value.rank.is_some()), [0]),
            run,
            quartered: plan.kernels().any(|kernel| kernel.value.shape == KernelShape::Merge4),
        }
    }
}

struct Walker<'a, F: Fold, P> {
    run: Run<'a, P>,
    fold: F,
    feed: Box<dyn Feed<F, P> + 'a>,
    plan: &'a Libnd4jPlan,
    inner: Inner,
}

impl<F: Fold, P: Probe> Walker<'_, F, P> {
    /// Nothing is kept, so the threads share the elements, and their results are merged in order.
    async fn whole_array(&mut self) -> Result<()> {
        let Run { problem, probe, .. } = self.run;
        let start = Spot { offset: problem.view.offset(), output: 0, index: 0 };
        let unit = problem.depth / self.plan.units;
        let mut cells = Vec::new();
        for thread in 0..self.plan.threads.value {
            let share = self.plan.share(thread);
            let indices = share.start * unit..share.end * unit;
            let (length, stride) = self.inner.run.unwrap_or((1, 0));
            self.inner.wheels.seek(indices.start / length);
            probe.report(|| {
                let offset = start.offset + self.inner.wheels.offsets()[0] + (indices.start % length) as i64 * stride;
                Event::Share { thread, first: indices.start, count: indices.end - indices.start, offset }
            });
            cells.push(self.single(start, indices).await?);
        }
        let cell = if let [only] = *cells { only } else { self.merged(Combining::Shares, 0, &cells) };
        self.run.output.write(&[(0, self.fold.value(cell))], probe);
        Ok(())
    }

    async fn each_output(&mut self) -> Result<()> {
        let Run { problem, probe, output, .. } = self.run;
        let kept = &self.plan.repartition.loops[self.plan.repartition.side(false)];
        let wheels = kept.iter().map(|each| Wheel::new(each.size, [each.stride, each.logical])).collect();
        let constant_rank = matches!(self.plan.movement.value, Movement::Rank1 { .. } | Movement::Constant { .. });
        let mut outer = Wheels::new(wheels, constant_rank, [problem.view.offset(), 0]);
        for thread in 0..self.plan.threads.value {
            let share = self.plan.share(thread);
            let mut left = share.end - share.start;
            outer.seek(share.start);
            probe.report(|| Event::Share { thread, first: share.start, count: left, offset: outer.offsets()[0] });
            let mut first = true;
            let mut next_start = || {
                if !std::mem::take(&mut first) {
                    let turn = outer.step();
                    probe.report(|| Event::Turn { reduced: false, turn });
                }
                let [offset, output] = outer.offsets();
                Spot { offset, output: output as u64, index: 0 }
            };
            while left >= 4 && self.plan.block_kernel.is_some() {
                let mut block = [(); 4].map(|()| Cursor { cell: self.fold.empty(), start: next_start() });
                self.walk(&mut block, 0..problem.depth, Reading::Block).await?;
                output.write(&block.map(|cursor| (cursor.start.output, self.fold.value(cursor.cell))), probe);
                left -= 4;
            }
            for _ in 0..left {
                let start = next_start();
                let cell = self.single(start, 0..problem.depth).await?;
                output.write(&[(start.output, self.fold.value(cell))], probe);
            }
        }
        Ok(())
    }

    /// Reduces some elements of one output, with one cursor or as four quarters.
    async fn single(&mut self, start: Spot, indices: Range<u64>) -> Result<F::Cell> {
        let mut cursors = [Cursor { cell: self.fold.empty(), start }; 4];
        let quarter = (indices.end - indices.start) / 4;
        let Some((_, stride)) = self.inner.run.filter(|_| self.inner.quartered && quarter > 0) else {
            self.walk(&mut cursors[..1], indices, Reading::Single).await?;
            return Ok(cursors[0].cell);
        };
        for (place, cursor) in (0..).zip(&mut cursors) {
            let index = indices.start + place * quarter;
            cursor.start = Spot { offset: start.offset + index as i64 * stride, index, ..start };
        }
        self.walk(&mut cursors, 0..quarter, Reading::Quarters).await?;
        let rest = quarter..indices.end - cursors[3].start.index;
        self.walk(&mut cursors[3..], rest, Reading::Tail).await?;
        Ok(self.merged(Combining::Quarters, start.output, &cursors.map(|cursor| cursor.cell)))
    }

    /// Takes the cursors over `indices`. The wheels already stand at the first of them.
    async fn walk(&mut self, cursors: &mut [Cursor<F::Cell>], indices: Range<u64>, how: Reading) -> Result<()> {
        let Run { problem, pace, probe, .. } = self.run;
        let Inner { wheels, run, .. } = &mut self.inner;
        let (mut index, index_direction) = (indices.start, problem.index_direction());
        let mut within = run.filter(|_| index > 0).map_or(0, |(length, _)| index % length);
        while index < indices.end {
            let length = (indices.end - index).min(pace.interval);
            let mut stretch = Stretch { offset: wheels.offsets()[0], index, length, index_direction, how };
            if let Some((run_length, stride)) = *run {
                stretch.offset += within as i64 * stride;
                stretch.length = length.min(run_length - within);
                self.feed.run(&self.fold, cursors, stretch, stride, probe);
                within += stretch.length;
                if within == run_length {
                    within = 0;
                    let turn = wheels.step();
                    probe.report(|| Event::Turn { reduced: true, turn });
                }
            } else {
                self.feed.turn(&self.fold, cursors, stretch, wheels, probe);
            }
            index += stretch.length;
            if pace.is_due_after(stretch.length * cursors.len() as u64) {
                pace.host.pause().await?;
            }
        }
        Ok(())
    }

    fn merged(&self, what: Combining, output: u64, cells: &[F::Cell]) -> F::Cell {
        let merged = cells.iter().fold(self.fold.empty(), |merged, &cell| self.fold.merge(merged, cell));
        self.run.probe.report(|| {
            let parts = cells.iter().map(|&cell| self.fold.show(cell)).collect();
            Event::Combine { what, outputs: vec![output], parts, results: vec![self.fold.show(merged)] }
        });
        merged
    }
}
