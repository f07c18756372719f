//! Runs every chunk, and merges those that share their outputs.

use std::sync::{Mutex, PoisonError};

use super::along::RunFold;
use super::chunk::{Reducer, Workspace};
use super::schedule::{Claimed, Schedule, Share};
use super::watch::shown;
use crate::cpu::context::Context;
use crate::cpu::cursors::Feed;
use crate::cpu::folds::Fold;
use crate::cpu::output::Output;
use crate::error::Result;
use crate::plan::VectorMethod;
use crate::walk::{Combining, Event, Probe};

pub async fn reduce<F: RunFold, P: Probe>(
    context: Context<'_, P>,
    method: &VectorMethod,
    fold: F,
    feed: Box<dyn Feed<F, P> + '_>,
) -> Result<()> {
    let Context { plan, output, pace, probe } = context;
    let schedule = Schedule::new(plan, method, P::WATCHING);
    let partials = Mutex::new(Partials { next: 0, merged: Vec::new(), waiting: Vec::new() });
    let shared = Shared { reducer: Reducer { schedule: &schedule, fold, reader: &*feed, probe }, output, partials };
    let work = |share: Share<'_>| {
        let mut workspace = Workspace::default();
        share(&mut |chunk| shared.take(chunk, &mut workspace));
    };
    schedule.run(pace, &work).await
}

/// What all the threads use.
struct Shared<'a, F: RunFold, P> {
    reducer: Reducer<'a, F, P>,
    output: &'a Output<'a>,
    partials: Mutex<Partials<F::Accumulator>>,
}

/// Where chunks that share their outputs meet. They are merged in their own order, whichever finishes first.
struct Partials<A> {
    next: u64,
    merged: Vec<A>,
    waiting: Vec<(u64, Vec<A>)>,
}

impl<F: RunFold, P: Probe> Shared<'_, F, P> {
    fn take(&self, chunk: &mut Claimed, workspace: &mut Workspace<F>) {
        let Reducer { schedule, fold, probe, .. } = &self.reducer;
        probe.report(|| Event::Chunk { chunk: chunk.number });
        self.reducer.reduce(chunk, workspace);
        let accumulators = &workspace.accumulators[..chunk.scatter.accumulators];
        if schedule.method.grid.splits == 1 {
            self.output.write_chunk(fold, &chunk.scatter, accumulators, *probe);
        } else {
            self.merge(chunk.number, accumulators);
        }
    }

    #[inline(never)]
    fn merge(&self, chunk: u64, accumulators: &[F::Accumulator]) {
        let Reducer { schedule, fold, probe, .. } = &self.reducer;
        let (arrival, splits) = ((chunk, accumulators.to_vec()), schedule.method.grid.splits);
        let Partials { next, merged, waiting } = &mut *self.partials.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.push(arrival);
        while let Some(ready) = waiting.iter().position(|(chunk, _)| chunk == next) {
            let (chunk, partials) = waiting.swap_remove(ready);
            if chunk % splits == 0 {
                merged.clone_from(&partials);
            } else {
                merge_all(fold, merged, &partials);
            }
            let scatter = || schedule.place_of(chunk).1;
            probe.report(|| {
                let (parts, results) = (shown(fold, &partials), shown(fold, merged));
                Event::Combine { what: Combining::Chunks { chunk }, outputs: scatter().outputs(), parts, results }
            });
            *next += 1;
            if *next % splits == 0 {
                self.output.write_chunk(fold, &scatter(), merged, *probe);
            }
        }
    }
}

#[inline(never)]
fn merge_all<F: Fold>(fold: &F, totals: &mut [F::Accumulator], partials: &[F::Accumulator]) {
    let ((totals, last_totals), (fours, last)) = (totals.as_chunks_mut(), partials.as_chunks());
    totals.iter_mut().zip(fours).for_each(|(totals, &four)| *totals = fold.merge_four(*totals, four));
    last_totals.iter_mut().zip(last).for_each(|(total, &partial)| *total = fold.merge(*total, partial));
}
