//! The Stridelab plan on the CPU: pieces claimed from a counter, by one thread or by several, and merged in order.

mod across;
mod along;
mod interleaved;
mod mixing;
mod piece;
mod ranks;
mod schedule;
mod tiles;
mod watch;

use std::sync::{Mutex, PoisonError};

pub use along::RunFold;
pub use schedule::with_helpers;

use super::folds::Fold;
use super::output::Output;
use super::{Feed, Run};
use crate::error::Result;
use crate::walk::{Combining, Event, Probe};
use piece::{Kernel, Workspace};
use schedule::{Piece, Schedule, Share};

pub async fn reduce<F: RunFold, P: Probe>(
    run: Run<'_, P>,
    fold: F,
    feed: Box<dyn Feed<F, P> + '_>,
    threaded: bool,
) -> Result<()> {
    let Run { problem, tuning, output, pace, probe } = run;
    let schedule = Schedule::new(problem, tuning, !P::WATCHING);
    let partials = Mutex::new(Partials { next: 0, merged: Vec::new(), waiting: Vec::new() });
    let job = Job { kernel: Kernel { schedule: &schedule, fold, reader: &*feed, probe }, output, partials };
    let work = |share: Share<'_>| {
        let mut workspace = Workspace::default();
        share(&mut |piece| job.take(piece, &mut workspace));
    };
    schedule.run(threaded, pace, &work).await
}

struct Job<'a, F: RunFold, P> {
    kernel: Kernel<'a, F, P>,
    output: &'a Output<'a>,
    partials: Mutex<Partials<F::Cell>>,
}

/// Where pieces that share a panel meet. They are merged in their own order, whichever finishes first.
struct Partials<C> {
    next: u64,
    merged: Vec<C>,
    waiting: Vec<(u64, Vec<C>)>,
}

impl<F: RunFold, P: Probe> Job<'_, F, P> {
    fn take(&self, piece: &mut Piece, workspace: &mut Workspace<F>) {
        let Kernel { schedule, fold, probe, .. } = &self.kernel;
        probe.report(|| Event::Piece { piece: piece.number });
        self.kernel.reduce(piece, workspace);
        let cells = &workspace.cells[..piece.panel.cells];
        if schedule.plan.grid.chunks == 1 {
            self.output.write_panel(fold, &piece.panel, cells, *probe);
        } else {
            self.merge(piece.number, cells);
        }
    }

    #[inline(never)]
    fn merge(&self, piece: u64, cells: &[F::Cell]) {
        let Kernel { schedule, fold, probe, .. } = &self.kernel;
        let (arrival, chunks) = ((piece, cells.to_vec()), schedule.plan.grid.chunks);
        let Partials { next, merged, waiting } = &mut *self.partials.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.push(arrival);
        while let Some(ready) = waiting.iter().position(|(piece, _)| piece == next) {
            let (piece, cells) = waiting.swap_remove(ready);
            if piece % chunks == 0 {
                merged.clone_from(&cells);
            } else {
                merge_all(fold, merged, &cells);
            }
            let panel = || schedule.place_of(piece).1;
            probe.report(|| {
                let (parts, results) = (watch::shown(fold, &cells), watch::shown(fold, merged));
                Event::Combine { what: Combining::Pieces { piece }, outputs: panel().outputs(), parts, results }
            });
            *next += 1;
            if *next % chunks == 0 {
                self.output.write_panel(fold, &panel(), merged, *probe);
            }
        }
    }
}

#[inline(never)]
fn merge_all<F: Fold>(fold: &F, totals: &mut [F::Cell], cells: &[F::Cell]) {
    let ((totals, last_totals), (fours, last)) = (totals.as_chunks_mut(), cells.as_chunks());
    totals.iter_mut().zip(fours).for_each(|(totals, &four)| *totals = fold.merge_four(*totals, four));
    last_totals.iter_mut().zip(last).for_each(|(total, &cell)| *total = fold.merge(*total, cell));
}
