//! Reduces one piece, tile by tile.

use bytemuck::Zeroable;

use super::across::Across;
use super::along::{ACCUMULATORS, Along, RunFold};
use super::schedule::{Piece, Schedule};
use super::tiles::{CELL, INDEX, OFFSET, Operands, POSITION, REPEAT, Tiles};
use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::lanes::LANES;
use crate::cpu::reader::{Reader, Window};
use crate::plan::Direction;
use crate::walk::Probe;

/// Spread rows are loaded four at a time, which narrower ones do not repay.
const LEAST_SPREAD_LANES: usize = 128;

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

#[inline(never)]
fn grow<T: Copy>(items: &mut Vec<T>, length: usize, filler: T) {
    items.resize(items.len().max(length), filler);
}

pub struct Kernel<'a, F: Fold, P> {
    pub schedule: &'a Schedule<'a>,
    pub fold: F,
    pub reader: &'a dyn Reader<F::Item>,
    pub probe: &'a P,
}

impl<F: RunFold, P: Probe> Kernel<'_, F, P> {
    /// Leaves the piece's results at the front of the workspace's cells.
    pub fn reduce(&self, Piece { panel, tiles, .. }: &mut Piece, workspace: &mut Workspace<F>) {
        let (tiling, empty) = (&self.schedule.plan.tiling, self.fold.empty());
        if tiling.mixed || tiling.direction.value == Direction::Along {
            workspace.cells.clear();
        }
        grow(&mut workspace.cells, panel.cells, empty);
        match tiling.direction.value {
            Direction::Along => self.along(tiles, workspace),
            Direction::Across => self.across(tiles, workspace),
        }
    }

    #[inline(never)]
    fn along(&self, tiles: &mut Tiles, Workspace { cells, scratch, .. }: &mut Workspace<F>) {
        let (Schedule { plan, ranks, .. }, (lanes, rows)) = (self.schedule, tiles.usual);
        self.reserve(scratch, lanes, rows.min(ACCUMULATORS));
        let (cell_step, spread) = (tiles.row_strides[CELL] as usize, plan.tiling.streamed);
        let mut along = Along { fold: self.fold, reader: self.reader, ranks, spread, cell_step, scratch };
        self.each_tile(tiles, |at, window, rows, watch| {
            along.reduce(&mut cells[at[CELL] as usize..], window, rows, watch)
        });
    }

    #[inline(never)]
    fn across(&self, tiles: &mut Tiles, Workspace { cells, unsorted, carried, scratch }: &mut Workspace<F>) {
        let Schedule { problem, plan, tuning, mixing, .. } = self.schedule;
        let (fold, tiling, (lanes, rows)) = (self.fold, &plan.tiling, tiles.usual);
        let sweep = tiling.sweep(lanes as u64, tuning).min(rows as u64) as usize;
        self.reserve(scratch, lanes, if tiling.interleaved { rows } else { sweep });
        grow(carried, lanes / LANES, fold.start(Zeroable::zeroed()));
        grow(unsorted, if tiling.mixed { lanes } else { 0 }, fold.empty());
        let block = if F::BLOCKED { tuning.block as usize } else { rows };
        // An index op must meet its rows in order.
        let spread = tiling.streamed && lanes >= LEAST_SPREAD_LANES && !problem.recipe().fold.is_indexed();
        let mut across = Across { fold, reader: self.reader, block, sweep, spread, carried, scratch };
        self.each_tile(tiles, |at, window, rows, watch| {
            let (cells, fresh) = (&mut cells[at[CELL] as usize..], at[REPEAT] == 0);
            if let Some(mixing) = mixing {
                across.reduce(&mut unsorted[..window.lanes], window, rows, true, watch);
                mixing.sort_out(&fold, &unsorted[..window.lanes], cells, watch);
            } else if tiling.interleaved {
                across.reduce_interleaved(&mut cells[..window.lanes], window, rows, fresh, watch);
            } else {
                across.reduce(&mut cells[..window.lanes], window, rows, fresh, watch);
            }
        });
    }

    fn reserve(&self, scratch: &mut Vec<u64>, lanes: usize, rows: usize) {
        let largest = Window { at: 0, lanes, lane_stride: self.schedule.plan.tiling.lane_stride, rows, row_stride: 0 };
        grow(scratch, self.reader.scratch_words(&largest), 0);
    }

    #[inline(always)]
    fn each_tile(&self, tiles: &mut Tiles, mut reduce: impl FnMut(&Operands, &Window, Rows, Watch<'_, P>)) {
        let (step, lane_stride) = (tiles.row_strides, self.schedule.plan.tiling.lane_stride);
        loop {
            let (at, (lanes, rows)) = (&tiles.odometer.offsets, tiles.size());
            let window = Window { at: at[OFFSET], lanes, lane_stride, rows, row_stride: step[OFFSET] };
            let rows = Rows { count: rows, first: at[INDEX] as i32, step: step[INDEX] as i32 };
            reduce(at, &window, rows, Watch::new(self, &window, at[POSITION], step[POSITION]));
            if !tiles.odometer.step().advanced || self.probe.satisfied() {
                return;
            }
        }
    }
}
