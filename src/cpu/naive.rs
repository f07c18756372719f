//! The reference: for each output's sub-array (libnd4j's TAD), divide every flat index into an offset.

use super::folds::Fold;
use super::{Feed, Run};
use crate::error::Result;
use crate::walk::{Event, Probe, Reading, Spot, offset_by_division};

pub async fn reduce<F: Fold, P: Probe>(run: Run<'_, P>, fold: F, feed: Box<dyn Feed<F, P> + '_>) -> Result<()> {
    let Run { problem, pace, probe, .. } = run;
    let (view, axes, direction) = (&problem.view, problem.axes, problem.index_direction());
    let (kept_shape, kept_strides) = (axes.select(false, view.shape()), axes.select(false, view.strides()));
    let (shape, strides) = (axes.select(true, view.shape()), axes.select(true, view.strides()));
    for output in 0..problem.outputs {
        let start = view.offset() + offset_by_division(output, &kept_shape, &kept_strides);
        probe.report(|| Event::SubArray { output, start });
        let mut cell = fold.empty();
        let mut next = 0;
        while next < problem.depth {
            let stretch = next..problem.depth.min(next + pace.interval);
            for index in stretch.clone() {
                let offset = start + offset_by_division(index, &shape, &strides);
                fold.see(&mut cell, feed.get(offset), (index as i64 * direction) as i32);
                probe.report(|| {
                    let spots = vec![Spot { offset, output, index }];
                    Event::Read { how: Reading::Single, spots, states: vec![fold.show(cell)] }
                });
            }
            next = stretch.end;
            if pace.is_due_after(stretch.end - stretch.start) {
                pace.host.pause().await?;
            }
        }
        run.output.write(&[(output, fold.value(cell))], probe);
    }
    Ok(())
}
