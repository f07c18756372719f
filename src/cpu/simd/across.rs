//! The kernel for lanes across outputs. It goes over the tile's whole width four rows at a time.

use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::lanes::{LANES, Lane, each_lane};
use crate::cpu::reader::{Reader, Tile};
use crate::cpu::window::Window;
use crate::plan::vector::STREAMS;
use crate::walk::{Probe, Reading};

/// Vectors side by side: a whole cache line of f32 from each row.
const ABREAST: usize = 4;
/// Lanes that take more than half of the vector registers end up on the stack.
const REGISTER_BYTES: usize = 128;

/// Whether narrow tiles are loaded by shuffles, which beat single loads only for 32-bit lanes.
pub const fn shuffles<F: Fold, P: Probe>() -> bool {
    !P::WATCHING && F::UNROLLED && size_of::<F::Item>() == 4
}

/// Whether special loops for narrow tiles are worth their code.
pub const fn unrolls<F: Fold, P: Probe>() -> bool {
    shuffles::<F, P>() && size_of::<F::Lanes>() <= 32
}

pub struct AcrossRows<'a, F: Fold> {
    pub fold: F,
    pub reader: &'a dyn Reader<F::Item>,
    /// The rows between spills.
    pub block: usize,
    /// The rows that are loaded at a time.
    pub rows_per_load: usize,
    /// From this many rows, a load takes one from each quarter of the block, and so continues four long streams.
    pub spread_from: u64,
    /// The lanes' states between the loads of a block.
    pub carried: &'a mut [F::Lanes],
    pub scratch: &'a mut [u64],
}

impl<F: Fold> AcrossRows<'_, F> {
    /// `fresh` says that the accumulators hold nothing yet, so that the first spill overwrites them.
    #[inline(never)]
    pub fn reduce<P: Probe>(
        &mut self,
        accumulators: &mut [F::Accumulator],
        window: &Window,
        rows: Rows,
        fresh: bool,
        watch: Watch<'_, P>,
    ) {
        let fold = self.fold;
        let (vectors, tail) = accumulators.as_chunks_mut::<LANES>();
        let carried = &mut self.carried[..vectors.len()];
        if fresh {
            tail.fill(fold.empty());
        }
        let mut start = 0;
        while start < rows.count {
            let block = Rows { count: self.block.min(rows.count - start), first: rows.index(start), ..rows };
            let mut first = 0;
            let quads = if block.count as u64 >= self.spread_from { block.count / STREAMS } else { 0 };
            while first < block.count {
                let (top, count, apart) = match first / STREAMS {
                    quad if quad < quads => (start + quad, STREAMS, quads),
                    _ => (start + first, self.rows_per_load.min(block.count - first), 1),
                };
                let part = Window { row_stride: window.row_stride * apart as i64, ..window.part(top, count) };
                let tile = self.reader.load(&part, self.scratch);
                let loaded =
                    LoadedRows { fold, tile, first, count, block, watch: watch.moved(top, 0).spread(apart, 1) };
                loaded.vectors(carried);
                if !tail.is_empty() {
                    loaded.tail(vectors.len() * LANES, tail);
                }
                first += count;
            }
            for (place, (accumulators, &lanes)) in vectors.iter_mut().zip(&*carried).enumerate() {
                watch.moved(0, place * LANES).spill(&fold, fold.spill(lanes, block), accumulators, fresh && start == 0);
            }
            start += block.count;
        }
    }
}

/// Some rows of one block.
struct LoadedRows<'a, F: Fold, P> {
    fold: F,
    tile: Tile<'a, F::Item>,
    first: usize,
    count: usize,
    block: Rows,
    watch: Watch<'a, P>,
}

