//! The kernel for lanes that run along the elements of one output.

use std::ops::Range;

use bytemuck::cast;

use super::tables::Ranks;
use super::watch::Watch;
use crate::cpu::folds::{ArgExtreme, Extreme, Fold, Join, Rows, UnblockedSum, Winner};
use crate::cpu::lanes::{Float, Indices, LANES, Lane, Vector, each_lane};
use crate::cpu::reader::Reader;
use crate::cpu::window::Window;
use crate::plan::vector::{MOST_BLOCKS, STREAMS};
use crate::walk::{Combining, Probe, Reading};

pub struct AlongRuns<'a, F: Fold> {
    pub fold: F,
    pub reader: &'a dyn Reader<F::Item>,
    pub ranks: &'a Ranks,
    /// From this many rows, the four that are read together lie far apart.
    pub spread_from: u64,
    /// The distance between two rows' accumulators; zero if the rows are reduced too.
    pub accumulator_step: usize,
    pub scratch: &'a mut [u64],
}

/// One row of a tile. Its first element has this `index`, and `Ranks` knows the others'.
pub struct Run<'a, T, P> {
    items: &'a [T],
    /// Which accumulator is its output's.
    output: usize,
    index: i64,
    watch: Watch<'a, P>,
}

impl<F: RunFold> AlongRuns<'_, F> {
    /// Reads four rows at a time, because memory serves four long streams faster than one.
    #[inline(never)]
    pub fn reduce<P: Probe>(&mut self, accs: &mut [F::Accumulator], window: &Window, rows: Rows, watch: Watch<'_, P>) {
        let Self { fold, ranks, accumulator_step, .. } = *self;
        let (quads, lanes) = (rows.count / STREAMS, window.lanes);
        let (advance, apart) = if rows.count as u64 >= self.spread_from { (1, quads) } else { (STREAMS, 1) };
        let run = |row: usize| Run {
            items: &[],
            output: row * accumulator_step,
            index: rows.index(row),
            watch: watch.moved(row, 0),
        };
        for first in (0..quads).map(|quad| quad * advance) {
            let four = Window { row_stride: window.row_stride * apart as i64, ..window.part(first, STREAMS) };
            let tile = self.reader.load(&four, self.scratch);
            let runs = each_lane(|stream| Run { items: tile.lanes(stream, 0, lanes), ..run(first + stream * apart) });
            fold.fold_four(accs, &runs, ranks);
        }
        let done = quads * STREAMS;
        if done < rows.count {
            let tile = self.reader.load(&window.part(done, rows.count - done), self.scratch);
            for row in done..rows.count {
                fold.fold_one(accs, &Run { items: tile.lanes(row - done, 0, lanes), ..run(row) }, ranks);
            }
        }
    }
}

