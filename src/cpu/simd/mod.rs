//! The Stridelab plan on the CPU: pieces claimed from a counter, by one thread or by several, and merged in order.

mod across;
mod along;
mod interleaved;
mod mixing;
mod piece;
mod ranks;
mod watch;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

pub use along::RunFold;

use super::folds::Fold;
use super::output::{Output, Panel};
use super::{Feed, Run};
use crate::error::Result;
use crate::plan::StridelabPlan;
use crate::walk::{Combining, Event, Probe};
use mixing::Mixing;
use piece::{Kernel, Workspace};
use ranks::Ranks;

pub async fn reduce<F: RunFold, P: Probe>(
    run: Run<'_, P>,
    fold: F,
    feed: Box<dyn Feed<F, P> + '_>,
    threaded: bool,
) -> Result<()> {
    let Run { problem, tuning, output, pace, probe } = run;
    let plan = StridelabPlan::new(problem, tuning);
    let helpers = if threaded { plan.threads(problem.view.count(), tuning) - 1 } else { 0 };
    let (ranks, mixing) = (Ranks::new(problem, &plan, tuning), plan.tiling.mixed.then(|| Mixing::new(problem, &plan)));
    let kernel = Kernel { problem, tuning, plan: &plan, ranks, mixing, fold, reader: &*feed, probe };
    let partials = Mutex::new(Partials { next: 0, merged: Vec::new(), waiting: Vec::new() });
    let job = Job { kernel, output, claimed: AtomicU64::new(0), pausing: AtomicBool::new(false), partials };
    loop {
        let helper = || job.work(&|_| false);
        // Only this thread may ask the host. It reckons that each helper has done as much as it has.
        with_helpers(helpers, &helper, &|| {
            if helpers > 0 {
                pace.host.meanwhile();
            }
            job.work(&|elements| pace.is_due_after(elements * (helpers + 1)));
        });
        if job.claimed.load(Relaxed) >= plan.grid.pieces() {
            return Ok(());
        }
        pace.host.pause().await?;
        job.pausing.store(false, Relaxed);
    }
}

/// Runs `own` on this thread while `count` threads of the pool run `helper`.
pub fn with_helpers(count: u64, helper: &(dyn Fn() + Sync), own: &dyn Fn()) {
    #[cfg(feature = "threads")]
    if count > 0 {
        return rayon::in_place_scope(|scope| {
            (0..count).for_each(|_| scope.spawn(|_| helper()));
            own();
        });
    }
    let _ = (count, helper);
    own();
}

struct Job<'a, F: RunFold, P> {
    kernel: Kernel<'a, F, P>,
    output: &'a Output<'a>,
    claimed: AtomicU64,
    pausing: AtomicBool,
    partials: Mutex<Partials<F::Cell>>,
}

/// Where pieces that share a panel meet. They are merged in their own order, whichever finishes first.
struct Partials<C> {
    next: u64,
    merged: Vec<C>,
    waiting: Vec<(u64, Panel, Vec<C>)>,
}

impl<F: RunFold, P: Probe> Job<'_, F, P> {
    fn work(&self, should_pause: &dyn Fn(u64) -> bool) {
        let Kernel { plan, fold, probe, .. } = &self.kernel;
        let mut workspace = Workspace::default();
        while !self.pausing.load(Relaxed) {
            let piece = self.claimed.fetch_add(1, Relaxed);
            if piece >= plan.grid.pieces() {
                return;
            }
            probe.report(|| Event::Piece { piece });
            let region = plan.grid.region(&plan.repartition.loops, piece);
            let panel = self.kernel.reduce(&region, &mut workspace);
            if plan.grid.chunks == 1 {
                self.output.write_panel(fold, &panel, &workspace.cells[..panel.cells], *probe);
            } else {
                let cells = workspace.cells[..panel.cells].to_vec();
                self.merge(piece, panel, cells);
            }
            if should_pause(region.sizes.iter().product()) {
                self.pausing.store(true, Relaxed);
            }
        }
    }

    fn merge(&self, piece: u64, panel: Panel, cells: Vec<F::Cell>) {
        let Kernel { plan, fold, probe, .. } = &self.kernel;
        let Partials { next, merged, waiting } = &mut *self.partials.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.push((piece, panel, cells));
        while let Some(ready) = waiting.iter().position(|(piece, ..)| piece == next) {
            let (piece, panel, cells) = waiting.swap_remove(ready);
            if piece % plan.grid.chunks == 0 {
                merged.clone_from(&cells);
            } else {
                merge_all(fold, merged, &cells);
            }
            probe.report(|| {
                let (parts, results) = (watch::shown(fold, &cells), watch::shown(fold, merged));
                Event::Combine { what: Combining::Pieces { piece }, outputs: panel.outputs(), parts, results }
            });
            *next += 1;
            if *next % plan.grid.chunks == 0 {
                self.output.write_panel(fold, &panel, merged, *probe);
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
