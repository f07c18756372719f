//! The `webgpu` backend: the Stridelab plan in WGSL, through wgpu.

mod device;
mod passes;
mod states;

use std::sync::Arc;

use crate::cpu::output::{Output, Panel};
use crate::data::{Data, Values};
use crate::error::{ErrorCode, Result, invalid};
use crate::ops::DType;
use crate::pace::{Host, Uninterrupted};
use crate::plan::{Dispatch, GpuLimits, GpuPlan, Pass, Region, Tuning};
use crate::problem::{MAX_BYTES, Problem, check_bytes};
use crate::reduction::{Reduced, Reduction};
use crate::shader::{self, GpuFold, Variant};
use crate::walk::Running;
use device::{Device, Owned};
use passes::{Launch, Params};

/// Chunks are padded to whole vectors of four words.
const QUAD_BYTES: usize = 16;
/// The bytes staged at a time, which is all the extra memory that an upload takes.
const UPLOAD_BYTES: usize = 1 << 24;

#[derive(Clone, Copy, Debug, Default)]
pub struct GpuOptions {
    /// Asks for no more than WebGPU's default limits.
    pub default_limits: bool,
    /// Caps a chunk below the device's limit. It must be a power of two.
    pub chunk_bytes: Option<u64>,
    /// Asks for timestamp queries, and fails without them.
    pub timestamps: bool,
}

/// Milliseconds on the host's clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuTiming {
    pub compile: f64,
    /// From encoding the passes until the device reports them done.
    pub kernel: f64,
    /// Copying the states back and finishing them.
    pub readback: f64,
    /// The passes alone, by the device's own timestamps.
    pub on_device: Option<f64>,
}

/// A GPU that reduces f16, bf16 and f32.
///
/// After an error with [`ErrorCode::DeviceLost`], open a new one and upload again.
///
/// ```no_run
/// # use stridelab::{Gpu, Op, Reduction, View};
/// # async fn example() -> Result<(), stridelab::Error> {
/// let gpu = Gpu::open().await?;
/// let buffer = gpu.upload(&[1.0f32, 9.0, 2.0, 7.0]).await?;
/// let sums = gpu.reduce(&buffer, &Reduction::new(Op::Sum, View::contiguous(&[2, 2])?).axes(&[0])).await?;
/// # Ok(()) }
/// ```
pub struct Gpu {
    device: Device,
    chunk_bytes: u64,
    identity: Arc<()>,
}

/// Data on a [`Gpu`], for that one alone. Dropping it frees the device's memory.
pub struct GpuBuffer {
    owner: Arc<()>,
    chunks: Vec<Owned>,
    dtype: DType,
    length: u64,
}

impl Gpu {
    /// Opens the fastest adapter, or fails with [`ErrorCode::Unsupported`].
    pub async fn open() -> Result<Self> {
        Self::open_with(GpuOptions::default()).await
    }

    #[doc(hidden)]
    pub async fn open_with(options: GpuOptions) -> Result<Self> {
        let device = Device::open(options).await?;
        let limits = device.device.limits();
        let most = limits
            .max_buffer_size
            .min(limits.max_storage_buffer_binding_size)
            .min(options.chunk_bytes.unwrap_or(MAX_BYTES));
        Ok(Self { device, chunk_bytes: 1 << most.ilog2(), identity: Arc::default() })
    }

    /// The adapter's name. A browser may leave it empty.
    pub fn name(&self) -> &str {
        &self.device.info.name
    }

