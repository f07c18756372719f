//! Walks one piece tile by tile, in memory order.

use bytemuck::Zeroable;

use super::across::Across;
use super::along::{ACCUMULATORS, Along, RunFold};
use super::mixing::Mixing;
use super::ranks::Ranks;
use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::lanes::LANES;
use crate::cpu::output::Panel;
use crate::cpu::reader::{Reader, Window};
use crate::layout::Order;
use crate::plan::{Direction, Region, StridelabPlan, Tuning};
use crate::problem::Problem;
use crate::walk::{Odometer, Probe, Wheel};

/// A thread's own memory, reused from piece to piece.
pub struct Workspace<F: Fold> {
    pub cells: Vec<F::Cell>,
    /// A cell for each lane of a mixed tile.
    unsorted: Vec<F::Cell>,
    carried: Vec<F::Lanes>,
    scratch: Vec<u64>,
}

impl<F: Fold> Default for Workspace<F> {
    fn default() -> Self {
        Self { cells: Vec::new(), unsorted: Vec::new(), carried: Vec::new(), scratch: Vec::new() }
    }
}

pub struct Kernel<'a, F: Fold, P> {
    pub problem: &'a Problem,
    pub tuning: &'a Tuning,
    pub plan: &'a StridelabPlan,
    pub ranks: Ranks,
    pub mixing: Option<Mixing>,
    pub fold: F,
    pub reader: &'a dyn Reader<F::Item>,
    pub probe: &'a P,
}

/// The operands that move from tile to tile.
const OFFSET: usize = 0;
const CELL: usize = 1;
const INDEX: usize = 2;
/// Zero until a tile's cells have been touched before.
const REPEAT: usize = 3;
/// The flat position in the plan's loops, by which a probe names an element.
const POSITION: usize = 4;
type Operands = [i64; 5];

/// The tiles of one piece.
struct Tiles {
    odometer: Odometer<5>,
    /// The wheel that cuts the first lane loop into strips.
    strip_wheel: usize,
    /// The lanes and rows of a tile, and of a tile in the last strip.
    usual: (usize, usize),
    last: (usize, usize),
    row_strides: Operands,
}

impl Tiles {
    #[inline(never)]
    fn new(problem: &Problem, plan: &StridelabPlan, region: &Region, panel: &Panel) -> Self {
        let (loops, tiling, direction) = (&plan.repartition.loops, &plan.tiling, problem.index_direction());
        let positions = |place: usize| loops[place + 1..].iter().map(|each| each.size as i64).product::<i64>();
        let strides = |place: usize, times: u64| {
            let (each, reduced) = (&loops[place], i64::from(loops[place].reduced));
            let once =
                [each.stride, panel.cell_strides[place], reduced * each.logical * direction, reduced, positions(place)];
            once.map(|stride| stride * times as i64)
        };
        let (rows, mut row_strides) =
            tiling.rows.map_or((1, [0; 5]), |place| (region.sizes[place] as usize, strides(place, 1)));
        let (mut wheels, mut strip_wheel, mut usual, mut last) =
            (Vec::with_capacity(loops.len() + 1), 0, (1, 1), (1, 1));
        for (place, &size) in region.sizes.iter().enumerate() {
            if place == tiling.lanes.start {
                let (width, step) =
                    (region.sizes[place + 1..tiling.lanes.end].iter().product::<u64>(), tiling.step.min(size));
                // With no loop to give it rows, a long run is its own: all its whole strips make one tile.
                let together = if tiling.rows.is_none() && loops[place].reduced { size / step } else { 1 };
                if together > 1 {
                    row_strides = strides(place, step);
                }
                usual = ((step * width) as usize, rows * together as usize);
                last = if size % step == 0 { usual } else { ((size % step * width) as usize, rows) };
                strip_wheel = wheels.len();
                wheels.push(Wheel::new(size.div_ceil(step * together), strides(place, step * together)));
            } else if size > 1 && !tiling.lanes.contains(&place) && tiling.rows != Some(place) {
                wheels.push(Wheel::new(size, strides(place, 1)));
            }
        }
        if loops.is_empty() {
            wheels.push(Wheel::new(1, [0; 5]));
        }
        let position = (0..loops.len()).map(|place| region.starts[place] as i64 * positions(place)).sum();
        let first = [plan.origin + region.offset(loops), 0, region.logical(loops, true) * direction, 0, position];
        Self { odometer: Odometer::new(wheels, Order::C, first), strip_wheel, usual, last, row_strides }
    }
}

