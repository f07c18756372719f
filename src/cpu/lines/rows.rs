//! Folds each row of a tile into one value.

use std::marker::PhantomData;

use fearless_simd::prelude::*;

use super::folded::{Folded, room};
use super::formats::Format;
use super::order::{Order, lowest_tie};
use super::words::{Keys, Word, streams};
use crate::cpu::lanes::Lane;
use crate::cpu::window::Window;
use crate::ops::End;
use crate::plan::vector::STREAMS;

pub struct Rows<'a, S, F: Format> {
    pub simd: S,
    pub elements: &'a [F::Word],
    pub window: &'a Window,
    /// As in `LineReader::fold_rows`.
    pub apart: Option<i64>,
}

/// How a row is folded.
trait RowFold<S: Simd, W: Word> {
    type Running: Copy;
    type Result;

    /// A row's last line overlaps the one before, unless the row is of whole lines.
    fn start_with_last(&self, line: Keys<S, W>) -> Self::Running;
    fn absorb(&self, running: Self::Running, line: Keys<S, W>) -> Self::Running;
    fn finish(&self, running: Self::Running) -> Self::Result;
}

struct Adding<S: Simd, F: Format> {
    /// Clears the lanes of the last line that the other lines take.
    mask: Keys<S, F::Word>,
    format: PhantomData<F>,
}

impl<S: Simd, F: Format> RowFold<S, F::Word> for Adding<S, F> {
    type Running = F::Terms<S>;
    type Result = F::Lane;

    #[inline(always)]
    fn start_with_last(&self, line: Keys<S, F::Word>) -> F::Terms<S> {
        F::pairs::<S>(line & self.mask)
    }

    #[inline(always)]
    fn absorb(&self, sums: F::Terms<S>, line: Keys<S, F::Word>) -> F::Terms<S> {
        sums + F::pairs::<S>(line)
    }

    #[inline(always)]
    fn finish(&self, sums: F::Terms<S>) -> F::Lane {
        sums.reduce_sum().times(F::SCALE)
    }
}

impl<S: Simd, F: Format> RowFold<S, F::Word> for Order<S, F, false> {
    type Running = Keys<S, F::Word>;
    type Result = F::Word;

    #[inline(always)]
    fn start_with_last(&self, line: Keys<S, F::Word>) -> Self::Running {
        self.keys(line)
    }

    #[inline(always)]
    fn absorb(&self, best: Self::Running, line: Keys<S, F::Word>) -> Self::Running {
        best.max(self.keys(line))
    }

    #[inline(always)]
    fn finish(&self, best: Self::Running) -> F::Word {
        best.reduce_max()
    }
}

impl<S: Simd, F: Format> Rows<'_, S, F> {
    #[inline(always)]
    pub fn add(&self, folded: &mut Folded<F::Lane>) {
        let (mut mask, fresh) = (F::Word::all(self.simd, 0), (self.window.lanes - 1) % F::Word::LINE + 1);
        bytemuck::cast_slice_mut(&mut mask.as_mut_slice()[F::Word::LINE - fresh..]).fill(u8::MAX);
        self.each(&Adding::<S, F> { mask, format: PhantomData }, room(&mut folded.values, self.count()));
    }

    #[inline(always)]
    pub fn search(&self, end: End, Folded { values, keys, .. }: &mut Folded<F::Lane>) {
        let (order, lines) = (Order::<S, F, false>::new(self.simd, end), self.count().div_ceil(F::Word::LINE));
        let (keys, values) = (room(keys, lines * F::Word::LINE), room(values, lines * F::Word::LINE));
        self.each(&order, &mut keys[..self.count()]);
        for (line, values) in F::Word::lines(keys, lines).iter().zip(values.chunks_exact_mut(F::Word::LINE)) {
            order.store(F::Word::load(self.simd, line), values);
        }
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.window.rows * if self.apart.is_some() { STREAMS } else { 1 }
    }

    #[inline(always)]
    fn each<R: RowFold<S, F::Word>>(&self, fold: &R, results: &mut [R::Result]) {
        match self.apart {
            Some(apart) => self.side_by_side::<R, STREAMS>(fold, apart, results),
            None => self.side_by_side::<R, 1>(fold, 0, results),
        }
    }

    #[inline(always)]
    fn side_by_side<R: RowFold<S, F::Word>, const N: usize>(&self, fold: &R, apart: i64, results: &mut [R::Result]) {
        let (simd, lanes) = (self.simd, self.window.lanes);
        let count = (lanes - 1) / F::Word::LINE;
        for (row, results) in results.as_chunks_mut::<N>().0.iter_mut().enumerate() {
            let (mut lines, mut running) = ([&[][..]; N], [fold.start_with_last(F::Word::all(simd, 0)); N]);
            streams!(for stream in N => {
                let row = &self.elements[(self.window.part(row, 1).at + stream as i64 * apart) as usize..][..lanes];
                lines[stream] = F::Word::lines(row, count);
                running[stream] = fold.start_with_last(F::Word::last_line(simd, row));
            });
            #[expect(clippy::needless_range_loop, reason = "it indexes each of the streams")]
            for line in 0..count {
                streams!(for stream in N => {
                    running[stream] = fold.absorb(running[stream], F::Word::load(simd, &lines[stream][line]));
                });
            }
            streams!(for stream in N => {
                results[stream] = fold.finish(running[stream]);
            });
        }
    }
}

/// The highest rank of the elements that tie with `key`, which is the row's largest.
#[inline(always)]
pub fn rescan<S: Simd, F: Format>(
    simd: S,
    (end, key): (End, F::Word),
    row: &[F::Word],
    ranks: &[i32],
    is_in_order: bool,
) -> i32 {
    let (order, lowest) = (Order::<S, F, false>::new(simd, end), F::Word::all(simd, lowest_tie::<F>(key.into())));
    let (mut best, mut next) = (0, 0);
    while next < row.len() {
        let first = next.min(row.len() - F::Word::LINE);
        let hits = order.keys(SimdBase::from_slice(simd, &row[first..][..F::Word::LINE])).simd_ge(lowest);
        next += F::Word::LINE;
        if !hits.any_true() {
            continue;
        }
        let mut lanes = hits.to_bitmask();
        while lanes != 0 {
            best = best.max(ranks[first + lanes.trailing_zeros() as usize]);
            if is_in_order {
                return best;
            }
            lanes &= lanes - 1;
        }
    }
    best
}
