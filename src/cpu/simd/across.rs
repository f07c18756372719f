//! The kernel for lanes that are different outputs: sweep the tile's width a few rows at a time.

use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::lanes::{LANES, Lane};
use crate::cpu::reader::{Reader, Tile, Window};
use crate::walk::{Probe, Reading};

/// Vectors side by side: independent work for the processor, and a whole cache line of f32 from each row.
const ABREAST: usize = 4;
/// Lanes that take more than half of the vector registers end up on the stack.
const REGISTER_BYTES: usize = 128;

pub struct Across<'a, F: Fold> {
    pub fold: F,
    pub reader: &'a dyn Reader<F::Item>,
    /// The rows between spills.
    pub block: usize,
    /// The rows in one sweep.
    pub sweep: usize,
    /// The lanes' states between the sweeps of a block.
    pub carried: &'a mut [F::Lanes],
    pub scratch: &'a mut [u64],
}

impl<F: Fold> Across<'_, F> {
    /// `fresh` says that the cells hold nothing yet, so that the first spill overwrites them.
    pub fn reduce<P: Probe>(
        &mut self,
        cells: &mut [F::Cell],
        window: &Window,
        rows: Rows,
        fresh: bool,
        watch: Watch<'_, P>,
    ) {
        let fold = self.fold;
        let (vectors, tail) = cells.as_chunks_mut::<LANES>();
        let carried = &mut self.carried[..vectors.len()];
        if fresh {
            tail.fill(fold.empty());
        }
        let mut start = 0;
        while start < rows.count {
            let block = Rows { count: self.block.min(rows.count - start), first: rows.index(start as i32), ..rows };
            let mut first = 0;
            while first < block.count {
                let count = self.sweep.min(block.count - first);
                let tile = self.reader.load(&window.part(start + first, count), self.scratch);
                let sweep = Sweep { fold, tile, first, count, block, watch: watch.moved(start + first, 0) };
                let done = sweep.vectors::<ABREAST>(0, carried);
                let done = sweep.vectors::<2>(done, carried);
                sweep.vectors::<1>(done, carried);
                if !tail.is_empty() {
                    sweep.tail(vectors.len() * LANES, tail);
                }
                first += count;
            }
            for (place, (cells, &lanes)) in vectors.iter_mut().zip(&*carried).enumerate() {
                watch.moved(0, place * LANES).spill(&fold, fold.spill(lanes, block), cells, fresh && start == 0);
            }
            start += block.count;
        }
    }
}

/// Some rows of one block.
struct Sweep<'a, F: Fold, P> {
    fold: F,
    tile: Tile<'a, F::Item>,
    first: usize,
    count: usize,
    block: Rows,
    watch: Watch<'a, P>,
}

impl<F: Fold, P: Probe> Sweep<'_, F, P> {
    /// Takes vectors `N` at a time, from number `at` for as long as they last, and says where it stopped.
    #[inline(always)]
    fn vectors<const N: usize>(&self, mut at: usize, carried: &mut [F::Lanes]) -> usize {
        if N > 1 && N * size_of::<F::Lanes>() > REGISTER_BYTES {
            return at;
        }
        let fold = self.fold;
        for carried in carried[at..].as_chunks_mut::<N>().0 {
            let load = |row: usize| self.tile.lanes(row, at * LANES, N * LANES).as_chunks::<LANES>().0;
            let mut lanes = *carried;
            if self.first == 0 {
                lanes.iter_mut().zip(load(0)).for_each(|(lanes, &sample)| *lanes = fold.start(F::Item::load(sample)));
            }
            for row in 0..self.count {
                for (place, (lanes, &x)) in lanes.iter_mut().zip(load(row)).enumerate() {
                    *lanes = fold.absorb(*lanes, F::Item::load(x));
                    let so_far = || fold.spill(*lanes, Rows { count: self.first + row + 1, ..self.block });
                    self.watch.moved(row, (at + place) * LANES).read(&fold, Reading::Across, LANES, so_far);
                }
            }
            *carried = lanes;
            at += N;
        }
        at
    }

    fn tail(&self, first_lane: usize, cells: &mut [F::Cell]) {
        for row in 0..self.count {
            let (items, index) =
                (self.tile.lanes(row, first_lane, cells.len()), self.block.index((self.first + row) as i32));
            for (lane, (cell, &x)) in cells.iter_mut().zip(items).enumerate() {
                self.fold.see(cell, x, index);
                self.watch.moved(row, first_lane + lane).read(&self.fold, Reading::Tail, 1, || [*cell]);
            }
        }
    }
}
