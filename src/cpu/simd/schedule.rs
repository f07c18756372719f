//! A plan's chunks as the kernels take them. Nothing here depends on the fold, so it is downloaded once, and the browser
//! optimises it once.

use super::tables::{LaneMap, Ranks};
use super::tiles::Tiles;
use crate::cpu::dealer::Dealer;
use crate::cpu::scatter::Scatter;
use crate::cpu::window::Window;
use crate::error::Result;
use crate::job::Pace;
use crate::plan::{Chunk, Kernel, Plan, VectorMethod};

pub struct Schedule<'a> {
    pub plan: &'a Plan,
    pub method: &'a VectorMethod,
    /// What the windows of all the tiles have in common.
    pub window: Window,
    pub ranks: Ranks,
    pub lane_map: Option<LaneMap>,
    /// A walk takes the chunks in turn, and shows every accumulator, so it leaves no gaps between them.
    is_watched: bool,
}

/// A chunk that a thread has taken.
pub struct Claimed {
    pub number: u64,
    pub chunk: Chunk,
    pub scatter: Scatter,
    pub tiles: Tiles,
}

/// Hands one thread's chunks to its argument, one after another.
pub type Share<'a> = &'a dyn Fn(&mut dyn FnMut(&mut Claimed));

impl<'a> Schedule<'a> {
    #[inline(never)]
    pub fn new(plan: &'a Plan, method: &'a VectorMethod, is_watched: bool) -> Box<Self> {
        let (ranks, lane_map) = match &method.kernel.value {
            Kernel::Along(along) => (Ranks::new(plan, &method.tile, along), None),
            Kernel::Across(_) | Kernel::Interleaved(_) | Kernel::Bundled(_) => (Ranks::default(), None),
            Kernel::Mixed(_) => (Ranks::default(), Some(LaneMap::new(plan, method))),
        };
        let (lane_stride, runs) = (method.tile.lane_stride, method.kernel.value.runs());
        let window = Window { at: 0, lanes: 0, lane_stride, runs, rows: 0, row_stride: 0 };
        Box::new(Self { plan, method, window, ranks, lane_map, is_watched })
    }

    /// Calls `work` on each thread, and again after each pause, until every chunk has been handed out.
    pub async fn run(&self, pace: &Pace<'_>, work: &(dyn Fn(Share<'_>) + Sync)) -> Result<()> {
        let dealer = Dealer::new(self.method.grid.chunks, if self.is_watched { 1 } else { self.method.threads.value });
        dealer.run(pace, &|hand| work(&|take| hand(&mut |number| self.claim(number, take)))).await
    }

    /// Gives the number of elements in the chunk.
    #[inline(never)]
    fn claim(&self, number: u64, take: &mut dyn FnMut(&mut Claimed)) -> u64 {
        let (chunk, scatter) = self.place_of(number);
        let (elements, tiles) = (chunk.sizes.iter().product(), Tiles::new(self.plan, self.method, &chunk, &scatter));
        take(&mut Claimed { number, chunk, scatter, tiles });
        elements
    }

    #[inline(never)]
    pub fn place_of(&self, number: u64) -> (Chunk, Scatter) {
        let chunk = self.method.grid.chunk(self.plan.loops(), number);
        let scatter = Scatter::new(&self.plan.repartition, &chunk, self.method.tile.lanes.clone(), !self.is_watched);
        (chunk, scatter)
    }
}
