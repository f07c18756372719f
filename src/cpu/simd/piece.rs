//! Walks one piece tile by tile, in memory order.

use super::RunFold;
use super::across::Across;
use super::ranks::Ranks;
use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::output::Panel;
use crate::cpu::reader::{Reader, SCRATCH_WORDS_PER_ELEMENT, Window};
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
        let fewest = if tiling.direction.value == Direction::Across { tuning.sweep as usize } else { 1 };
        let rows_per_load = (tuning.tile as usize / strips.1).max(fewest).min(rows);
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
        let across = plan.tiling.direction.value == Direction::Across;
        let panel = Panel::new(&plan.repartition.loops, region, plan.tiling.lanes.clone());
        let mut tiles = Tiles::new(self.problem, plan, self.tuning, region, &panel);
        if !across {
            cells.clear();
        }
        cells.resize(panel.cells.max(cells.len()), fold.empty());
        scratch.resize(scratch.len().max(tiles.strips.1 * tiles.rows_per_load * SCRATCH_WORDS_PER_ELEMENT), 0);
        loop {
            let (at, step) = (tiles.odometer.offsets, tiles.row_strides);
            let (lanes, lane_stride) = (tiles.lanes(), plan.tiling.lane_stride);
            let window = Window { at: at[OFFSET], lanes, lane_stride, rows: tiles.rows, row_stride: step[OFFSET] };
            let rows = Rows { count: tiles.rows, first: at[INDEX] as i32, step: step[INDEX] as i32 };
            let watch = Watch::new(self, &window, at[POSITION], step[POSITION]);
            let cells = &mut cells[at[CELL] as usize..];
            if across {
                let block = if F::BLOCKED { self.tuning.block as usize } else { tiles.rows };
                let kernel =
                    Across { fold: *fold, reader: self.reader, block, sweep: tiles.rows_per_load, carried, scratch };
                kernel.reduce(&mut cells[..lanes], &window, rows, at[REPEAT] == 0, watch);
            } else {
                for first in (0..tiles.rows).step_by(tiles.rows_per_load) {
                    let part = window.part(first, tiles.rows_per_load.min(tiles.rows - first));
                    let tile = self.reader.load(&part, scratch);
                    for row in first..first + part.rows {
                        let (cell, run) = (&mut cells[row * step[CELL] as usize], tile.lanes(row - first, 0, lanes));
                        fold.fold_run(cell, run, rows.index(row as i32), &self.ranks, watch.moved(row, 0));
                    }
                }
            }
            if !tiles.odometer.step().advanced || self.probe.satisfied() {
                return panel;
            }
        }
    }
}
