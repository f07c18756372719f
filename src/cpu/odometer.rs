//! libnd4j's plan, with its threads' shares run one after another.

use std::ops::Range;

use super::context::Context;
use super::cursors::{Cursor, Feed, Span, Wheels};
use super::folds::Fold;
use crate::error::Result;
use crate::job::Operand;
use crate::plan::{KernelShape, Movement, OdometerMethod, Plan, Repartition};
use crate::walk::{Combining, Element, Event, Probe, Reading, Wheel};

pub async fn reduce<F: Fold, P: Probe>(
    context: Context<'_, P>,
    method: &OdometerMethod,
    fold: F,
    feed: Box<dyn Feed<F, P> + '_>,
) -> Result<()> {
    let mut walker = Walker { inner: Inner::new(&context.plan.repartition, method), context, method, fold, feed };
    if method.movement.value == Movement::Scalar { walker.whole_array().await } else { walker.each_output().await }
}

/// The reduced loops: wheels, and inside them a plain run unless that is switched off.
struct Inner {
    wheels: Wheels<1>,
    /// The length and stride of the plain run.
    run: Option<(u64, i64)>,
    quartered: bool,
}

impl Inner {
    #[inline(never)]
    fn new(repartition: &Repartition, method: &OdometerMethod) -> Self {
        let mut loops = &repartition.loops[repartition.side(true)];
        let run =
            method.plain_run.then(|| loops.split_off_last().map_or((1, 0), |last| (last.size, last.paired_stride())));
        let wheels = loops.iter().map(|each| Wheel::new(each.size, [each.paired_stride()])).collect();
        Self {
            wheels: Wheels::new(wheels, method.kernels().all(|kernel| kernel.value.rank.is_some()), [0]),
            run,
            quartered: method.kernels().any(|kernel| kernel.value.shape == KernelShape::Merge4),
        }
    }
}

/// Set-up is kept out of line, so that it is downloaded once and not for each fold.
#[inline(never)]
fn kept_wheels(Plan { job, repartition, .. }: &Plan, method: &OdometerMethod) -> Wheels<2> {
    let kept = &repartition.loops[repartition.side(false)];
    let wheels = kept.iter().map(|each| Wheel::new(each.size, [each.paired_stride(), each.strides[Operand::Output]]));
    let constant_rank = matches!(method.movement.value, Movement::Rank1 { .. } | Movement::Constant { .. });
    Wheels::new(wheels.collect(), constant_rank, [job.origin().paired(), 0])
}

struct Walker<'a, F: Fold, P> {
    context: Context<'a, P>,
    fold: F,
    feed: Box<dyn Feed<F, P> + 'a>,
    method: &'a OdometerMethod,
    inner: Inner,
}

