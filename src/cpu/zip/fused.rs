//! Two inputs as the source of a reduction. The scalar backends combine each pair as they meet it, and the vector
//! kernels read a stage that holds one combined chunk.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::elementwise::Elementwise;
use super::sink::{Shared, Writer};
use super::tiler;
use super::tiler::Tiles;
use crate::cpu::reader::{Reader, Tile, load_from, room_for};
use crate::cpu::source::Source;
use crate::cpu::window::Window;
use crate::job::{Data, Inputs, unpaired};
use crate::ops::Number;
use crate::plan::{Chunk, Plan};

pub trait Combiner: Sync {
    /// The bits of the combined element at these offsets.
    fn one(&self, offsets: [i64; 2]) -> u64;

    /// The scratch that `fill` takes.
    fn scratch_words(&self) -> usize;

    fn fill(&self, chunk: &Chunk, stage: &mut [u8], scratch: &mut [u64]);
}

/// The reader of a combiner. Its stage is the end of the scratch.
pub struct Combined<'a> {
    combiner: &'a dyn Combiner,
    elements: usize,
}

impl<'a> Combined<'a> {
    pub fn new(plan: &Plan, combiner: &'a dyn Combiner) -> Self {
        Self { combiner, elements: plan.staging().map_or(0, |staging| staging.elements() as usize) }
    }

    fn stage_words<E>(&self) -> usize {
        (self.elements * size_of::<E>()).div_ceil(size_of::<u64>())
    }
}

impl<E: Pod> Reader<E> for Combined<'_> {
    fn get(&self, paired: i64) -> E {
        cast_slice(&[self.combiner.one(unpaired(paired))])[0]
    }

    fn load<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> Tile<'a, E> {
        let (scratch, stage) = scratch.split_at_mut(scratch.len() - self.stage_words::<E>());
        load_from(cast_slice(stage), window, scratch)
    }

    fn scratch_words(&self, window: &Window) -> usize {
        room_for::<E>(window).max(self.combiner.scratch_words()) + self.stage_words::<E>()
    }

    fn stage(&self, chunk: &Chunk, scratch: &mut [u64]) {
        let (scratch, stage) = scratch.split_at_mut(scratch.len() - self.stage_words::<E>());
        self.combiner.fill(chunk, cast_slice_mut(stage), scratch);
    }
}

/// The combiner of real buffers.
pub struct Fused<'a> {
    plan: &'a Plan,
    inputs: Inputs<'a>,
    elementwise: Elementwise,
    tiler: Option<Box<dyn Tiles + 'a>>,
}

impl<'a> Fused<'a> {
    pub fn new(plan: &'a Plan, inputs: Inputs<'a>) -> Self {
        let tiler = plan.staging().map(|staging| tiler::over(&staging.tiling, inputs));
        Self { plan, inputs, elementwise: Elementwise::new(&plan.job, plan.job.dtype), tiler }
    }
}

impl Combiner for Fused<'_> {
    fn one(&self, offsets: [i64; 2]) -> u64 {
        let (size, mut bits) = (self.plan.job.input_type().size(), [0u64]);
        let element = |input: usize| &self.inputs.all()[input].bytes()[offsets[input] as usize * size..][..size];
        self.elementwise
            .apply([element(0), element(1)], &mut cast_slice_mut(&mut bits)[..self.elementwise.result_size()]);
        bits[0]
    }

    fn scratch_words(&self) -> usize {
        self.tiler.as_ref().map_or(0, |tiler| tiler.scratch_words())
    }

    fn fill(&self, chunk: &Chunk, stage: &mut [u8], scratch: &mut [u64]) {
        let Some(tiler) = &self.tiler else { return };
        tiler.run(
            self.plan.corner_in_stage(chunk),
            &chunk.sizes,
            scratch,
            &mut Writer::new(&self.elementwise, Shared::new(stage)),
        );
    }
}

impl<'a> Source<'a> for &'a Fused<'_> {
    const IS_INLINED: bool = false;

    fn reader<E: Pod + Sync>(self) -> impl Reader<E> + 'a {
        Combined::new(self.plan, self)
    }

    fn whole(self) -> Option<Data<'a>> {
        None
    }

    fn value_at(self, flat: i64) -> Number {
        self.plan.job.dtype.number_of(self.one(self.plan.job.input_offsets(flat as u64)))
    }
}
