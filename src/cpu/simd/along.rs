//! The kernel for lanes that run along the elements of one output.

use std::ops::Range;

use bytemuck::cast;

use super::ranks::{MOST_BLOCKS, Ranks};
use super::watch::Watch;
use crate::cpu::folds::{ArgExtreme, Fold, Join, Rows, UnblockedSum, Winner, each_lane};
use crate::cpu::lanes::{Float, Indices, LANES, Lane, Vector};
use crate::cpu::reader::{Reader, Tile, Window};
use crate::walk::{Combining, Probe, Reading};

/// Independent accumulators, so that no addition waits for the one before it.
pub const ACCUMULATORS: usize = 4;
/// Streams closer than this many elements share a page, which confuses the prefetcher.
pub const PAGE: u64 = 1024;

pub struct Along<'a, F: Fold> {
    pub fold: F,
    pub reader: &'a dyn Reader<F::Item>,
    pub ranks: &'a Ranks,
    /// Whether the four rows that are read together should lie far apart.
    pub spread: bool,
    /// The distance between two rows' cells; zero if the rows are reduced too.
    pub cell_step: usize,
    pub scratch: &'a mut [u64],
}

/// One row of a tile. Its first element has this `index`, and `Ranks` knows the others'.
pub struct Run<'a, T, P> {
    items: &'a [T],
    cell: usize,
    index: i32,
    watch: Watch<'a, P>,
}

impl<F: RunFold> Along<'_, F> {
    /// Reads four rows at a time, because memory serves four long streams faster than one.
    #[inline(never)]
    pub fn reduce<P: Probe>(&mut self, cells: &mut [F::Cell], window: &Window, rows: Rows, watch: Watch<'_, P>) {
        let Self { fold, ranks, cell_step, .. } = *self;
        let quads = rows.count / ACCUMULATORS;
        let spread = self.spread && quads as u64 * window.row_stride.unsigned_abs() >= PAGE;
        let (advance, apart) = if spread { (1, quads) } else { (ACCUMULATORS, 1) };
        let run = |row: usize| Run {
            items: &[],
            cell: row * cell_step,
            index: rows.index(row as i32),
            watch: watch.moved(row, 0),
        };
        for first in (0..quads).map(|quad| quad * advance) {
            let four = Window { row_stride: window.row_stride * apart as i64, ..window.part(first, ACCUMULATORS) };
            let (tile, lanes) = self.load::<P>(&four);
            let runs = each_lane(|stream| Run { items: tile.lanes(stream, 0, lanes), ..run(first + stream * apart) });
            fold.fold_four(cells, &runs, ranks);
        }
        let done = quads * ACCUMULATORS;
        if done < rows.count {
            let (tile, lanes) = self.load::<P>(&window.part(done, rows.count - done));
            for row in done..rows.count {
                fold.fold_one(cells, &Run { items: tile.lanes(row - done, 0, lanes), ..run(row) }, ranks);
            }
        }
    }

    #[inline(always)]
    fn load<P: Probe>(&mut self, window: &Window) -> (Tile<'_, F::Item>, usize) {
        if F::ONLY_ADDS && !P::WATCHING {
            self.reader.load_to_add(window, self.scratch)
        } else {
            (self.reader.load(window, self.scratch), window.lanes)
        }
    }
}

