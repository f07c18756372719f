//! Deals a plan's pieces out to threads. Nothing here depends on the fold, so it is downloaded once, and the browser
//! optimises it once.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::mixing::Mixing;
use super::ranks::Ranks;
use super::tiles::Tiles;
use crate::cpu::output::Panel;
use crate::error::Result;
use crate::pace::Pace;
use crate::plan::{Region, StridelabPlan, Tuning};
use crate::problem::Problem;

pub struct Schedule<'a> {
    pub problem: &'a Problem,
    pub tuning: &'a Tuning,
    pub plan: StridelabPlan,
    pub ranks: Ranks,
    pub mixing: Option<Mixing>,
    /// A probe is shown every cell, so a walk's panels have no gaps.
    padded: bool,
    claimed: AtomicU64,
    pausing: AtomicBool,
}

pub struct Piece {
    pub number: u64,
    pub panel: Panel,
    pub tiles: Tiles,
}

/// Hands one thread's pieces to its argument, one after another.
pub type Share<'a> = &'a dyn Fn(&mut dyn FnMut(&mut Piece));

impl<'a> Schedule<'a> {
    #[inline(never)]
    pub fn new(problem: &'a Problem, tuning: &'a Tuning, padded: bool) -> Box<Self> {
        let plan = StridelabPlan::new(problem, tuning);
        let (ranks, mixing) =
            (Ranks::new(problem, &plan, tuning), plan.tiling.mixed.then(|| Mixing::new(problem, &plan)));
        Box::new(Self { problem, tuning, plan, ranks, mixing, padded, claimed: 0.into(), pausing: false.into() })
    }

    /// Calls `work` on each thread, and again after each pause, until every piece has been handed out.
    pub async fn run(&self, threaded: bool, pace: &Pace<'_>, work: &(dyn Fn(Share<'_>) + Sync)) -> Result<()> {
        while !self.run_until_pause(threaded, pace, work) {
            pace.host.pause().await?;
        }
        Ok(())
    }

    /// Says whether the run is finished.
    #[inline(never)]
    fn run_until_pause(&self, threaded: bool, pace: &Pace<'_>, work: &(dyn Fn(Share<'_>) + Sync)) -> bool {
        let helpers = if threaded { self.plan.threads(self.problem.view.count(), self.tuning) - 1 } else { 0 };
        self.pausing.store(false, Relaxed);
        with_helpers(helpers, &|| work(&|take| self.deal(None, take)), &|| {
            if helpers > 0 {
                pace.host.meanwhile();
            }
            work(&|take| self.deal(Some((pace, helpers + 1)), take));
        });
        self.claimed.load(Relaxed) >= self.plan.grid.pieces()
    }

    /// Only the caller's thread may ask the host for the `pace`. It reckons that each thread has done as much as it has.
    #[inline(never)]
    fn deal(&self, pace: Option<(&Pace<'_>, u64)>, take: &mut dyn FnMut(&mut Piece)) {
        while !self.pausing.load(Relaxed) {
            let number = self.claimed.fetch_add(1, Relaxed);
            if number >= self.plan.grid.pieces() {
                return;
            }
            let (region, panel) = self.place_of(number);
            take(&mut Piece { number, tiles: Tiles::new(self.problem, &self.plan, &region, &panel), panel });
            let elements: u64 = region.sizes.iter().product();
            if pace.is_some_and(|(pace, threads)| pace.is_due_after(elements * threads)) {
                self.pausing.store(true, Relaxed);
            }
        }
    }

    #[inline(never)]
    pub fn place_of(&self, piece: u64) -> (Region, Panel) {
        let StridelabPlan { repartition, tiling, grid, .. } = &self.plan;
        let region = grid.region(&repartition.loops, piece);
        let panel = Panel::new(&repartition.loops, &region, tiling.lanes.clone(), self.padded);
        (region, panel)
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
