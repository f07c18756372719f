//! Reduces one chunk, tile by tile, with the plan's kernel.

use bytemuck::Zeroable;

use super::across::AcrossRows;
use super::along::{AlongRuns, RunFold};
use super::interleaved;
use super::lines::LineTile;
use super::schedule::{Claimed, Schedule};
use super::tiles::{ACCUMULATOR, INDEX, INPUT, Offsets, POSITION, REPEAT, TileSize, Tiles};
use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::lanes::LANES;
use crate::cpu::lines::Folded;
use crate::cpu::reader::Reader;
use crate::cpu::window::Window;
use crate::plan::vector::{Across, Along, Bundled, Interleaved, LONGEST_LINED, Mixed, STREAMS};
use crate::plan::{Chunk, Kernel};
use crate::walk::Probe;

/// A thread's own memory, reused from chunk to chunk.
pub struct Workspace<F: Fold> {
    pub accumulators: Vec<F::Accumulator>,
    /// One for each lane of a mixed tile.
    unsorted: Vec<F::Accumulator>,
    carried: Vec<F::Lanes>,
    scratch: Vec<u64>,
    folded: Folded<F::Item>,
}

impl<F: Fold> Default for Workspace<F> {
    fn default() -> Self {
        Self {
            accumulators: Vec::new(),
            unsorted: Vec::new(),
            carried: Vec::new(),
            scratch: Vec::new(),
            folded: Folded::default(),
        }
    }
}

#[inline(never)]
fn grow<T: Copy>(items: &mut Vec<T>, length: usize, filler: T) {
    items.resize(items.len().max(length), filler);
}

pub struct Reducer<'a, F: Fold, P> {
    pub schedule: &'a Schedule<'a>,
    pub fold: F,
    pub reader: &'a dyn Reader<F::Item>,
    pub probe: &'a P,
}

