//! The kernel for a narrow reduced axis with no gaps, such as the channels of pixels. It loads each of four
//! outputs' elements as a vector and transposes them in registers, so that the lanes run across the outputs.

use bytemuck::Pod;

use super::across::{shuffles, unrolls};
use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::lanes::{LANES, Lane, each_lane};
use crate::cpu::shuffles::{of_pairs, of_triples, transposed};
use crate::plan::vector::Interleaved;
use crate::walk::{Probe, Reading};

const ANY_WIDTH: usize = 0;

/// A tile whose outputs' elements lie one after another.
pub struct Packed<'a, F: Fold, P> {
    pub fold: F,
    pub items: &'a [F::Item],
    pub rows: Rows,
    /// Whether the accumulators hold nothing yet.
    pub fresh: bool,
    pub watch: Watch<'a, P>,
}

impl<F: Fold, P: Probe> Packed<'_, F, P> {
    #[inline(never)]
    pub fn reduce(self, accumulators: &mut [F::Accumulator], kernel: &Interleaved) {
        let whole_vectors = accumulators.len() / LANES * LANES;
        let (vectors, tail) = accumulators.split_at_mut(whole_vectors);
        // An odd distance keeps the quarters from competing for the same places in the cache.
        let quarter = if self.items.len() as u64 >= kernel.spread_from { vectors.len() / LANES } else { 0 };
        // A known width unrolls the loop and drops its bounds checks. Only the narrowest are worth the code.
        let unrolls = unrolls::<F, P>();
        match self.rows.count {
            2 if unrolls => self.vectors::<2>(0, vectors),
            3 if unrolls => self.vectors::<3>(0, vectors),
            4 if unrolls => self.vectors::<4>(0, vectors),
            5 if unrolls => self.vectors::<5>(0, vectors),
            6 if unrolls => self.vectors::<6>(0, vectors),
            7 if unrolls => self.vectors::<7>(0, vectors),
            8 if unrolls => self.vectors::<8>(0, vectors),
            _ => self.vectors::<ANY_WIDTH>(quarter.saturating_sub(1 - quarter % 2), vectors),
        }
        self.tail(whole_vectors, tail);
    }

    #[inline(always)]
    fn vectors<const WIDTH: usize>(&self, quarter: usize, accumulators: &mut [F::Accumulator]) {
        let width = if WIDTH == ANY_WIDTH { self.rows.count } else { WIDTH };
        let (fold, rows) = (self.fold, Rows { count: width, ..self.rows });
        for turn in 0..accumulators.len() / LANES {
            let (first, apart) = if turn < quarter { (turn, quarter) } else { (turn * LANES, 1) };
            let (accumulators, pitch) = (&mut accumulators[first..][..(LANES - 1) * apart + 1], apart * width);
            let span = &self.items[first * width..][..(LANES - 1) * pitch + width];
            let watch = self.watch.moved(0, first).spread(1, apart);
            let column = |row: usize| F::Item::load(each_lane(|lane| span[lane * pitch + row]));
            // Every way fills the lanes with the same elements.
            let lanes = match WIDTH {
                2 => {
                    let [a, b] = of_pairs(span);
                    fold.absorb(fold.start_with(F::Item::load(a)), F::Item::load(b))
                }
                3 => {
                    let [a, b, c] = of_triples(span);
                    fold.absorb_rows(fold.start_with(F::Item::load(a)), [F::Item::load(b), F::Item::load(c)])
                }
                _ if shuffles::<F, P>() => absorb_transposed(&fold, span, width, pitch),
                _ => (0..width).fold(fold.start(column(0)), |lanes, row| {
                    let lanes = fold.absorb(lanes, column(row));
                    let so_far = || fold.spill(lanes, Rows { count: row + 1, ..rows });
                    watch.moved(row, 0).read(&fold, Reading::Across, LANES, so_far);
                    lanes
                }),
            };
            let spilled = fold.spill(lanes, rows);
            let mut four = if self.fresh { spilled } else { each_lane(|lane| accumulators[lane * apart]) };
            watch.spill(&fold, spilled, &mut four, self.fresh);
            (0..LANES).for_each(|lane| accumulators[lane * apart] = four[lane]);
        }
    }

    #[inline(always)]
    fn tail(&self, first_lane: usize, accumulators: &mut [F::Accumulator]) {
        for (lane, acc) in (first_lane..).zip(accumulators) {
            if self.fresh {
                *acc = self.fold.empty();
            }
            for (row, &x) in self.items[lane * self.rows.count..][..self.rows.count].iter().enumerate() {
                self.fold.see(acc, x, self.rows.index(row));
                self.watch.moved(row, lane).read(&self.fold, Reading::Tail, 1, || [*acc]);
                self.watch.moved(row, lane).accumulated(&self.fold, *acc);
            }
        }
    }
}

#[inline(always)]
fn absorb_transposed<F: Fold>(fold: &F, span: &[F::Item], width: usize, pitch: usize) -> F::Lanes {
    let runs = each_lane(|lane| &span[lane * pitch..][..width]);
    let load = |rows: [[F::Item; LANES]; LANES]| each_lane(|step| F::Item::load(rows[step]));
    let (mut lanes, left) = (fold.start(F::Item::load(each_lane(|lane| runs[lane][0]))), width % LANES);
    let [a, b, c, d] = each_lane(|lane| runs[lane].as_chunks::<LANES>().0);
    for (((&a, &b), &c), &d) in a.iter().zip(b).zip(c).zip(d) {
        lanes = fold.absorb_rows(lanes, load(transposed([a, b, c, d])));
    }
    if left > 0 {
        for &x in four_rows(span, width, pitch, width - left)[..LANES - 1].iter().take(left) {
            lanes = fold.absorb(lanes, F::Item::load(x));
        }
    }
    lanes
}

/// Rows `first` to `first + 3` of four outputs that start `pitch` apart. Rows past the width hold anything.
#[inline(always)]
fn four_rows<T: Pod>(span: &[T], width: usize, pitch: usize, first: usize) -> [[T; LANES]; LANES] {
    transposed(each_lane(|lane| {
        // The last output's load would reach past the span, so it starts early and is shifted down.
        let early = if lane + 1 == LANES { (first + LANES).saturating_sub(width) } else { 0 };
        let loaded = &span[lane * pitch + first - early..][..LANES];
        let shifted = |by: usize| each_lane(|step| loaded[(step + by).min(LANES - 1)]);
        match early {
            0 => shifted(0),
            1 => shifted(1),
            2 => shifted(2),
            _ => shifted(3),
        }
    }))
}
