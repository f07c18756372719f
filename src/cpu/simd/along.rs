//! The kernel for lanes that run along the elements of one output.

use bytemuck::Zeroable;

use super::ranks::{MOST_BLOCKS, Ranks};
use super::watch::Watch;
use crate::cpu::folds::{ArgExtreme, Fold, Join, Rows, UnblockedSum, Winner};
use crate::cpu::lanes::{Float, LANES, Lane, Vector};
use crate::walk::{Combining, Probe, Reading};

/// Independent accumulators, so that no addition waits for the one before it.
const ACCUMULATORS: usize = 4;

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
    fn fold_run<P: Probe>(&self, cell: &mut F::Cell, run: &[F::Item], _: i32, _: &Ranks, watch: Watch<'_, P>) {
        *cell = fold_block(self, *cell, run, watch);
    }
}

#[inline(always)]
fn fold_block<F: Join, P: Probe>(fold: &F, mut cell: F::Cell, block: &[F::Item], watch: Watch<'_, P>) -> F::Cell {
    let (vectors, tail) = block.as_chunks::<LANES>();
    let shown = |lanes, count| fold.spill(lanes, Rows { count, first: 0, step: 0 });
    if !vectors.is_empty() {
        let (rounds, rest) = vectors.as_chunks::<ACCUMULATORS>();
        let mut accumulators = [fold.start(block[0].splat()); ACCUMULATORS];
        for (round, vectors) in rounds.iter().enumerate() {
            for (accumulator, (lanes, &x)) in accumulators.iter_mut().zip(vectors).enumerate() {
                *lanes = fold.absorb(*lanes, F::Item::load(x), 0);
                let watch = watch.moved(0, (round * ACCUMULATORS + accumulator) * LANES);
                watch.read(fold, Reading::Along { accumulator }, LANES, || shown(*lanes, round + 1));
            }
        }
        let [a, b, c, d] = accumulators;
        let mut lanes = fold.join(fold.join(a, b), fold.join(c, d));
        for (place, &x) in (rounds.len() * ACCUMULATORS..).zip(rest) {
            lanes = fold.absorb(lanes, F::Item::load(x), 0);
            watch
                .moved(0, place * LANES)
                .read(fold, Reading::Along { accumulator: 0 }, LANES, || shown(lanes, place + 1));
        }
        cell = fold.merge(cell, fold.collapse(lanes, vectors.len()));
        watch.combine(fold, Combining::Lanes, || (shown(lanes, vectors.len()), [cell]));
    }
    fold_tail(fold, cell, tail, watch.moved(0, vectors.len() * LANES))
}

#[inline(always)]
fn fold_tail<F: Fold, P: Probe>(fold: &F, mut cell: F::Cell, tail: &[F::Item], watch: Watch<'_, P>) -> F::Cell {
    for (place, &x) in tail.iter().enumerate() {
        fold.see(&mut cell, x, 0);
        watch.moved(0, place).read(fold, Reading::Tail, 1, || [cell]);
    }
    cell
}

/// Finds each block's extreme with no thought of indices, then looks again only at a block that can win.
impl<T: Lane> RunFold for ArgExtreme<T> {
    #[inline(always)]
    fn fold_run<P: Probe>(&self, cell: &mut Winner<T>, run: &[T], index: i32, ranks: &Ranks, watch: Watch<'_, P>) {
        let extreme = &self.extreme;
        let mut keys = [T::LOWEST; MOST_BLOCKS];
        let mut best = T::LOWEST;
        let mut blocks = 0;
        for (key, block) in keys.iter_mut().zip(run.chunks(ranks.block)) {
            *key = fold_block(extreme, T::LOWEST, block, watch.moved(0, blocks * ranks.block));
            best = extreme.merge(best, *key);
            blocks += 1;
        }
        if best < cell.key {
            return;
        }
        for &(number, top_rank) in ranks.blocks.iter().filter(|(number, _)| *number < blocks) {
            let (key, start) = (keys[number], number * ranks.block);
            let tops_the_run = key == best || key.is_nan();
            if tops_the_run && (Winner { key, index: ranks.index(index, top_rank) }).beats(cell) {
                let block = start..run.len().min(start + ranks.block);
                let rank = rescan(self, &run[block.clone()], &ranks.of_lane[block.clone()], key);
                *cell = self.merge(*cell, Winner { key, index: ranks.index(index, rank) });
                watch.moved(0, start).read(self, Reading::Rescan, block.len(), || [*cell]);
            }
        }
    }
}

/// The highest rank among the elements that have this key.
#[inline(always)]
fn rescan<T: Lane>(fold: &ArgExtreme<T>, block: &[T], ranks: &[i32], key: T) -> i32 {
    #[inline(always)]
    fn highest<T: Lane>(vectors: &[[T; LANES]], ranks: &[[i32; LANES]], hits: impl Fn(Vector<T>) -> Vector<T>) -> i32 {
        let tags = vectors
            .iter()
            .zip(ranks)
            .fold(Zeroable::zeroed(), |tags, (&x, &ranks)| T::tag(tags, hits(T::load(x)), ranks));
        let [a, b, c, d] = T::read_tags(tags);
        a.max(b).max(c.max(d))
    }
    let ((vectors, tail), (vector_ranks, tail_ranks)) = (block.as_chunks(), ranks.as_chunks());
    let sought = key.xor(fold.extreme.flip);
    let rank = if key.is_nan() {
        highest(vectors, vector_ranks, T::nan_lanes)
    } else {
        highest(vectors, vector_ranks, |x| T::equal_lanes(x, sought.splat()))
    };
    tail.iter()
        .zip(tail_ranks)
        .fold(rank, |rank, (&x, &own)| if x == sought || x.is_nan() { rank.max(own) } else { rank })
}

impl<T: Float> RunFold for UnblockedSum<T> {
    fn fold_run<P: Probe>(&self, cell: &mut [T; LANES], run: &[T], _: i32, _: &Ranks, watch: Watch<'_, P>) {
        let (vectors, tail) = run.as_chunks::<LANES>();
        let mut lanes = T::load(*cell);
        for (place, &x) in vectors.iter().enumerate() {
            lanes = self.absorb(lanes, T::load(x), 0);
            let shown = || self.spill(lanes, Rows { count: place + 1, first: 0, step: 0 });
            watch.moved(0, place * LANES).read(self, Reading::Along { accumulator: 0 }, LANES, shown);
        }
        *cell = fold_tail(self, T::unload(lanes), tail, watch.moved(0, vectors.len() * LANES));
    }
}