    /// Whether the adapter runs on the CPU, so that its speed says nothing about a GPU's.
    pub fn is_software(&self) -> bool {
        self.device.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Copies `data` to the device.
    pub async fn upload<'a>(&self, data: impl Into<Data<'a>>) -> Result<GpuBuffer> {
        let (data, device) = (data.into(), &self.device);
        let dtype = data.dtype();
        if !shader::DTYPES.contains(&dtype) {
            return Err(ErrorCode::Unsupported.because(format!("WebGPU runs f16, bf16 and f32, not {dtype}")));
        }
        check_bytes("buffer", data.length(), dtype)?;
        let mut chunks = Vec::new();
        for bytes in data.bytes().chunks(self.chunk_bytes as usize) {
            let size = bytes.len().next_multiple_of(QUAD_BYTES) as u64;
            let chunk = device
                .checked(|| device.buffer(size, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST))
                .await?;
            for (part, at) in bytes.chunks(UPLOAD_BYTES).zip((0..).step_by(UPLOAD_BYTES)) {
                let (words, odd) = part.split_at(part.len() & !3);
                let write = || {
                    device.queue.write_buffer(&chunk, at, words);
                    if let &[low, high] = odd {
                        device.queue.write_buffer(&chunk, at + words.len() as u64, &[low, high, 0, 0]);
                    }
                    device.queue.submit([]);
                };
                device.checked(write).await?;
                device.idle().await?;
            }
            chunks.push(chunk);
        }
        Ok(GpuBuffer { owner: self.identity.clone(), chunks, dtype, length: data.length() })
    }

    /// Reduces a view of `buffer` and reads the result back.
    pub async fn reduce(&self, buffer: &GpuBuffer, reduction: &Reduction) -> Result<Reduced> {
        let problem = reduction.problem(buffer.dtype)?;
        let (values, _) = self.run(buffer, &problem, &Tuning::default(), &Uninterrupted).await?;
        Ok(reduction.shaped(&problem, values))
    }

    #[doc(hidden)]
    pub fn holds(&self, buffer: &GpuBuffer) -> bool {
        Arc::ptr_eq(&buffer.owner, &self.identity)
    }

    #[doc(hidden)]
    pub fn is_lost(&self) -> bool {
        self.device.health().is_err()
    }

    /// Loses the device on purpose, as a driver reset would.
    #[doc(hidden)]
    pub fn destroy(&self) {
        self.device.device.destroy();
    }

    #[doc(hidden)]
    pub async fn run(
        &self,
        buffer: &GpuBuffer,
        problem: &Problem,
        tuning: &Tuning,
        host: &dyn Host,
    ) -> Result<(Values, GpuTiming)> {
        if !self.holds(buffer) {
            return Err(invalid("the buffer was uploaded to another GPU device"));
        }
        problem.check_runnable(buffer.length)?;
        let mut values = Values::zeroed(problem.result_type(), problem.outputs as usize)?;
        let output = Output::new(problem, &mut values);
        let (mut collector, mut timing) = (states::collector(problem.recipe()), GpuTiming::default());
        if problem.view.count() == 0 {
            collector.write_empty(&output);
            return Ok((values, timing));
        }
        let plan = GpuPlan::new(problem, self.limits(problem), tuning);
        let mut done = 0;
        for piece in 0..plan.grid.pieces() {
            if piece > 0 && host.wants_pause(done) {
                host.pause().await?;
            }
            let (region, dispatch) = plan.piece(piece, tuning);
            let launches = self.launches(buffer, problem, (&plan, &region, &dispatch), host, &mut timing).await?;
            let started = host.now();
            let (results, on_device) = passes::run(&self.device, &launches).await?;
            let reduced = host.now();
            let states = &results[results.len() - 1];
            let absorb =
                |planes: &[u32]| collector.absorb(planes, dispatch.outputs as usize, piece % plan.grid.chunks == 0);
            self.device.read(states, absorb).await?;
            if (piece + 1) % plan.grid.chunks == 0 {
                collector.write(&Panel::new(&plan.repartition.loops, &region, 0..0, false), &output);
            }
            timing.kernel += reduced - started;
            timing.readback += host.now() - reduced;
            timing.on_device = on_device.map(|time| time + timing.on_device.unwrap_or(0.0));
            done += region.sizes.iter().product::<u64>();
        }
        Ok((values, timing))
    }

