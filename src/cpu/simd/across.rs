//! The kernel for lanes that are different outputs: sweep the tile's width a few rows at a time.

use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::lanes::{LANES, Lane};
use crate::cpu::reader::{Reader, Tile, Window};
use crate::walk::{Combining, Probe, Reading};

/// Vectors side by side: independent work for the processor, and a whole cache line of f32 from each row.
const ABREAST: usize = 4;

pub struct Across<'a, F: Fold> {
    pub fold: F,
    pub reader: &'a dyn Reader<F::Item>,
    /// The rows between spills.
    pub block: usize,
    /// The rows in one sweep.
    pub sweep: usize,
    /// The lanes' states between the sweeps of a block.
    pub carried: &'a mut Vec<F::Lanes>,
    pub scratch: &'a mut [u64],
}

/// Some rows of one block.
struct Sweep<'a, F: Fold, P> {
    fold: F,
    tile: Tile<'a, F::Item>,
    /// The rows of the block that this sweep takes.
    first: usize,
    count: usize,
    block: Rows,
    /// Whether the cells hold nothing yet, so that the spill overwrites them.
    fresh: bool,
    watch: Watch<'a, P>,
}

impl<F: Fold> Across<'_, F> {
    #[inline(always)]
    pub fn reduce<P: Probe>(
        self,
        cells: &mut [F::Cell],
        window: &Window,
        rows: Rows,
        fresh: bool,
        watch: Watch<'_, P>,
    ) {
        let Self { fold, reader, carried, scratch, .. } = self;
        let (vectors, tail) = cells.as_chunks_mut::<LANES>();
        if carried.len() < vectors.len() {
            carried.resize(vectors.len(), fold.start(bytemuck::Zeroable::zeroed()));
        }
        if fresh {
            tail.fill(fold.empty());
        }
        let mut start = 0;
        while start < rows.count {
            let block = Rows { count: self.block.min(rows.count - start), first: rows.index(start as i32), ..rows };
            let mut first = 0;
            while first < block.count {
                let count = self.sweep.min(block.count - first);
                let tile = reader.load(&window.part(start + first, count), scratch);
                let watch = watch.moved(start + first, 0);
                let sweep = Sweep { fold, tile, first, count, block, fresh: fresh && start == 0, watch };
                let done = sweep.vectors::<ABREAST>(0, vectors, carried);
                let done = sweep.vectors::<2>(done, vectors, carried);
                sweep.vectors::<1>(done, vectors, carried);
                if !tail.is_empty() {
                    sweep.tail(vectors.len() * LANES, tail);
                }
                first += count;
            }
            start += block.count;
        }
    }
}

impl<F: Fold, P: Probe> Sweep<'_, F, P> {
    /// Takes vectors `N` at a time, from number `at` for as long as they last, and says where it stopped.
    #[inline(always)]
    fn vectors<const N: usize>(
        &self,
        mut at: usize,
        cells: &mut [[F::Cell; LANES]],
        carried: &mut [F::Lanes],
    ) -> usize {
        let fold = self.fold;
        while let (Some(cells), Some(carried)) =
            (cells[at..].first_chunk_mut::<N>(), carried[at..].first_chunk_mut::<N>())
        {
            let load = |row: usize| self.tile.lanes(row, at * LANES, N * LANES).as_chunks::<LANES>().0;
            let mut lanes = *carried;
            if self.first == 0 {
                lanes.iter_mut().zip(load(0)).for_each(|(lanes, &sample)| *lanes = fold.start(F::Item::load(sample)));
            }
            for row in 0..self.count {
                for (place, (lanes, &x)) in lanes.iter_mut().zip(load(row)).enumerate() {
                    *lanes = fold.absorb(*lanes, F::Item::load(x), (self.first + row) as i32);
                    let so_far = || fold.spill(*lanes, Rows { count: self.first + row + 1, ..self.block });
                    self.watch.moved(row, (at + place) * LANES).read(&fold, Reading::Across, LANES, so_far);
                }
            }
            if self.first + self.count < self.block.count {
                *carried = lanes;
            } else {
                for (place, (cells, lanes)) in cells.iter_mut().zip(lanes).enumerate() {
                    let spilled = fold.spill(lanes, self.block);
                    if self.fresh {
                        *cells = spilled;
                    } else {
                        cells.iter_mut().zip(spilled).for_each(|(cell, new)| *cell = fold.merge(*cell, new));
                    }
                    self.watch.moved(0, (at + place) * LANES).combine(&fold, Combining::Spill, || (spilled, *cells));
                }
            }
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