impl<F: Fold, P: Probe> LoadedRows<'_, F, P> {
    /// A function of its own, so that the browser's compiler has every register for its loops.
    #[inline(never)]
    fn vectors(&self, carried: &mut [F::Lanes]) {
        if self.first == 0 {
            let samples = self.tile.lanes(0, 0, carried.len() * LANES).as_chunks().0;
            carried.iter_mut().zip(samples).for_each(|(lanes, &x)| *lanes = self.fold.start(F::Item::load(x)));
        }
        let (wide, rest) = carried.split_at_mut(carried.len() / ABREAST * ABREAST);
        // A walk reports each load, so it takes the same rows and vectors by the plain loop.
        let done = if P::WATCHING || !F::UNROLLED || wide.is_empty() { 0 } else { self.count / STREAMS * STREAMS };
        for top in (0..done).step_by(STREAMS) {
            match self.fold.as_constant() {
                Some(fold) => self.four_rows(fold, top, wide),
                None => self.four_rows(self.fold, top, wide),
            }
        }
        if done < self.count && !wide.is_empty() {
            self.down(done, 0, wide);
        }
        if !rest.is_empty() {
            self.down(0, wide.len(), rest);
        }
    }

    /// With the height known, the rows' bounds are checked once and a fold can share work between them.
    #[inline(always)]
    fn four_rows(&self, fold: F, top: usize, carried: &mut [F::Lanes]) {
        let carried = carried.as_chunks_mut::<ABREAST>().0;
        let rows = each_lane(|row| self.groups::<ABREAST>(top + row, 0, carried.len()));
        for (group, carried) in carried.iter_mut().enumerate() {
            for (place, lanes) in carried.iter_mut().enumerate() {
                *lanes = fold.absorb_rows(*lanes, each_lane(|row| F::Item::load(rows[row][group][place])));
            }
        }
    }

    /// Takes the rows from `top` on, for a few vectors at a time from number `left` on.
    #[inline(never)]
    fn down(&self, top: usize, left: usize, carried: &mut [F::Lanes]) {
        let done = self.down_abreast::<ABREAST>(top, left, carried);
        let done = done + self.down_abreast::<2>(top, left + done, &mut carried[done..]);
        self.down_abreast::<1>(top, left + done, &mut carried[done..]);
    }

    /// Says how many vectors it took.
    #[inline(always)]
    fn down_abreast<const N: usize>(&self, top: usize, left: usize, carried: &mut [F::Lanes]) -> usize {
        if N > 1 && N * self.fold.lane_bytes() > REGISTER_BYTES {
            return 0;
        }
        let (fold, groups) = (self.fold, carried.as_chunks_mut::<N>().0);
        for (carried, left) in groups.iter_mut().zip((left..).step_by(N)) {
            let (mut lanes, mut top) = (*carried, top);
            // Only a narrow tile comes here with rows to spare.
            while unrolls::<F, P>() && N < ABREAST && top + STREAMS <= self.count {
                let rows = each_lane(|row| &self.groups::<N>(top + row, left, 1)[0]);
                for (place, lanes) in lanes.iter_mut().enumerate() {
                    *lanes = fold.absorb_rows(*lanes, each_lane(|row| F::Item::load(rows[row][place])));
                }
                top += STREAMS;
            }
            for row in top..self.count {
                for (place, (lanes, &x)) in lanes.iter_mut().zip(&self.groups::<N>(row, left, 1)[0]).enumerate() {
                    *lanes = fold.absorb(*lanes, F::Item::load(x));
                    let so_far = || fold.spill(*lanes, Rows { count: self.first + row + 1, ..self.block });
                    self.watch.moved(row, (left + place) * LANES).read(&fold, Reading::Across, LANES, so_far);
                }
            }
            *carried = lanes;
        }
        groups.len() * N
    }

    /// `count` groups of `N` vectors of a row, from vector number `left`.
    #[inline(always)]
    fn groups<const N: usize>(&self, row: usize, left: usize, count: usize) -> &[[[F::Item; LANES]; N]] {
        &self.tile.lanes(row, left * LANES, count * N * LANES).as_chunks().0.as_chunks().0[..count]
    }

    #[inline(never)]
    fn tail(&self, first_lane: usize, accumulators: &mut [F::Accumulator]) {
        for row in 0..self.count {
            let (items, index) =
                (self.tile.lanes(row, first_lane, accumulators.len()), self.block.index(self.first + row));
            for (lane, (acc, &x)) in accumulators.iter_mut().zip(items).enumerate() {
                self.fold.see(acc, x, index);
                self.watch.moved(row, first_lane + lane).read(&self.fold, Reading::Tail, 1, || [*acc]);
                self.watch.moved(row, first_lane + lane).accumulated(&self.fold, *acc);
            }
        }
    }
}