    /// The states that the first pass leaves when the problem is one piece, by output and then by split.
    #[doc(hidden)]
    pub async fn first_pass(
        &self,
        buffer: &GpuBuffer,
        problem: &Problem,
        tuning: &Tuning,
    ) -> Result<Vec<(u64, Vec<Running>)>> {
        let plan = GpuPlan::whole(problem, tuning);
        let (region, dispatch) = plan.piece(0, tuning);
        let piece = (&plan, &region, &dispatch);
        let launches = self.launches(buffer, problem, piece, &Uninterrupted, &mut GpuTiming::default()).await?;
        let (results, _) = passes::run(&self.device, &launches).await?;
        let mut collector = states::collector(problem.recipe());
        let count = (dispatch.outputs * dispatch.first.splits) as usize;
        self.device.read(&results[0], |planes| collector.absorb(planes, count, true)).await?;
        let (outputs, states) = (Panel::new(&plan.repartition.loops, &region, 0..0, false).outputs(), collector.show());
        let splits_of = |place: usize| states[place..].iter().step_by(outputs.len()).copied().collect();
        Ok(outputs.iter().enumerate().map(|(place, &output)| (output, splits_of(place))).collect())
    }

    /// Reads the whole buffer with a plain kernel, and returns the milliseconds between the device's timestamps.
    #[doc(hidden)]
    pub async fn time_plain_read(&self, buffer: &GpuBuffer) -> Result<Option<f64>> {
        let pipeline = self.pipeline(Variant::Read, &Uninterrupted, &mut GpuTiming::default()).await?;
        let params = Params::for_workgroups(Tuning::default().busy_workgroups);
        let launch = |chunk| Launch { pipeline: pipeline.clone(), params, inputs: Some([chunk; 2]), result_bytes: 4 };
        let launches: Vec<_> = buffer.chunks.iter().map(|chunk| launch(&**chunk)).collect();
        Ok(passes::run(&self.device, &launches).await?.1)
    }

    fn limits(&self, problem: &Problem) -> GpuLimits {
        let elements = if self.is_software() { 1 << 21 } else { 1 << 26 };
        GpuLimits { reach: self.chunk_bytes / problem.dtype.size() as u64, elements, outputs: 1 << 21 }
    }

    async fn pipeline(
        &self,
        variant: Variant,
        host: &dyn Host,
        timing: &mut GpuTiming,
    ) -> Result<wgpu::ComputePipeline> {
        if let Some(pipeline) = self.device.cached_pipeline(variant) {
            return Ok(pipeline);
        }
        let started = host.now();
        let pipeline = self.device.compile(variant).await;
        timing.compile += host.now() - started;
        pipeline
    }

    async fn launches<'a>(
        &self,
        buffer: &'a GpuBuffer,
        problem: &Problem,
        (plan, region, dispatch): (&GpuPlan, &Region, &Dispatch),
        host: &dyn Host,
        timing: &mut GpuTiming,
    ) -> Result<Vec<Launch<'a>>> {
        let (loops, fold) = (&plan.repartition.loops, GpuFold::of(problem.recipe()));
        let (offset, boundary) = (plan.origin + region.offset(loops), self.limits(problem).reach);
        // A piece reaches across less than a chunk, so it touches two at most.
        let spans = || loops.iter().zip(&region.sizes).map(|(each, &size)| (size as i64 - 1) * each.stride);
        let ends = [spans().map(|span| span.min(0)).sum(), spans().map(|span| span.max(0)).sum()];
        let [low, high] = ends.map(|end: i64| (offset + end) as u64 / boundary);
        let variant = Variant::first(problem.op, problem.dtype, dispatch.first.shape, dispatch.width, low != high);
        let launch = |pipeline, pass: &Pass, params: Params, inputs| {
            let finishes = pass.splits == 1 && plan.grid.chunks == 1;
            let left_out = if finishes { states::unwanted_words(problem.recipe()) } else { 0 };
            let result_bytes = dispatch.outputs * pass.splits * ((fold.words() - left_out) * size_of::<u32>()) as u64;
            Launch { pipeline, params: params.leaving_out(left_out), inputs, result_bytes }
        };
        let start = offset - (low * boundary) as i64;
        let params = Params::for_pass(&dispatch.first).reading(problem, loops, region, start, boundary);
        let chunks = [low, high].map(|chunk| &*buffer.chunks[chunk as usize]);
        let mut launches =
            vec![launch(self.pipeline(variant, host, timing).await?, &dispatch.first, params, Some(chunks))];
        if let Some(second) = &dispatch.second {
            let pipeline = self.pipeline(Variant::Merge(fold), host, timing).await?;
            launches.push(launch(pipeline, second, Params::for_pass(second).merging(), None));
        }
        Ok(launches)
    }
}
