//! Takes one tile row by row: each input's loader brings the row, and the sink combines and stores it.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::loader::{Loader, Row};
use super::sink::{Places, Sink};
use crate::cpu::memory::Memory;
use crate::job::{Inputs, Operand, PerOperand};
use crate::layout::Order;
use crate::plan::zip::Tiling;
use crate::walk::{Odometer, Wheel};

/// The offsets that move from row to row: those of the two inputs, and then these.
const OUTPUT: usize = 2;
const SCRATCH: usize = 3;

pub trait Tiles: Sync {
    fn scratch_words(&self) -> usize;

    /// `sizes` are those of a chunk of the plan.
    fn run(&self, corner: PerOperand, sizes: &[u64], scratch: &mut [u64], sink: &mut dyn Sink);
}

pub struct Tiler<'a, M> {
    tiling: &'a Tiling,
    loaders: Vec<Loader<'a, M>>,
}

impl<'a, M: Memory> Tiler<'a, M> {
    pub fn new(tiling: &'a Tiling, inputs: impl IntoIterator<Item = M>) -> Self {
        let each = inputs.into_iter().zip(Operand::INPUTS).zip(&tiling.loads);
        Self {
            tiling,
            loaders: each.map(|((memory, input), load)| Loader::new(memory, input, &load.value, tiling)).collect(),
        }
    }

    fn words_of(&self, input: usize) -> usize {
        let room = self.tiling.loads.get(input).map_or(0, |load| self.tiling.room(&load.value) as usize);
        (room * size_of::<M::Word>()).div_ceil(size_of::<u64>())
    }

    fn strides(&self, place: usize) -> [i64; 4] {
        let strides = self.tiling.loops[place].strides;
        [
            strides[Operand::Input],
            strides[Operand::Second],
            strides[Operand::Output],
            self.tiling.scratch_strides[place],
        ]
    }
}

impl<M: Memory> Tiles for Tiler<'_, M> {
    fn scratch_words(&self) -> usize {
        self.words_of(0) + self.words_of(1)
    }

    fn run(&self, corner: PerOperand, sizes: &[u64], scratch: &mut [u64], sink: &mut dyn Sink) {
        let (Tiling { row, step, .. }, sizes) = (self.tiling, if sizes.is_empty() { &[1] } else { sizes });
        let (first, second) = scratch.split_at_mut(self.words_of(0));
        let mut scratches = [first, second].map(cast_slice_mut::<_, M::Word>);
        let corner = [corner[Operand::Input], corner[Operand::Second], corner[Operand::Output], 0];
        for (input, loader) in self.loaders.iter().enumerate() {
            loader.begin(corner[input], sizes, scratches[input]);
        }
        let parts = Wheel::new(sizes[row.start].div_ceil(*step), self.strides(row.start).map(|it| it * *step as i64));
        let wheels = (0..row.start).map(|place| Wheel::new(sizes[place], self.strides(place))).chain([parts]);
        let mut odometer = Odometer::new(wheels.collect::<Vec<_>>(), Order::C, corner);
        let [full, last] =
            [*step, (sizes[row.start] - 1) % step + 1].map(|steps| (steps * self.tiling.inner()) as usize);
        let (stride, mut held) = (self.strides(row.end - 1)[OUTPUT], [(0, 0); 2]);
        loop {
            let (at, width) = (odometer.offsets, if odometer.is_at_end(row.start) { last } else { full });
            let mut rows: [&[u8]; 2] = [&[]; 2];
            for (input, (loader, scratch)) in self.loaders.iter().zip(&mut scratches).enumerate() {
                let is_held = std::mem::replace(&mut held[input], (at[input], width)) == (at[input], width);
                let row = Row { at: at[input], in_scratch: at[SCRATCH] as usize, width };
                rows[input] = cast_slice(loader.row(row, is_held, scratch));
            }
            sink.store(rows, Places::Even { at: at[OUTPUT], stride, count: width });
            if !odometer.step().advanced {
                return;
            }
        }
    }
}

/// The tiler for real buffers.
pub fn over<'a>(tiling: &'a Tiling, inputs: Inputs<'a>) -> Box<dyn Tiles + 'a> {
    fn of_words<'a, W: Pod + Sync>(tiling: &'a Tiling, inputs: Inputs<'a>) -> Box<dyn Tiles + 'a> {
        Box::new(Tiler::new(tiling, inputs.all().iter().map(|data| data.elements::<W>())))
    }
    match inputs.all()[0].dtype().size() {
        1 => of_words::<u8>(tiling, inputs),
        2 => of_words::<u16>(tiling, inputs),
        4 => of_words::<u32>(tiling, inputs),
        _ => of_words::<u64>(tiling, inputs),
    }
}