impl<F: RunFold, P: Probe> Reducer<'_, F, P> {
    /// Leaves the chunk's results at the front of the workspace's accumulators.
    pub fn reduce(&self, Claimed { chunk, scatter, tiles, .. }: &mut Claimed, workspace: &mut Workspace<F>) {
        let kernel = &self.schedule.method.kernel.value;
        // The other kernels overwrite an accumulator when they first reach it.
        if kernel.is_along() || kernel.is_mixed() {
            workspace.accumulators.clear();
        }
        grow(&mut workspace.accumulators, scatter.accumulators, self.fold.empty());
        match kernel {
            Kernel::Along(along) => self.along(along, chunk, tiles, workspace),
            Kernel::Across(across) | Kernel::Mixed(Mixed { across }) | Kernel::Bundled(Bundled { across, .. }) => {
                self.across(across, chunk, tiles, workspace)
            }
            Kernel::Interleaved(interleaved) => self.interleaved(interleaved, chunk, tiles, workspace),
        }
    }

    #[inline(never)]
    fn along(
        &self,
        along: &Along,
        chunk: &Chunk,
        tiles: &mut Tiles,
        Workspace { accumulators, scratch, folded, .. }: &mut Workspace<F>,
    ) {
        self.prepare(chunk, scratch, tiles.full.lanes, tiles.full.rows.min(STREAMS));
        let mut runs = AlongRuns {
            fold: self.fold,
            reader: self.reader,
            ranks: &self.schedule.ranks,
            spread_from: along.spread_from.unwrap_or(u64::MAX),
            accumulator_step: tiles.row_strides[ACCUMULATOR] as usize,
            scratch,
        };
        self.each_tile(tiles, |at, window, rows, watch| {
            let accumulators = &mut accumulators[at[ACCUMULATOR] as usize..];
            match self.in_lines(window, rows).filter(|_| window.lanes as u64 <= LONGEST_LINED) {
                Some(tile) => tile.along(accumulators, runs.accumulator_step, runs.ranks, folded),
                None => runs.reduce(accumulators, window, rows, watch),
            }
        });
    }

    #[inline(never)]
    fn across(&self, across: &Across, chunk: &Chunk, tiles: &mut Tiles, workspace: &mut Workspace<F>) {
        let Workspace { accumulators, unsorted, carried, scratch, folded } = workspace;
        let (fold, lane_map, TileSize { lanes, rows }) = (self.fold, &self.schedule.lane_map, tiles.full);
        let rows_per_load = across.rows_per_load(lanes as u64).min(rows as u64) as usize;
        self.prepare(chunk, scratch, lanes, rows_per_load);
        grow(carried, lanes / LANES, fold.start(Zeroable::zeroed()));
        grow(unsorted, if lane_map.is_some() { lanes } else { 0 }, fold.empty());
        let (block, spread_from) =
            (across.block.map_or(rows, |block| block as usize), across.spread_from.unwrap_or(u64::MAX));
        let mut kernel = AcrossRows { fold, reader: self.reader, block, rows_per_load, spread_from, carried, scratch };
        self.each_tile(tiles, |at, window, rows, watch| {
            let accumulators = &mut accumulators[at[ACCUMULATOR] as usize..];
            let mut reduce = |accumulators: &mut [F::Accumulator], fresh| match self.in_lines(window, rows) {
                Some(tile) => {
                    let block = if window.is_contiguous() { block } else { block.min(rows_per_load) };
                    tile.across(accumulators, fresh, (block, spread_from), kernel.scratch, folded);
                }
                None => kernel.reduce(accumulators, window, rows, fresh, watch),
            };
            if let Some(lane_map) = lane_map {
                reduce(&mut unsorted[..window.lanes], true);
                lane_map.sort_out(&fold, &unsorted[..window.lanes], accumulators, watch);
            } else {
                reduce(&mut accumulators[..window.lanes], at[REPEAT] == 0);
            }
        });
    }

    #[inline(never)]
    fn interleaved(
        &self,
        kernel: &Interleaved,
        chunk: &Chunk,
        tiles: &mut Tiles,
        Workspace { accumulators, scratch, folded, .. }: &mut Workspace<F>,
    ) {
        self.prepare(chunk, scratch, tiles.full.lanes, tiles.full.rows);
        self.each_tile(tiles, |at, window, rows, watch| {
            let (accumulators, fresh) =
                (&mut accumulators[at[ACCUMULATOR] as usize..][..window.lanes], at[REPEAT] == 0);
            if let Some(tile) = self.in_lines(window, rows) {
                return tile.across(accumulators, fresh, (rows.count, u64::MAX), scratch, folded);
            }
            let whole = Window { lanes: window.lanes * rows.count, lane_stride: 1, rows: 1, ..*window };
            let items = self.reader.load(&whole, scratch).lanes(0, 0, whole.lanes);
            interleaved::Packed { fold: self.fold, items, rows, fresh, watch }.reduce(accumulators, kernel);
        });
    }

    #[inline(always)]
    fn in_lines<'a>(&'a self, window: &'a Window, rows: Rows) -> Option<LineTile<'a, F>> {
        let lines = self.schedule.method.lines.as_ref().filter(|_| F::TAKES_LINES && !P::WATCHING)?;
        let reader = self.reader.as_lines().filter(|_| window.lanes as u64 >= lines.length)?;
        Some(LineTile { fold: self.fold, lines, reader, window, rows })
    }

    fn prepare(&self, chunk: &Chunk, scratch: &mut Vec<u64>, lanes: usize, rows: usize) {
        let largest = Window { lanes, rows, ..self.schedule.window };
        grow(scratch, self.reader.scratch_words(&largest), 0);
        self.reader.stage(chunk, scratch);
    }

    #[inline(always)]
    fn each_tile(&self, tiles: &mut Tiles, mut reduce: impl FnMut(&Offsets, &Window, Rows, Watch<'_, P>)) {
        let step = tiles.row_strides;
        loop {
            let (at, TileSize { lanes, rows }) = (&tiles.odometer.offsets, tiles.size());
            let window = Window { at: at[INPUT], lanes, rows, row_stride: step[INPUT], ..self.schedule.window };
            let rows = Rows { count: rows, first: at[INDEX], step: step[INDEX] };
            reduce(at, &window, rows, Watch::new(self.schedule, self.probe, &window, at[POSITION], step[POSITION]));
            if !tiles.odometer.step().advanced || self.probe.satisfied() {
                return;
            }
        }
    }
}
