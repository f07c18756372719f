//! Runs a reduction chunk by chunk. States stay on the device, and only finished results are read back.

use super::batch::{Batch, Launch};
use super::gpu::{Gpu, GpuBuffer, GpuTiming};
use super::scratch::Purpose;
use super::uniforms::Uniforms;
use crate::cpu::output::Output;
use crate::cpu::scatter::Scatter;
use crate::error::{Result, invalid};
use crate::gpu::folds::GpuFold;
use crate::gpu::shader::Variant;
use crate::job::{Host, Uninterrupted, Values};
use crate::plan::{Chunk, Dispatch, GpuMethod, Method, Pass, Plan};
use crate::walk::Unwatched;

const WORD_BYTES: u64 = 4;
/// The most chunks whose states wait for one merge, and the most states that they may come to.
const CARRIED_CHUNKS: u64 = 256;
const CARRIED_STATES: u64 = 1 << 20;

impl Gpu {
    /// The plan must be one of this device's own.
    #[doc(hidden)]
    pub async fn run(&self, inputs: &[&GpuBuffer], plan: &Plan, host: &dyn Host) -> Result<(Values, GpuTiming)> {
        self.check_runnable(inputs, &plan.job)?;
        let mut values = Values::zeroed(plan.job.result_type(), plan.job.outputs as usize)?;
        let mut batch = Batch::new(self, host, None);
        if plan.method == Method::Empty {
            Output::new(&plan.job, (&mut values).into()).fill_for_nothing(&Unwatched);
        } else {
            let place = |chunk: &Chunk, words: &[u32]| {
                scatter(&Scatter::new(&plan.repartition, chunk, 0..0, false), words, &mut values)
            };
            Reducer::new(self, inputs, plan)?.run(&mut batch, place).await?;
        }
        Ok((values, batch.end()))
    }

    /// The words that the first pass of the plan's first chunk writes, if it is made to leave states.
    #[doc(hidden)]
    pub async fn first_pass(&self, inputs: &[&GpuBuffer], plan: &Plan, words: u64) -> Result<Vec<u32>> {
        let (reducer, mut batch) = (Reducer::new(self, inputs, plan)?, Batch::new(self, &Uninterrupted, None));
        let (chunk, dispatch) = (reducer.method.grid.chunk(plan.loops(), 0), &reducer.method.dispatch);
        let (slots, bytes) = (dispatch.first.splits, words * WORD_BYTES);
        let buffer = batch.zeroed(Purpose::Partials, bytes.max(reducer.state_bytes(dispatch.outputs, slots)));
        batch.add(reducer.first_pass((&chunk, dispatch), &Place { buffer: buffer.clone(), slot: 0, slots })).await?;
        let mut written = Vec::new();
        batch.read(&buffer, 0..bytes, |words| written.extend(words)).await?;
        Ok(written)
    }
}

/// Where a pass writes: states from `slot` on, of the `slots` that each output has there, or with no slots, results.
#[derive(Clone)]
struct Place {
    buffer: wgpu::Buffer,
    slot: u64,
    slots: u64,
}

pub(super) struct Reducer<'a> {
    gpu: &'a Gpu,
    inputs: &'a [&'a GpuBuffer],
    plan: &'a Plan,
    method: &'a GpuMethod,
}

