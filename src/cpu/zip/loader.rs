//! Brings one input's rows into the destination's order, in the way that the plan names.

use super::prefetch::prefetch;
use super::rows::{Runs, ShuffleTable};
use super::transpose::Sides;
use crate::cpu::memory::Memory;
use crate::job::Operand;
use crate::layout::Order;
use crate::plan::zip::{Load, Tiling, Transpose};
use crate::walk::{Odometer, Wheel};

/// A gather looks up every offset where the innermost loop is shorter than this.
const SHORT: u64 = 16;

/// A load with the tables that it needs, which are the same for every tile.
enum Prepared<'a> {
    InPlace,
    Splat(Runs),
    Runs(Runs),
    Transpose(&'a Transpose, Sides),
    Shuffle(ShuffleTable<'a>),
    Gather(Runs),
}

pub struct Loader<'a, M> {
    memory: M,
    input: Operand,
    tiling: &'a Tiling,
    prepared: Prepared<'a>,
}

/// The elements that are combined and stored at a time.
#[derive(Clone, Copy)]
pub struct Row {
    /// Where it starts in the input, and in the scratch if the tile has been transposed into that.
    pub at: i64,
    pub in_scratch: usize,
    pub width: usize,
}

/// The offset of each position in some loops, in C order. They are given by size and stride.
fn offsets(loops: impl IntoIterator<Item = (u64, i64)>) -> Vec<i64> {
    loops.into_iter().fold(vec![0], |outer, (size, stride)| {
        outer.iter().flat_map(|at| (0..size as i64).map(move |step| at + step * stride)).collect()
    })
}

impl<'a, M: Memory> Loader<'a, M> {
    pub fn new(memory: M, input: Operand, load: &'a Load, tiling: &'a Tiling) -> Self {
        let Tiling { loops, shape, row, step, scratch_strides, .. } = tiling;
        let in_row =
            |place: usize| (if place == row.start { *step } else { shape[place] }, loops[place].strides[input]);
        let (length, stride) = in_row(row.end - 1);
        let runs = || Runs::new(offsets((row.start..row.end - 1).map(in_row)), length as usize, stride);
        let prepared = match load {
            Load::InPlace => Prepared::InPlace,
            Load::Splat if row.clone().all(|place| in_row(place).1 == 0) => {
                Prepared::Splat(Runs::new(vec![0], usize::MAX, 0))
            }
            Load::Splat => Prepared::Splat(runs()),
            Load::Runs => Prepared::Runs(runs()),
            Load::Transpose(plan) => {
                let along = offsets(plan.along.iter().map(|&place| (shape[place], scratch_strides[place])));
                let across = offsets(plan.across.clone().map(|place| (shape[place], loops[place].strides[input])));
                Prepared::Transpose(
                    plan,
                    Sides::new(along.into_iter().map(|at| at as usize).collect(), across, plan.runs_over),
                )
            }
            Load::Shuffle(shuffle) => Prepared::Shuffle(ShuffleTable::new(shuffle, size_of::<M::Word>())),
            Load::Gather if length >= SHORT => Prepared::Gather(runs()),
            Load::Gather => Prepared::Gather(Runs::new(offsets(row.clone().map(in_row)), 1, 0)),
        };
        Self { memory, input, tiling, prepared }
    }

    /// Does what must be done for a whole tile at once.
    pub fn begin(&self, at: i64, sizes: &[u64], scratch: &mut [M::Word]) {
        if let Some(plan) = &self.tiling.prefetches[usize::from(self.input == Operand::Second)] {
            prefetch(&self.memory, plan, (&self.tiling.loops, self.input), at, sizes);
        }
        let Prepared::Transpose(plan, sides) = &self.prepared else { return };
        let Tiling { loops, scratch_strides, .. } = self.tiling;
        let along = plan.along.iter().map(|&place| sizes[place] as usize).product();
        let across = sizes[plan.across.clone()].iter().product::<u64>() as usize;
        let others = (0..plan.across.start).filter(|place| !plan.along.contains(place));
        let wheel = |place: usize| Wheel::new(sizes[place], [loops[place].strides[self.input], scratch_strides[place]]);
        let mut odometer = Odometer::new(others.map(wheel).collect::<Vec<_>>(), Order::C, [at, 0]);
        loop {
            let [at, place] = odometer.offsets;
            sides.transpose(&self.memory, at, [along, across], &mut scratch[place as usize..]);
            if !odometer.step().advanced {
                return;
            }
        }
    }

    /// `is_held` says that the last row was the same one, as it is where the input is stretched.
    #[inline(always)]
    pub fn row<'b>(&'b self, row: Row, is_held: bool, scratch: &'b mut [M::Word]) -> &'b [M::Word] {
        let (Row { at, in_scratch, width }, memory) = (row, &self.memory);
        match &self.prepared {
            Prepared::InPlace => return memory.run(at, &mut scratch[..width]),
            Prepared::Transpose(..) => return &scratch[in_scratch..][..width],
            _ if is_held => {}
            Prepared::Splat(runs) => runs.splat(memory, at, width, scratch),
            Prepared::Runs(runs) => runs.runs(memory, at, width, scratch),
            Prepared::Shuffle(table) => table.shuffle(memory, at, width, scratch),
            Prepared::Gather(runs) => runs.gather(memory, at, &mut scratch[..width]),
        }
        &scratch[..width]
    }
}