impl<F: Fold, P: Probe> Walker<'_, F, P> {
    /// Nothing is kept, so the threads share the elements, and their results are merged in order.
    async fn whole_array(&mut self) -> Result<()> {
        let Context { plan: Plan { job, .. }, probe, .. } = self.context;
        let start = Element { offset: job.origin().paired(), output: 0, index: 0 };
        let each_size = job.depth / self.method.shared;
        let mut accs = Vec::new();
        for thread in 0..self.method.threads.value {
            let share = self.method.share(thread);
            let indices = share.start * each_size..share.end * each_size;
            let (length, stride) = self.inner.run.unwrap_or((1, 0));
            self.inner.wheels.seek(indices.start / length);
            probe.report(|| {
                let offset = start.offset + self.inner.wheels.offsets()[0] + (indices.start % length) as i64 * stride;
                Event::Share { thread, first: indices.start, count: indices.end - indices.start, offset }
            });
            accs.push(self.single(start, indices).await?);
        }
        let acc = if let [only] = *accs { only } else { self.merged(Combining::Shares, 0, &accs) };
        self.context.output.write(&[(0, self.fold.value(acc))], probe);
        Ok(())
    }

    async fn each_output(&mut self) -> Result<()> {
        let Context { plan: plan @ Plan { job, .. }, probe, output, .. } = self.context;
        let (mut outer, output_step) = (kept_wheels(plan, self.method), self.method.output_step);
        for thread in 0..self.method.threads.value {
            let share = self.method.share(thread);
            let mut left = share.end - share.start;
            outer.seek(share.start);
            probe.report(|| Event::Share { thread, first: share.start, count: left, offset: outer.offsets()[0] });
            let mut first = true;
            let mut next_start = || {
                if !std::mem::take(&mut first) {
                    let turn = outer.step();
                    probe.report(|| Event::Turn { reduced: false, turn });
                }
                let [offset, at] = outer.offsets();
                // Only a walk has gaps between its outputs.
                let output = if output_step == 1 { at as u64 } else { at as u64 / output_step };
                Element { offset, output, index: 0 }
            };
            while left >= 4 && self.method.block_kernel.is_some() {
                let mut block = [(); 4].map(|()| Cursor { acc: self.fold.empty(), start: next_start() });
                self.walk(&mut block, 0..job.depth, Reading::Block).await?;
                output.write(&block.map(|cursor| (cursor.start.output, self.fold.value(cursor.acc))), probe);
                left -= 4;
            }
            for _ in 0..left {
                let start = next_start();
                let acc = self.single(start, 0..job.depth).await?;
                output.write(&[(start.output, self.fold.value(acc))], probe);
            }
        }
        Ok(())
    }

    /// Reduces some elements of one output, with one cursor or as four quarters.
    async fn single(&mut self, start: Element, indices: Range<u64>) -> Result<F::Accumulator> {
        let mut cursors = [Cursor { acc: self.fold.empty(), start }; 4];
        let quarter = (indices.end - indices.start) / 4;
        let Some((_, stride)) = self.inner.run.filter(|_| self.inner.quartered && quarter > 0) else {
            self.walk(&mut cursors[..1], indices, Reading::Single).await?;
            return Ok(cursors[0].acc);
        };
        for (place, cursor) in (0..).zip(&mut cursors) {
            let index = indices.start + place * quarter;
            cursor.start = Element { offset: start.offset + index as i64 * stride, index, ..start };
        }
        self.walk(&mut cursors, 0..quarter, Reading::Quarters).await?;
        let rest = quarter..indices.end - cursors[3].start.index;
        self.walk(&mut cursors[3..], rest, Reading::Tail).await?;
        Ok(self.merged(Combining::Quarters, start.output, &cursors.map(|cursor| cursor.acc)))
    }

    /// Takes the cursors over `indices`. The wheels already stand at the first of them.
    async fn walk(&mut self, cursors: &mut [Cursor<F::Accumulator>], indices: Range<u64>, how: Reading) -> Result<()> {
        let Context { plan: Plan { job, .. }, pace, probe, .. } = self.context;
        let Inner { wheels, run, .. } = &mut self.inner;
        let (mut index, index_direction) = (indices.start, job.index_direction());
        let mut within = run.filter(|_| index > 0).map_or(0, |(length, _)| index % length);
        while index < indices.end {
            let length = (indices.end - index).min(pace.interval);
            let mut span = Span { offset: wheels.offsets()[0], index, length, index_direction, how };
            if let Some((run_length, stride)) = *run {
                span.offset += within as i64 * stride;
                span.length = length.min(run_length - within);
                self.feed.run(&self.fold, cursors, span, stride, probe);
                within += span.length;
                if within == run_length {
                    within = 0;
                    let turn = wheels.step();
                    probe.report(|| Event::Turn { reduced: true, turn });
                }
            } else {
                self.feed.turn(&self.fold, cursors, span, wheels, probe);
            }
            index += span.length;
            if pace.is_due_after(span.length * cursors.len() as u64) {
                pace.host.pause().await?;
            }
        }
        Ok(())
    }

    fn merged(&self, what: Combining, output: u64, accs: &[F::Accumulator]) -> F::Accumulator {
        let merged = accs.iter().fold(self.fold.empty(), |merged, &acc| self.fold.merge(merged, acc));
        self.context.probe.report(|| {
            let parts = accs.iter().map(|&acc| self.fold.show(acc)).collect();
            Event::Combine { what, outputs: vec![output], parts, results: vec![self.fold.show(merged)] }
        });
        merged
    }
}
