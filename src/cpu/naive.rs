//! The reference: for each output's sub-array (libnd4j's TAD), divide every flat index into an offset.

use super::context::Context;
use super::cursors::Feed;
use super::folds::Fold;
use crate::error::Result;
use crate::plan::{Plan, Repartition};
use crate::walk::{Element, Event, Probe, Reading, offset_by_division};

pub async fn reduce<F: Fold, P: Probe>(context: Context<'_, P>, fold: F, feed: Box<dyn Feed<F, P> + '_>) -> Result<()> {
    let Context { plan: Plan { job, repartition, .. }, pace, probe, .. } = context;
    let ([kept, reduced], direction) = (&*Side::both(repartition), job.index_direction());
    for output in 0..job.outputs {
        let start = repartition.origin.paired() + kept.offset(output);
        probe.report(|| Event::SubArray { output, start });
        let mut acc = fold.empty();
        let mut next = 0;
        while next < job.depth {
            let indices = next..job.depth.min(next + pace.interval);
            for index in indices.clone() {
                let offset = start + reduced.offset(index);
                fold.see(&mut acc, feed.get(offset), index as i64 * direction);
                probe.report(|| {
                    let elements = vec![Element { offset, output, index }];
                    Event::Read { how: Reading::Single, elements, states: vec![fold.show(acc)] }
                });
            }
            next = indices.end;
            if pace.is_due_after(indices.end - indices.start) {
                pace.host.pause().await?;
            }
        }
        context.output.write(&[(output, fold.value(acc))], probe);
    }
    Ok(())
}

/// The kept or the reduced loops. Nothing here depends on the fold, so it is downloaded once.
struct Side {
    shape: Vec<u64>,
    strides: Vec<i64>,
}

impl Side {
    #[inline(never)]
    fn both(repartition: &Repartition) -> Box<[Self; 2]> {
        Box::new([false, true].map(|reduced| {
            let loops = &repartition.loops[repartition.side(reduced)];
            let (shape, strides) = loops.iter().map(|each| (each.size, each.paired_stride())).unzip();
            Self { shape, strides }
        }))
    }

    #[inline(always)]
    fn offset(&self, flat: u64) -> i64 {
        offset_by_division(flat, &self.shape, &self.strides)
    }
}