impl<F: RunFold, P: Probe> Kernel<'_, F, P> {
    /// Leaves the piece's results at the front of the workspace's cells.
    pub fn reduce(&self, region: &Region, workspace: &mut Workspace<F>) -> Panel {
        let Self { plan, fold, .. } = self;
        let Workspace { cells, unsorted, carried, scratch } = workspace;
        let panel = Panel::new(&plan.repartition.loops, region, plan.tiling.lanes.clone(), !P::WATCHING);
        let mut tiles = Tiles::new(self.problem, plan, region, &panel);
        let ((lanes, rows), tiling) = (tiles.usual, &plan.tiling);
        cells.resize(cells.len().max(panel.cells), fold.empty());
        if tiling.mixed || tiling.direction.value == Direction::Along {
            cells[..panel.cells].fill(fold.empty());
        }
        let mut reserve = |rows| {
            let largest = Window { at: 0, lanes, lane_stride: tiling.lane_stride, rows, row_stride: 0 };
            scratch.resize(scratch.len().max(self.reader.scratch_words(&largest)), 0);
        };
        if tiling.direction.value == Direction::Across {
            let sweep = tiling.sweep(lanes as u64, self.tuning).min(rows as u64) as usize;
            reserve(if tiling.interleaved { rows } else { sweep });
            carried.resize(carried.len().max(lanes / LANES), fold.start(Zeroable::zeroed()));
            let block = if F::BLOCKED { self.tuning.block as usize } else { rows };
            if tiling.mixed {
                unsorted.resize(unsorted.len().max(lanes), fold.empty());
            }
            let mut across = Across { fold: *fold, reader: self.reader, block, sweep, carried, scratch };
            self.each_tile(&mut tiles, |at, window, rows, watch| {
                let (cells, fresh) = (&mut cells[at[CELL] as usize..], at[REPEAT] == 0);
                if let Some(mixing) = &self.mixing {
                    across.reduce(&mut unsorted[..window.lanes], window, rows, true, watch);
                    mixing.sort_out(fold, &unsorted[..window.lanes], cells, watch);
                } else if tiling.interleaved {
                    across.reduce_interleaved(&mut cells[..window.lanes], window, rows, fresh, watch);
                } else {
                    across.reduce(&mut cells[..window.lanes], window, rows, fresh, watch);
                }
            });
        } else {
            reserve(rows.min(ACCUMULATORS));
            let (cell_step, spread) = (tiles.row_strides[CELL] as usize, tiling.streamed);
            let mut along = Along { fold: *fold, reader: self.reader, ranks: &self.ranks, spread, cell_step, scratch };
            self.each_tile(&mut tiles, |at, window, rows, watch| {
                along.reduce(&mut cells[at[CELL] as usize..], window, rows, watch)
            });
        }
        panel
    }

    #[inline(always)]
    fn each_tile(&self, tiles: &mut Tiles, mut reduce: impl FnMut(&Operands, &Window, Rows, Watch<'_, P>)) {
        let (step, lane_stride) = (tiles.row_strides, self.plan.tiling.lane_stride);
        loop {
            let at = &tiles.odometer.offsets;
            let (lanes, rows) = if tiles.odometer.is_at_end(tiles.strip_wheel) { tiles.last } else { tiles.usual };
            let window = Window { at: at[OFFSET], lanes, lane_stride, rows, row_stride: step[OFFSET] };
            let rows = Rows { count: rows, first: at[INDEX] as i32, step: step[INDEX] as i32 };
            reduce(at, &window, rows, Watch::new(self, &window, at[POSITION], step[POSITION]));
            if !tiles.odometer.step().advanced || self.probe.satisfied() {
                return;
            }
        }
    }
}