impl<'a> Reducer<'a> {
    pub fn new(gpu: &'a Gpu, inputs: &'a [&'a GpuBuffer], plan: &'a Plan) -> Result<Self> {
        let Method::Gpu(method) = &plan.method else {
            return Err(invalid("the plan is not of a reduction on the GPU"));
        };
        Ok(Self { gpu, inputs, plan, method })
    }

    /// `take` is lent the results of each set of outputs, with a chunk that has them.
    pub async fn run(&self, batch: &mut Batch<'_>, mut take: impl FnMut(&Chunk, &[u32])) -> Result<()> {
        let grid = &self.method.grid;
        for first in (0..grid.chunks).step_by(grid.splits as usize) {
            let chunk = grid.chunk(self.plan.loops(), first);
            let outputs = chunk.count(self.plan.loops(), false);
            let results = Place { buffer: batch.buffer(Purpose::Results, outputs * WORD_BYTES), slot: 0, slots: 0 };
            if grid.splits == 1 {
                self.reduce_chunk(batch, first, &results).await?;
            } else {
                self.reduce_chunks(batch, first, outputs, &results).await?;
            }
            batch.read(&results.buffer, 0..outputs * WORD_BYTES, |words| take(&chunk, words)).await?;
        }
        Ok(())
    }

    /// Chunks that share their outputs each leave a state, and those are merged in a tree, which keeps a sum accurate.
    async fn reduce_chunks(&self, batch: &mut Batch<'_>, first: u64, outputs: u64, results: &Place) -> Result<()> {
        let chunks = self.method.grid.splits;
        let slots = chunks.min(CARRIED_CHUNKS).min(CARRIED_STATES / outputs).max(2);
        let mut side = false;
        let mut carried = self.states(batch, Purpose::Carried(side), outputs, slots);
        for number in first..first + chunks {
            if carried.slot == slots {
                side = !side;
                let next = self.states(batch, Purpose::Carried(side), outputs, slots);
                batch.add(self.merge(&self.method.merge(outputs, slots), &carried, &next)).await?;
                carried = Place { slot: 1, ..next };
            }
            self.reduce_chunk(batch, number, &carried).await?;
            carried.slot += 1;
        }
        batch.add(self.merge(&self.method.merge(outputs, carried.slot), &carried, results)).await
    }

    async fn reduce_chunk(&self, batch: &mut Batch<'_>, number: u64, to: &Place) -> Result<()> {
        let chunk = self.method.grid.chunk(self.plan.loops(), number);
        let dispatch = self.method.dispatch_of(&self.plan.repartition, &chunk);
        batch.make_room(chunk.sizes.iter().product()).await?;
        let Some(second) = &dispatch.second else { return batch.add(self.first_pass((&chunk, &dispatch), to)).await };
        let partials = self.states(batch, Purpose::Partials, dispatch.outputs, dispatch.first.splits);
        batch.add(self.first_pass((&chunk, &dispatch), &partials)).await?;
        batch.add(self.merge(second, &partials, to)).await
    }

    fn state_bytes(&self, outputs: u64, slots: u64) -> u64 {
        outputs * slots * GpuFold::of(self.plan.job.recipe()).shader().words() as u64 * WORD_BYTES
    }

    fn states(&self, batch: &mut Batch<'_>, purpose: Purpose, outputs: u64, slots: u64) -> Place {
        Place { buffer: batch.buffer(purpose, self.state_bytes(outputs, slots)), slot: 0, slots }
    }

    fn first_pass(&self, (chunk, dispatch): (&Chunk, &Dispatch), to: &Place) -> Launch {
        let (plan, bound) = (self.plan, self.gpu.bind(self.inputs, self.plan, chunk));
        let params = Uniforms::for_pass(&plan.job, &dispatch.first);
        let params = params.reading(plan, (chunk, dispatch), bound.offsets, bound.boundary);
        launch(Variant::first(&plan.job, dispatch, bound.straddles), &dispatch.first, params, bound.segments, to)
    }

    fn merge(&self, pass: &Pass, from: &Place, to: &Place) -> Launch {
        let (job, inputs) = (&self.plan.job, [&from.buffer; 4]);
        launch(Variant::merge(job.recipe()), pass, Uniforms::for_pass(job, pass).merging(from.slots), inputs, to)
    }
}

fn launch(variant: Variant, pass: &Pass, params: Uniforms, inputs: [&wgpu::Buffer; 4], to: &Place) -> Launch {
    let params = bytemuck::bytes_of(&params.leaving_states(to.slot, to.slots)).into();
    Launch {
        variant,
        params,
        workgroups: pass.workgroups(),
        written: to.buffer.clone(),
        inputs: inputs.map(Clone::clone),
    }
}

/// Results come in the order of the plan's loops, in which neighbours could write them side by side.
fn scatter(scatter: &Scatter, words: &[u32], values: &mut Values) {
    match values {
        Values::F32(values) => scatter.copy(words, values, f32::from_bits),
        Values::I32(values) => scatter.copy(words, values, u32::cast_signed),
        Values::Bool(values) => scatter.copy(words, values, |word| word != 0),
        Values::F64(_) | Values::I64(_) | Values::U64(_) => unreachable!("no type on the GPU has such results"),
    }
}