pub trait RunFold: Fold {
    fn fold_one<P: Probe>(&self, accs: &mut [Self::Accumulator], run: &Run<'_, Self::Item, P>, ranks: &Ranks);

    /// The runs are of one length.
    fn fold_four<P: Probe>(
        &self,
        accs: &mut [Self::Accumulator],
        runs: &[Run<'_, Self::Item, P>; STREAMS],
        ranks: &Ranks,
    ) {
        runs.iter().for_each(|run| self.fold_one(accs, run, ranks));
    }

    /// Takes the `value` that a run was folded into. The run starts at `index`, and `rescan` finds the value's rank.
    #[inline(always)]
    fn see_run(
        &self,
        acc: &mut Self::Accumulator,
        value: Self::Item,
        index: i64,
        _: &Ranks,
        _rescan: impl Fn() -> i32,
    ) {
        self.see(acc, value, index);
    }
}

impl<F: Join> RunFold for F {
    #[inline(never)]
    fn fold_one<P: Probe>(&self, accs: &mut [F::Accumulator], run: &Run<'_, F::Item, P>, ranks: &Ranks) {
        let length = STREAMS * LANES * ranks.block;
        for (number, block) in run.items.chunks(length).enumerate() {
            keep(self, accs, run, fold_block(self, block, run.watch.moved(0, number * length)));
        }
    }

    #[inline(always)]
    fn fold_four<P: Probe>(&self, accs: &mut [F::Accumulator], runs: &[Run<'_, F::Item, P>; STREAMS], ranks: &Ranks) {
        let (length, mut start) = (runs[0].items.len(), 0);
        while start < length {
            let block = start..length.min(start + LANES * ranks.block);
            let [a, b, c, d] = fold_streams(self, runs, block.clone());
            keep(self, accs, &runs[0], a);
            keep(self, accs, &runs[1], b);
            keep(self, accs, &runs[2], c);
            keep(self, accs, &runs[3], d);
            start = block.end;
        }
    }
}

/// Merges the fold of one block into its output's accumulator.
#[inline(always)]
fn keep<F: Fold, P: Probe>(fold: &F, accs: &mut [F::Accumulator], run: &Run<'_, F::Item, P>, block: F::Accumulator) {
    accs[run.output] = fold.merge(accs[run.output], block);
    run.watch.accumulated(fold, accs[run.output]);
}

fn shown<F: Fold>(fold: &F, lanes: F::Lanes, count: usize) -> [F::Accumulator; LANES] {
    fold.spill(lanes, Rows { count, first: 0, step: 0 })
}

/// Folds the same block of four runs, each in an accumulator of its own.
#[inline(always)]
fn fold_streams<F: Join, P: Probe>(
    fold: &F,
    runs: &[Run<'_, F::Item, P>; STREAMS],
    block: Range<usize>,
) -> [F::Accumulator; STREAMS] {
    let [a, b, c, d] = each_lane(|stream| runs[stream].items[block.clone()].as_chunks::<LANES>().0);
    let watch = |stream: usize, vectors: usize| runs[stream].watch.moved(0, block.start + vectors * LANES);
    let mut accumulators = each_lane(|stream| fold.start(runs[stream].items[block.start].splat()));
    for (round, (((a, b), c), d)) in a.iter().zip(b).zip(c).zip(d).enumerate() {
        // Zipped by value, the array would keep this loop rolled and the accumulators in memory.
        for (accumulator, (lanes, x)) in accumulators.iter_mut().zip(&[a, b, c, d]).enumerate() {
            *lanes = fold.absorb(*lanes, F::Item::load(**x));
            watch(accumulator, round)
                .read(fold, Reading::Along { accumulator }, LANES, || shown(fold, *lanes, round + 1));
        }
    }
    let mut accs = [fold.empty(); STREAMS];
    if !a.is_empty() {
        let folded = |stream: usize, lanes| collapse(fold, lanes, a.len(), watch(stream, 0));
        accs = [
            folded(0, accumulators[0]),
            folded(1, accumulators[1]),
            folded(2, accumulators[2]),
            folded(3, accumulators[3]),
        ];
    }
    let tail = block.start + a.len() * LANES..block.end;
    if !tail.is_empty() {
        for (stream, acc) in accs.iter_mut().enumerate() {
            *acc = fold_tail(fold, *acc, &runs[stream].items[tail.clone()], watch(stream, a.len()));
        }
    }
    accs
}

#[inline(always)]
fn collapse<F: Join, P: Probe>(fold: &F, lanes: F::Lanes, vectors: usize, watch: Watch<'_, P>) -> F::Accumulator {
    let acc = fold.collapse(lanes, vectors);
    watch.combine(fold, Combining::Lanes, || (shown(fold, lanes, vectors), [acc]));
    acc
}

/// The accumulators take neighbouring vectors in turn.
#[inline(always)]
fn fold_block<F: Join, P: Probe>(fold: &F, block: &[F::Item], watch: Watch<'_, P>) -> F::Accumulator {
    let mut acc = fold.empty();
    let (vectors, tail) = block.as_chunks::<LANES>();
    if !vectors.is_empty() {
        let (rounds, rest) = vectors.as_chunks::<STREAMS>();
        let mut accumulators = [fold.start(block[0].splat()); STREAMS];
        for (round, vectors) in rounds.iter().enumerate() {
            for (accumulator, (lanes, &x)) in accumulators.iter_mut().zip(vectors).enumerate() {
                *lanes = fold.absorb(*lanes, F::Item::load(x));
                let watch = watch.moved(0, (round * STREAMS + accumulator) * LANES);
                watch.read(fold, Reading::Along { accumulator }, LANES, || shown(fold, *lanes, round + 1));
            }
        }
        let [a, b, c, d] = accumulators;
        let mut lanes = fold.join(fold.join(a, b), fold.join(c, d));
        for (place, &x) in (rounds.len() * STREAMS..).zip(rest.iter().take(STREAMS - 1)) {
            lanes = fold.absorb(lanes, F::Item::load(x));
            watch
                .moved(0, place * LANES)
                .read(fold, Reading::Along { accumulator: 0 }, LANES, || shown(fold, lanes, place + 1));
        }
        acc = collapse(fold, lanes, vectors.len(), watch);
    }
    fold_tail(fold, acc, tail, watch.moved(0, vectors.len() * LANES))
}

#[inline(always)]
fn fold_tail<F: Fold, P: Probe>(
    fold: &F,
    mut acc: F::Accumulator,
    tail: &[F::Item],
    watch: Watch<'_, P>,
) -> F::Accumulator {
    for (place, &x) in tail.iter().enumerate().take(LANES - 1) {
        fold.see(&mut acc, x, 0);
        watch.moved(0, place).read(fold, Reading::Tail, 1, || [acc]);
    }
    acc
}

/// Finds each block's extreme with no thought of indices, then looks again only at a block that can win.
impl<T: Lane, W: Winner<T>> RunFold for ArgExtreme<T, W> {
    #[inline(never)]
    fn fold_one<P: Probe>(&self, accs: &mut [W], run: &Run<'_, T, P>, ranks: &Ranks) {
        let mut keys = [T::LOWEST; MOST_BLOCKS];
        for (number, (key, block)) in keys.iter_mut().zip(run.items.chunks(ranks.block)).enumerate() {
            *key = fold_block(&self.extreme, block, run.watch.moved(0, number * ranks.block));
        }
        let best = keys.into_iter().fold(T::LOWEST, |best, key| self.extreme.merge(best, key));
        settle(self, &mut accs[run.output], run, ranks, best, |number| keys[number]);
    }

    #[inline(always)]
    fn fold_four<P: Probe>(&self, accs: &mut [W], runs: &[Run<'_, T, P>; STREAMS], ranks: &Ranks) {
        let length = runs[0].items.len();
        let (mut keys, mut best) = ([[T::LOWEST; STREAMS]; MOST_BLOCKS], T::LOWEST.splat());
        for (number, keys) in keys.iter_mut().enumerate().take_while(|(number, _)| number * ranks.block < length) {
            *keys = fold_streams(&self.extreme, runs, ranks.lanes_of(number, length));
            best = T::larger(best, T::load(*keys));
        }
        for (stream, (run, best)) in runs.iter().zip(T::unload(best)).enumerate() {
            settle(self, &mut accs[run.output], run, ranks, best, |number| keys[number][stream]);
        }
    }

    #[inline(always)]
    fn see_run(&self, acc: &mut W, value: T, index: i64, ranks: &Ranks, rescan: impl Fn() -> i32) {
        let winner = |rank| W::new(value.xor(self.extreme.flip), ranks.index(index, rank));
        if winner(ranks.blocks[0].1).beats(acc) {
            *acc = self.merge(*acc, winner(rescan()));
        }
    }
}

/// Finds the index of a run's `best` key, if that can beat the winner so far. `key_of` gives each block's extreme.
#[inline(always)]
fn settle<T: Lane, W: Winner<T>, P: Probe>(
    fold: &ArgExtreme<T, W>,
    acc: &mut W,
    run: &Run<'_, T, P>,
    ranks: &Ranks,
    best: T,
    key_of: impl Fn(usize) -> T,
) {
    if best < acc.key() {
        return;
    }
    for &(number, top_rank) in &ranks.blocks {
        let block = ranks.lanes_of(number, run.items.len());
        let tops_the_run = !block.is_empty() && (key_of(number) == best || key_of(number).is_nan());
        if tops_the_run && W::new(best, ranks.index(run.index, top_rank)).beats(acc) {
            let rank = rescan(fold.extreme, &run.items[block.clone()], &ranks.of_lane[block.clone()], best);
            *acc = fold.merge(*acc, W::new(best, ranks.index(run.index, rank)));
            run.watch.moved(0, block.start).read(fold, Reading::Rescan, block.len(), || [*acc]);
        }
    }
}

/// The highest rank among the elements that have this key.
#[inline(always)]
fn rescan<T: Lane>(extreme: Extreme<T>, block: &[T], ranks: &[i32], key: T) -> i32 {
    #[inline(always)]
    fn highest<T: Lane>(vectors: &[[T; LANES]], ranks: &[[i32; LANES]], hits: impl Fn(Vector<T>) -> Vector<T>) -> i32 {
        let hit_ranks = vectors.iter().zip(ranks).map(|(&x, &ranks)| T::indices(ranks) & cast(hits(T::load(x))));
        let [a, b, c, d]: [T; LANES] = cast(hit_ranks.fold(T::Indices::all(0), Indices::higher));
        a.to_index().max(b.to_index()).max(c.to_index().max(d.to_index()))
    }
    let ((vectors, tail), (vector_ranks, tail_ranks)) = (block.as_chunks(), ranks.as_chunks());
    let sought = key.xor(extreme.flip);
    let rank = if key.is_nan() {
        highest(vectors, vector_ranks, T::nan_lanes)
    } else {
        highest(vectors, vector_ranks, |x| T::equal_lanes(x, sought.splat()))
    };
    let hits = tail.iter().zip(tail_ranks).take(LANES - 1).filter(|&(&x, _)| x == sought || x.is_nan());
    hits.fold(rank, |rank, (_, &own)| rank.max(own))
}

impl<T: Float> RunFold for UnblockedSum<T> {
    fn fold_one<P: Probe>(&self, accs: &mut [[T; LANES]], run: &Run<'_, T, P>, _: &Ranks) {
        let (acc, watch, run) = (&mut accs[run.output], run.watch, run.items);
        let (vectors, tail) = run.as_chunks::<LANES>();
        let mut lanes = T::load(*acc);
        for (place, &x) in vectors.iter().enumerate() {
            lanes = self.absorb(lanes, T::load(x));
            watch
                .moved(0, place * LANES)
                .read(self, Reading::Along { accumulator: 0 }, LANES, || shown(self, lanes, place + 1));
        }
        *acc = fold_tail(self, T::unload(lanes), tail, watch.moved(0, vectors.len() * LANES));
        watch.accumulated(self, *acc);
    }
}
