//! Walks one piece tile by tile, in memory order.

use bytemuck::Zeroable;

use super::across::Across;
use super::along::{Along, RunFold};
use super::ranks::Ranks;
use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::lanes::LANES;
use crate::cpu::output::Panel;
use crate::cpu::reader::{Reader, Window, scratch_words};
use crate::layout::Order;
use crate::plan::{Direction, Region, StridelabPlan, Tuning};
use crate::problem::Problem;
use crate::walk::{Odometer, Probe, Wheel};

/// A thread's own memory, reused from piece to piece.
pub struct Workspace<F: Fold> {
    pub cells: Vec<F::Cell>,
    carried: Vec<F::Lanes>,
    scratch: Vec<u64>,
}

impl<F: Fold> Default for Workspace<F> {
    fn default() -> Self {
        Self { cells: Vec::new(), carried: Vec::new(), scratch: Vec::new() }
    }
}

pub struct Kernel<'a, F: Fold, P> {
    pub problem: &'a Problem,
    pub tuning: &'a Tuning,
    pub plan: &'a StridelabPlan,
    pub ranks: Ranks,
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
    /// The wheel that cuts the first lane loop into strips, the lanes in a strip, and the lanes in all of them.
    strips: (usize, usize, usize),
    rows: usize,
    row_strides: Operands,
    /// The rows that are loaded at a time.
    rows_per_load: usize,
}

impl Tiles {
    fn new(problem: &Problem, plan: &StridelabPlan, tuning: &Tuning, region: &Region, panel: &Panel) -> Self {
        let (loops, tiling, direction) = (&plan.repartition.loops, &plan.tiling, problem.index_direction());
        let positions = |place: usize| loops[place + 1..].iter().map(|each| each.size as i64).product::<i64>();
        let strides = |place: usize| {
            let (each, reduced) = (&loops[place], i64::from(loops[place].reduced));
            [each.stride, panel.cell_strides[place], reduced * each.logical * direction, reduced, positions(place)]
        };
        let (mut wheels, mut strips) = (Vec::with_capacity(loops.len() + 1), (0, 1, 1));
        for (place, &size) in region.sizes.iter().enumerate() {
            if place == tiling.lanes.start {
                let width = region.sizes[place + 1..tiling.lanes.end].iter().product::<u64>();
                strips = (wheels.len(), (tiling.step.min(size) * width) as usize, (size * width) as usize);
                wheels.push(Wheel::new(
                    size.div_ceil(tiling.step),
                    strides(place).map(|stride| stride * tiling.step as i64),
                ));
            } else if size > 1 && !tiling.lanes.contains(&place) && tiling.rows != Some(place) {
                wheels.push(Wheel::new(size, strides(place)));
            }
        }
        if loops.is_empty() {
            wheels.push(Wheel::new(1, [0; 5]));
        }
        let position = (0..loops.len()).map(|place| region.starts[place] as i64 * positions(place)).sum();
        let first = [plan.origin + region.offset(loops), 0, region.logical(loops, true) * direction, 0, position];
        let (rows, row_strides) =
            tiling.rows.map_or((1, [0; 5]), |place| (region.sizes[place] as usize, strides(place)));
        let rows_per_load = match tiling.direction.value {
            Direction::Along => tuning.tile as usize / strips.1,
            // A sweep goes down the rows before it goes across, and a prefetcher follows only a few rows.
            Direction::Across if strips.1 > 16 && tiling.lane_stride == 1 => tuning.sweep as usize,
            Direction::Across => (tuning.tile as usize / strips.1).max(tuning.sweep as usize),
        };
        let rows_per_load = rows_per_load.clamp(1, rows);
        Self { odometer: Odometer::new(wheels, Order::C, first), strips, rows, row_strides, rows_per_load }
    }

    #[inline(always)]
    fn lanes(&self) -> usize {
        let (wheel, each, all) = self.strips;
        each.min(all - self.odometer.coordinate(wheel) as usize * each)
    }
}

impl<F: RunFold, P: Probe> Kernel<'_, F, P> {
    /// Leaves the piece's results at the front of the workspace's cells.
    pub fn reduce(&self, region: &Region, workspace: &mut Workspace<F>) -> Panel {
        let Self { plan, fold, .. } = self;
        let Workspace { cells, carried, scratch } = workspace;
        let panel = Panel::new(&plan.repartition.loops, region, plan.tiling.lanes.clone());
        let mut tiles = Tiles::new(self.problem, plan, self.tuning, region, &panel);
        let (widest, sweep) = (tiles.strips.1, tiles.rows_per_load);
        cells.resize(cells.len().max(panel.cells), fold.empty());
        scratch.resize(scratch.len().max(scratch_words(widest, sweep)), 0);
        if plan.tiling.direction.value == Direction::Across {
            carried.resize(carried.len().max(widest / LANES), fold.start(Zeroable::zeroed()));
            let block = if F::BLOCKED { self.tuning.block as usize } else { tiles.rows };
            let mut across = Across { fold: *fold, reader: self.reader, block, sweep, carried, scratch };
            self.each_tile(&mut tiles, |at, window, rows, watch| {
                across.reduce(&mut cells[at[CELL] as usize..][..window.lanes], window, rows, at[REPEAT] == 0, watch);
            });
        } else {
            cells[..panel.cells].fill(fold.empty());
            let cell_step = tiles.row_strides[CELL] as usize;
            let mut along = Along { fold: *fold, reader: self.reader, ranks: &self.ranks, sweep, cell_step, scratch };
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
            let window = Window {
                at: at[OFFSET],
                lanes: tiles.lanes(),
                lane_stride,
                rows: tiles.rows,
                row_stride: step[OFFSET],
            };
            let rows = Rows { count: tiles.rows, first: at[INDEX] as i32, step: step[INDEX] as i32 };
            reduce(at, &window, rows, Watch::new(self, &window, at[POSITION], step[POSITION]));
            if !tiles.odometer.step().advanced || self.probe.satisfied() {
                return;
            }
        }
    }
}