pub trait RunFold: Fold {
    fn fold_one<P: Probe>(&self, cells: &mut [Self::Cell], run: &Run<'_, Self::Item, P>, ranks: &Ranks);

    /// The runs are of one length.
    fn fold_four<P: Probe>(
        &self,
        cells: &mut [Self::Cell],
        runs: &[Run<'_, Self::Item, P>; ACCUMULATORS],
        ranks: &Ranks,
    ) {
        runs.iter().for_each(|run| self.fold_one(cells, run, ranks));
    }
}

impl<F: Join> RunFold for F {
    #[inline(never)]
    fn fold_one<P: Probe>(&self, cells: &mut [F::Cell], run: &Run<'_, F::Item, P>, ranks: &Ranks) {
        let length = ACCUMULATORS * LANES * ranks.block;
        for (number, block) in run.items.chunks(length).enumerate() {
            cells[run.cell] = fold_block(self, cells[run.cell], block, run.watch.moved(0, number * length));
        }
    }

    #[inline(always)]
    fn fold_four<P: Probe>(&self, cells: &mut [F::Cell], runs: &[Run<'_, F::Item, P>; ACCUMULATORS], ranks: &Ranks) {
        let (length, mut start) = (runs[0].items.len(), 0);
        while start < length {
            let block = start..length.min(start + LANES * ranks.block);
            let [a, b, c, d] = fold_streams(self, runs, block.clone());
            let mut keep = |stream: usize, cell| cells[runs[stream].cell] = self.merge(cells[runs[stream].cell], cell);
            _ = (keep(0, a), keep(1, b), keep(2, c), keep(3, d));
            start = block.end;
        }
    }
}

fn shown<F: Fold>(fold: &F, lanes: F::Lanes, count: usize) -> [F::Cell; LANES] {
    fold.spill(lanes, Rows { count, first: 0, step: 0 })
}

/// Folds the same block of four runs, each in an accumulator of its own.
#[inline(always)]
fn fold_streams<F: Join, P: Probe>(
    fold: &F,
    runs: &[Run<'_, F::Item, P>; ACCUMULATORS],
    block: Range<usize>,
) -> [F::Cell; ACCUMULATORS] {
    let [a, b, c, d] = each_lane(|stream| runs[stream].items[block.clone()].as_chunks::<LANES>().0);
    let watch = |stream: usize, vectors: usize| runs[stream].watch.moved(0, block.start + vectors * LANES);
    let mut accumulators = each_lane(|stream| fold.start(runs[stream].items[block.start].splat()));
    for (round, (((a, b), c), d)) in a.iter().zip(b).zip(c).zip(d).enumerate() {
        for (accumulator, (lanes, &x)) in accumulators.iter_mut().zip([a, b, c, d]).enumerate() {
            *lanes = fold.absorb(*lanes, F::Item::load(x));
            watch(accumulator, round)
                .read(fold, Reading::Along { accumulator }, LANES, || shown(fold, *lanes, round + 1));
        }
    }
    let mut cells = [fold.empty(); ACCUMULATORS];
    if !a.is_empty() {
        let folded = |stream: usize, lanes| collapse(fold, fold.empty(), lanes, a.len(), watch(stream, 0));
        cells = [
            folded(0, accumulators[0]),
            folded(1, accumulators[1]),
            folded(2, accumulators[2]),
            folded(3, accumulators[3]),
        ];
    }
    let tail = block.start + a.len() * LANES..block.end;
    if !tail.is_empty() {
        for (stream, cell) in cells.iter_mut().enumerate() {
            *cell = fold_tail(fold, *cell, &runs[stream].items[tail.clone()], watch(stream, a.len()));
        }
    }
    cells
}

#[inline(always)]
fn collapse<F: Join, P: Probe>(
    fold: &F,
    cell: F::Cell,
    lanes: F::Lanes,
    vectors: usize,
    watch: Watch<'_, P>,
) -> F::Cell {
    let cell = fold.merge(cell, fold.collapse(lanes, vectors));
    watch.combine(fold, Combining::Lanes, || (shown(fold, lanes, vectors), [cell]));
    cell
}

/// The accumulators take neighbouring vectors in turn.
#[inline(always)]
fn fold_block<F: Join, P: Probe>(fold: &F, mut cell: F::Cell, block: &[F::Item], watch: Watch<'_, P>) -> F::Cell {
    let (vectors, tail) = block.as_chunks::<LANES>();
    if !vectors.is_empty() {
        let (rounds, rest) = vectors.as_chunks::<ACCUMULATORS>();
        let mut accumulators = [fold.start(block[0].splat()); ACCUMULATORS];
        for (round, vectors) in rounds.iter().enumerate() {
            for (accumulator, (lanes, &x)) in accumulators.iter_mut().zip(vectors).enumerate() {
                *lanes = fold.absorb(*lanes, F::Item::load(x));
                let watch = watch.moved(0, (round * ACCUMULATORS + accumulator) * LANES);
                watch.read(fold, Reading::Along { accumulator }, LANES, || shown(fold, *lanes, round + 1));
            }
        }
        let [a, b, c, d] = accumulators;
        let mut lanes = fold.join(fold.join(a, b), fold.join(c, d));
        for (place, &x) in (rounds.len() * ACCUMULATORS..).zip(rest.iter().take(ACCUMULATORS - 1)) {
            lanes = fold.absorb(lanes, F::Item::load(x));
            watch
                .moved(0, place * LANES)
                .read(fold, Reading::Along { accumulator: 0 }, LANES, || shown(fold, lanes, place + 1));
        }
        cell = collapse(fold, cell, lanes, vectors.len(), watch);
    }
    fold_tail(fold, cell, tail, watch.moved(0, vectors.len() * LANES))
}

#[inline(always)]
fn fold_tail<F: Fold, P: Probe>(fold: &F, mut cell: F::Cell, tail: &[F::Item], watch: Watch<'_, P>) -> F::Cell {
    for (place, &x) in tail.iter().enumerate().take(LANES - 1) {
        fold.see(&mut cell, x, 0);
        watch.moved(0, place).read(fold, Reading::Tail, 1, || [cell]);
    }
    cell
}

/// Finds each block's extreme with no thought of indices, then looks again only at a block that can win.
impl<T: Lane> RunFold for ArgExtreme<T> {
    #[inline(never)]
    fn fold_one<P: Probe>(&self, cells: &mut [Winner<T>], run: &Run<'_, T, P>, ranks: &Ranks) {
        let mut keys = [T::LOWEST; MOST_BLOCKS];
        for (number, (key, block)) in keys.iter_mut().zip(run.items.chunks(ranks.block)).enumerate() {
            *key = fold_block(&self.extreme, T::LOWEST, block, run.watch.moved(0, number * ranks.block));
        }
        let best = keys.into_iter().fold(T::LOWEST, |best, key| self.extreme.merge(best, key));
        settle(self, &mut cells[run.cell], run, ranks, best, |number| keys[number]);
    }

    #[inline(always)]
    fn fold_four<P: Probe>(&self, cells: &mut [Winner<T>], runs: &[Run<'_, T, P>; ACCUMULATORS], ranks: &Ranks) {
        let length = runs[0].items.len();
        let (mut keys, mut best) = ([[T::LOWEST; ACCUMULATORS]; MOST_BLOCKS], T::LOWEST.splat());
        for (number, keys) in keys.iter_mut().enumerate().take_while(|(number, _)| number * ranks.block < length) {
            *keys = fold_streams(&self.extreme, runs, ranks.lanes_of(number, length));
            best = T::larger(best, T::load(*keys));
        }
        for (stream, (run, best)) in runs.iter().zip(T::unload(best)).enumerate() {
            settle(self, &mut cells[run.cell], run, ranks, best, |number| keys[number][stream]);
        }
    }
}

/// Finds the index of a run's `best` key, if that can beat the cell. `key_of` gives each block's extreme.
#[inline(always)]
fn settle<T: Lane, P: Probe>(
    fold: &ArgExtreme<T>,
    cell: &mut Winner<T>,
    run: &Run<'_, T, P>,
    ranks: &Ranks,
    best: T,
    key_of: impl Fn(usize) -> T,
) {
    if best < cell.key() {
        return;
    }
    for &(number, top_rank) in &ranks.blocks {
        let block = ranks.lanes_of(number, run.items.len());
        let tops_the_run = !block.is_empty() && (key_of(number) == best || key_of(number).is_nan());
        if tops_the_run && Winner::new(best, ranks.index(run.index, top_rank)).beats(cell) {
            let rank = rescan(fold, &run.items[block.clone()], &ranks.of_lane[block.clone()], best);
            *cell = fold.merge(*cell, Winner::new(best, ranks.index(run.index, rank)));
            run.watch.moved(0, block.start).read(fold, Reading::Rescan, block.len(), || [*cell]);
        }
    }
}

/// The highest rank among the elements that have this key.
#[inline(always)]
fn rescan<T: Lane>(fold: &ArgExtreme<T>, block: &[T], ranks: &[i32], key: T) -> i32 {
    #[inline(always)]
    fn highest<T: Lane>(vectors: &[[T; LANES]], ranks: &[[i32; LANES]], hits: impl Fn(Vector<T>) -> Vector<T>) -> i32 {
        let hit_ranks = vectors.iter().zip(ranks).map(|(&x, &ranks)| T::indices(ranks) & cast(hits(T::load(x))));
        let [a, b, c, d]: [T; LANES] = cast(hit_ranks.fold(T::Indices::all(0), Indices::higher));
        a.to_index().max(b.to_index()).max(c.to_index().max(d.to_index()))
    }
    let ((vectors, tail), (vector_ranks, tail_ranks)) = (block.as_chunks(), ranks.as_chunks());
    let sought = key.xor(fold.extreme.flip);
    let rank = if key.is_nan() {
        highest(vectors, vector_ranks, T::nan_lanes)
    } else {
        highest(vectors, vector_ranks, |x| T::equal_lanes(x, sought.splat()))
    };
    let hits = tail.iter().zip(tail_ranks).take(LANES - 1).filter(|&(&x, _)| x == sought || x.is_nan());
    hits.fold(rank, |rank, (_, &own)| rank.max(own))
}

impl<T: Float> RunFold for UnblockedSum<T> {
    fn fold_one<P: Probe>(&self, cells: &mut [[T; LANES]], run: &Run<'_, T, P>, _: &Ranks) {
        let (cell, watch, run) = (&mut cells[run.cell], run.watch, run.items);
        let (vectors, tail) = run.as_chunks::<LANES>();
        let mut lanes = T::load(*cell);
        for (place, &x) in vectors.iter().enumerate() {
            lanes = self.absorb(lanes, T::load(x));
            watch
                .moved(0, place * LANES)
                .read(self, Reading::Along { accumulator: 0 }, LANES, || shown(self, lanes, place + 1));
        }
        *cell = fold_tail(self, T::unload(lanes), tail, watch.moved(0, vectors.len() * LANES));
    }
}
