//! Folds each column of a tile into one value. It goes over the whole width four rows at a time.

use std::marker::PhantomData;

use fearless_simd::prelude::*;

use super::folded::{Folded, room};
use super::formats::{Format, store_values};
use super::order::Order;
use super::words::{Keys, Word, streams};
use crate::cpu::lanes::Lane;
use crate::cpu::reader::Tile;
use crate::ops::End;
use crate::plan::vector::STREAMS;

pub struct Columns<'a, S, F: Format> {
    pub simd: S,
    pub tile: Tile<'a, F::Word>,
    pub lanes: usize,
    pub rows: usize,
    /// As in `LineReader::fold_columns`.
    pub spread: bool,
}

/// The states of all the columns, line by line.
trait States<S: Simd, W: Word> {
    /// Shows the lines from number `first` on some rows, whose own numbers are `places`.
    fn absorb<const N: usize>(&mut self, simd: S, first: usize, rows: [&[W::Line]; N], places: [usize; N]);
}

#[inline(always)]
fn loaded<S: Simd, W: Word, const N: usize>(simd: S, rows: [&[W::Line]; N], line: usize) -> [Keys<S, W>; N] {
    let mut lines = [W::all(simd, 0); N];
    for (loaded, row) in lines.iter_mut().zip(&rows) {
        *loaded = W::load(simd, &row[line]);
    }
    lines
}

struct Sums<'a, F: Format>(&'a mut [F::Lane], PhantomData<F>);

#[inline(always)]
fn halves<S: Simd, F: Format>(simd: S, sums: &[F::Lane]) -> [F::Terms<S>; 2] {
    let (low, high) = sums.split_at(F::Word::LINE / 2);
    [SimdBase::from_slice(simd, low), SimdBase::from_slice(simd, high)]
}

impl<S: Simd, F: Format> States<S, F::Word> for Sums<'_, F> {
    #[inline(always)]
    fn absorb<const N: usize>(&mut self, simd: S, first: usize, rows: [&[<F::Word as Word>::Line]; N], _: [usize; N]) {
        let sums = self.0[first * F::Word::LINE..][..rows[0].len() * F::Word::LINE].chunks_exact_mut(F::Word::LINE);
        for (line, sums) in (0..rows[0].len()).zip(sums) {
            let (before, terms) =
                (halves::<S, F>(simd, sums), F::terms::<S>(&loaded::<S, F::Word, N>(simd, rows, line)));
            let (low, high) = sums.split_at_mut(F::Word::LINE / 2);
            (before[0] + terms[0]).store_slice(low);
            (before[1] + terms[1]).store_slice(high);
        }
    }
}

/// The best keys so far and, if `INDEXED`, their rows.
struct Leaders<'a, S: Simd, F: Format, const INDEXED: bool> {
    order: Order<S, F, INDEXED>,
    keys: &'a mut [<F::Word as Word>::Line],
    places: &'a mut [<F::Word as Word>::Line],
}

impl<S: Simd, F: Format, const INDEXED: bool> States<S, F::Word> for Leaders<'_, S, F, INDEXED> {
    #[inline(always)]
    fn absorb<const N: usize>(
        &mut self,
        simd: S,
        first: usize,
        rows: [&[<F::Word as Word>::Line]; N],
        places: [usize; N],
    ) {
        let (count, mut row_places) = (rows[0].len(), [F::Word::all(simd, 0); N]);
        for (all, &place) in row_places.iter_mut().zip(&places) {
            *all = F::Word::all(simd, place as i64);
        }
        let (keys, places) = (&mut self.keys[first..][..count], &mut self.places[first..][..count]);
        for line in 0..count {
            let (mut best, mut place) = (F::Word::load(simd, &keys[line]), F::Word::load(simd, &places[line]));
            streams!(for row in N => {
                let key = self.order.keys(F::Word::load(simd, &rows[row][line]));
                // Only a larger key takes the lead, and places only rise.
                place = place.max(key.simd_gt(best).to_vector() & row_places[row]);
                best = best.max(key);
            });
            F::Word::store(best, &mut keys[line]);
            if INDEXED {
                F::Word::store(place, &mut places[line]);
            }
        }
    }
}

impl<S: Simd, F: Format> Columns<'_, S, F> {
    #[inline(always)]
    pub fn add(&self, folded: &mut Folded<F::Lane>) {
        let sums = room(&mut folded.values, self.lanes.next_multiple_of(F::Word::LINE));
        bytemuck::fill_zeroes(sums);
        self.down(&mut Sums::<F>(sums, PhantomData));
        if F::SCALE != F::Lane::ONE {
            for sums in sums.chunks_exact_mut(F::Word::LINE) {
                store_values::<S, F>(halves::<S, F>(self.simd, sums), sums);
            }
        }
        self.close_up(sums);
    }

    #[inline(always)]
    pub fn search<const INDEXED: bool>(&self, end: End, Folded { values, ages, keys, places }: &mut Folded<F::Lane>) {
        let (simd, lines, length) = (self.simd, self.lanes.div_ceil(F::Word::LINE), F::Word::LINE);
        let mut leaders = Leaders {
            order: Order::<S, F, INDEXED>::new(simd, end),
            keys: room(keys, lines),
            places: room(places, lines),
        };
        for (keys, places) in leaders.keys.iter_mut().zip(&mut *leaders.places) {
            F::Word::store(F::Word::all(simd, F::Word::LOWEST), keys);
            F::Word::store(F::Word::all(simd, 0), places);
        }
        self.down(&mut leaders);
        let (values, ages) = (room(values, lines * length), room(ages, lines * length));
        for (keys, values) in leaders.keys.iter().zip(values.chunks_exact_mut(length)) {
            leaders.order.store(F::Word::load(simd, keys), values);
        }
        self.close_up(values);
        if INDEXED {
            let last_row = F::Word::all(simd, self.rows as i64 - 1);
            for (places, ages) in leaders.places.iter().zip(ages.chunks_exact_mut(length)) {
                F::Word::store_ages(last_row - F::Word::load(simd, places), ages);
            }
            self.close_up(ages);
        }
    }

    /// Drops the results that the last line has in common with the one before.
    #[inline(always)]
    fn close_up<T: Copy>(&self, results: &mut [T]) {
        let rest = self.lanes % F::Word::LINE;
        if rest > 0 {
            results.copy_within(results.len() - rest.., self.lanes - rest);
        }
    }

    #[inline(always)]
    fn down(&self, states: &mut impl States<S, F::Word>) {
        let (quads, whole) = (self.rows / STREAMS, self.lanes / F::Word::LINE);
        let (advance, apart) = if self.spread { (1, quads) } else { (STREAMS, 1) };
        // The whole lines go through all the rows, and then the last line.
        let parts = [(0, 0, whole), (whole, self.lanes - F::Word::LINE, 1)];
        for &(first, left, count) in &parts[..if self.lanes.is_multiple_of(F::Word::LINE) { 1 } else { 2 }] {
            let lines = |row: usize| F::Word::lines(self.tile.lanes(row, left, count * F::Word::LINE), count);
            for quad in 0..quads {
                let [a, b, c, d] = [0, 1, 2, 3].map(|stream| quad * advance + stream * apart);
                states.absorb(self.simd, first, [lines(a), lines(b), lines(c), lines(d)], [a, b, c, d]);
            }
            for row in quads * STREAMS..self.rows {
                states.absorb(self.simd, first, [lines(row)], [row]);
            }
        }
    }
}
