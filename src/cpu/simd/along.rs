//! The kernel for lanes that run along the elements of one output.

use bytemuck::cast;

use super::ranks::{MOST_BLOCKS, Ranks};
use super::watch::Watch;
use crate::cpu::folds::{ArgExtreme, Fold, Join, Rows, UnblockedSum, Winner, each_lane};
use crate::cpu::lanes::{Float, Indices, LANES, Lane, Vector};
use crate::cpu::reader::{Reader, Window};
use crate::walk::{Combining, Probe, Reading};

/// Independent accumulators, so that no addition waits for the one before it.
const ACCUMULATORS: usize = 4;
/// From this many elements each accumulator gets a stream of its own, and memory fetches four pages at once.
const STREAMED: usize = 1024;

pub struct Along<'a, F: Fold> {
    pub fold: F,
    pub reader: &'a dyn Reader<F::Item>,
    pub ranks: &'a Ranks,
    /// The rows that are loaded at a time.
    pub sweep: usize,
    /// The distance between two rows' cells; zero if the rows are reduced too.
    pub cell_step: usize,
    pub scratch: &'a mut [u64],
}

impl<F: RunFold> Along<'_, F> {
    #[inline(never)]
    pub fn reduce<P: Probe>(&mut self, cells: &mut [F::Cell], window: &Window, rows: Rows, watch: Watch<'_, P>) {
        let Self { fold, ranks, cell_step, .. } = *self;
        let mut first = 0;
        while first < rows.count {
            let count = self.sweep.min(rows.count - first);
            let tile = self.reader.load(&window.part(first, count), self.scratch);
            for row in first..first + count {
                let run = tile.lanes(row - first, 0, window.lanes);
                fold.fold_run(&mut cells[row * cell_step], run, rows.index(row as i32), ranks, watch.moved(row, 0));
            }
            first += count;
        }
    }
}

pub trait RunFold: Fold {
    /// Folds one row of a tile into `cell`. Its first element has this `index`, and `ranks` knows the others'.
    fn fold_run<P: Probe>(
        &self,
        cell: &mut Self::Cell,
        run: &[Self::Item],
        index: i32,
        ranks: &Ranks,
        watch: Watch<'_, P>,
    );
}

impl<F: Join> RunFold for F {
    #[inline(always)]
    fn fold_run<P: Probe>(&self, cell: &mut F::Cell, mut run: &[F::Item], _: i32, _: &Ranks, mut watch: Watch<'_, P>) {
        if run.len() >= STREAMED {
            let length = run.len() / (ACCUMULATORS * LANES) * LANES;
            let [a, b, c, d] = fold_streams(self, run, length, length, watch);
            let lanes = self.join(self.join(a, b), self.join(c, d));
            *cell = collapse(self, *cell, lanes, length, watch);
            (run, watch) = (&run[ACCUMULATORS * length..], watch.moved(0, ACCUMULATORS * length));
        }
        *cell = fold_block(self, *cell, run, watch);
    }
}

fn shown<F: Fold>(fold: &F, lanes: F::Lanes, count: usize) -> [F::Cell; LANES] {
    fold.spill(lanes, Rows { count, first: 0, step: 0 })
}

/// Each accumulator folds `length` elements, a whole number of vectors, starting `apart` from the one before.
#[inline(always)]
fn fold_streams<F: Join, P: Probe>(
    fold: &F,
    run: &[F::Item],
    length: usize,
    apart: usize,
    watch: Watch<'_, P>,
) -> [F::Lanes; ACCUMULATORS] {
    let [a, b, c, d] = each_lane(|stream| run[stream * apart..][..length].as_chunks::<LANES>().0);
    let mut accumulators = [fold.start(run[0].splat()); ACCUMULATORS];
    for (round, (((a, b), c), d)) in a.iter().zip(b).zip(c).zip(d).enumerate() {
        for (accumulator, (lanes, &x)) in accumulators.iter_mut().zip([a, b, c, d]).enumerate() {
            *lanes = fold.absorb(*lanes, F::Item::load(x));
            let watch = watch.moved(0, accumulator * apart + round * LANES);
            watch.read(fold, Reading::Along { accumulator }, LANES, || shown(fold, *lanes, round + 1));
        }
    }
    accumulators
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
    #[inline(always)]
    fn fold_run<P: Probe>(&self, cell: &mut Winner<T>, run: &[T], index: i32, ranks: &Ranks, watch: Watch<'_, P>) {
        if ranks.blocks.len() > 1 {
            return fold_blocks(self, cell, run, index, ranks, watch);
        }
        let key = fold_block(&self.extreme, T::LOWEST, run, watch);
        if Winner::new(key, ranks.index(index, ranks.blocks[0].1)).beats(cell) {
            let rank = rescan(self, run, &ranks.of_lane[..run.len()], key);
            *cell = self.merge(*cell, Winner::new(key, ranks.index(index, rank)));
            watch.read(self, Reading::Rescan, run.len(), || [*cell]);
        }
    }
}

#[inline(never)]
fn fold_blocks<T: Lane, P: Probe>(
    fold: &ArgExtreme<T>,
    cell: &mut Winner<T>,
    run: &[T],
    index: i32,
    ranks: &Ranks,
    watch: Watch<'_, P>,
) {
    let (extreme, size) = (fold.extreme, ranks.block);
    let block = |number: usize| number * size..run.len().min((number + 1) * size);
    let mut keys = [T::LOWEST; MOST_BLOCKS];
    let keys = &mut keys[..run.len().div_ceil(size)];
    let per_stream = if run.len() >= STREAMED { run.len() / size / ACCUMULATORS } else { 0 };
    for first in 0..per_stream {
        let watch = watch.moved(0, first * size);
        let [a, b, c, d] = fold_streams(&extreme, &run[first * size..], size, per_stream * size, watch);
        let key = |lanes| collapse(&extreme, T::LOWEST, lanes, size / LANES, watch);
        let at = |stream: usize| first + stream * per_stream;
        (keys[at(0)], keys[at(1)], keys[at(2)], keys[at(3)]) = (key(a), key(b), key(c), key(d));
    }
    for (number, key) in keys.iter_mut().enumerate().skip(per_stream * ACCUMULATORS) {
        *key = fold_block(&extreme, T::LOWEST, &run[block(number)], watch.moved(0, number * size));
    }
    let may_win = |&key: &T| key >= cell.key() || key.is_nan();
    let Some(best) = keys.iter().copied().filter(may_win).reduce(|a, b| extreme.merge(a, b)) else { return };
    for &(number, top_rank) in &ranks.blocks {
        let tops_the_run = keys.get(number).is_some_and(|&key| key == best || key.is_nan());
        if tops_the_run && Winner::new(best, ranks.index(index, top_rank)).beats(cell) {
            let rank = rescan(fold, &run[block(number)], &ranks.of_lane[block(number)], best);
            *cell = fold.merge(*cell, Winner::new(best, ranks.index(index, rank)));
            watch.moved(0, number * size).read(fold, Reading::Rescan, block(number).len(), || [*cell]);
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
    fn fold_run<P: Probe>(&self, cell: &mut [T; LANES], run: &[T], _: i32, _: &Ranks, watch: Watch<'_, P>) {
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
