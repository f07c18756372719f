//! Runs one job on the backend that was asked for.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use stridelab::error::Result;
use stridelab::gpu::GpuTiming;
use stridelab::job::{Host, Inputs, Job};
use stridelab::plan::{Plan, Target, Tuning};
use stridelab::{DType, Data, ErrorCode, Gpu, GpuBuffer, Storage, Values, cpu};
use stridelab_protocol::GpuPhasesMs;

use crate::held::Held;
use crate::host::{recycle, recycle_buffer};

thread_local! {
    static GPU: RefCell<Option<Rc<Gpu>>> = const { RefCell::new(None) };
}

/// The buffers that a job reads.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub first: &'a Held,
    pub second: Option<&'a Held>,
}

/// Those buffers on the CPU.
pub struct Resident(Arc<Storage>, Option<Arc<Storage>>);

impl Resident {
    pub fn inputs(&self) -> Inputs<'_> {
        Inputs::new((&*self.0).into(), self.1.as_deref().map(Data::from))
    }
}

impl<'a> Sources<'a> {
    fn all(self) -> impl Iterator<Item = &'a Held> {
        [self.first].into_iter().chain(self.second)
    }

    fn check(self, job: &Job) -> Result<()> {
        job.check_runnable(&self.all().map(|held| held.length).collect::<Vec<_>>())
    }

    pub fn dtypes(self) -> [DType; 2] {
        [self.first.dtype, self.second.unwrap_or(self.first).dtype]
    }

    pub async fn on_cpu(self) -> Result<Resident> {
        let first = self.first.storage().await?;
        Ok(Resident(first, if let Some(second) = self.second { Some(second.storage().await?) } else { None }))
    }
}

/// A result on the CPU.
pub enum Made {
    Reduced(Values),
    Stored(Storage),
}

impl Made {
    pub fn data(&self) -> Data<'_> {
        match self {
            Self::Reduced(values) => values.as_data(),
            Self::Stored(storage) => storage.into(),
        }
    }

    pub fn recycle(self) {
        match self {
            Self::Reduced(values) => recycle(values),
            Self::Stored(storage) => recycle_buffer(storage),
        }
    }
}

pub struct Outcome<T> {
    pub result: T,
    pub kernel: f64,
    pub gpu: Option<GpuPhasesMs>,
}

pub async fn run(
    sources: Sources<'_>,
    job: &Job,
    backend: Target,
    tuning: &Tuning,
    host: &dyn Host,
) -> Result<Outcome<Made>> {
    if backend == Target::WebGpu {
        let work =
            async |gpu: &Rc<Gpu>, inputs: &[&GpuBuffer], plan: &Plan| run_and_read(gpu, inputs, plan, host).await;
        return on_gpu(sources, job, tuning, host, work).await;
    }
    sources.check(job)?;
    let (resident, start) = (sources.on_cpu().await?, host.now());
    let result = run_on_cpu(resident.inputs(), &Plan::new(job, backend, tuning), host).await?;
    Ok(Outcome { result, kernel: host.now() - start, gpu: None })
}

/// Runs a reduction on the CPU, straight into a buffer that the engine can keep.
pub async fn keep_on_cpu(
    sources: Sources<'_>,
    job: &Job,
    backend: Target,
    tuning: &Tuning,
    host: &dyn Host,
) -> Result<Outcome<Storage>> {
    sources.check(job)?;
    let (resident, start) = (sources.on_cpu().await?, host.now());
    let result = cpu::run_into_buffer(&Plan::new(job, backend, tuning), resident.inputs(), host).await?;
    Ok(Outcome { kernel: host.now() - start, result, gpu: None })
}

/// Runs a zip, and leaves its result on the device.
pub async fn keep_on_gpu(sources: Sources<'_>, job: &Job, tuning: &Tuning, host: &dyn Host) -> Result<Outcome<Held>> {
    let work = async |gpu: &Rc<Gpu>, inputs: &[&GpuBuffer], plan: &Plan| {
        gpu.run_zip(inputs, plan, host).await.map(|(buffer, timing)| (Held::on_gpu(gpu.clone(), buffer), timing))
    };
    on_gpu(sources, job, tuning, host, work).await
}

pub async fn run_on_cpu(inputs: Inputs<'_>, plan: &Plan, host: &dyn Host) -> Result<Made> {
    match plan.job.destination() {
        Some(_) => cpu::run_zip(plan, inputs, host).await.map(Made::Stored),
        None => cpu::run(plan, inputs, host).await.map(Made::Reduced),
    }
}

pub async fn run_and_read(gpu: &Gpu, inputs: &[&GpuBuffer], plan: &Plan, host: &dyn Host) -> Result<(Made, GpuTiming)> {
    match plan.job.destination() {
        Some(_) => gpu.read_zip(inputs, plan, host).await.map(|(storage, timing)| (Made::Stored(storage), timing)),
        None => gpu.run(inputs, plan, host).await.map(|(values, timing)| (Made::Reduced(values), timing)),
    }
}

/// The device that is open, or a new one.
pub async fn gpu() -> Result<Rc<Gpu>> {
    let gpu = match GPU.take().filter(|gpu| !gpu.is_lost()) {
        Some(gpu) => gpu,
        None => Rc::new(Gpu::open().await?),
    };
    GPU.set(Some(gpu.clone()));
    Ok(gpu)
}

/// Does `work` with the sources on the device.
pub async fn on_gpu<T>(
    sources: Sources<'_>,
    job: &Job,
    tuning: &Tuning,
    host: &dyn Host,
    work: impl AsyncFn(&Rc<Gpu>, &[&GpuBuffer], &Plan) -> Result<(T, GpuTiming)>,
) -> Result<Outcome<T>> {
    sources.check(job)?;
    let attempt = async || -> Result<Outcome<T>> {
        let (gpu, mut buffers, mut upload) = (gpu().await?, Vec::new(), 0.0);
        for held in sources.all() {
            let start = host.now();
            let (buffer, was_uploaded) = held.gpu_buffer(&gpu).await?;
            upload += if was_uploaded { host.now() - start } else { 0.0 };
            buffers.push(buffer);
        }
        let (inputs, plan) = (Vec::from_iter(buffers.iter().map(Rc::as_ref)), gpu.plan(job, tuning.clone()));
        let (result, GpuTiming { compile, kernel, readback, .. }) = work(&gpu, &inputs, &plan).await?;
        Ok(Outcome { result, kernel, gpu: Some(GpuPhasesMs { compile, upload, kernel, readback, timestamps: false }) })
    };
    match attempt().await {
        // The browser may tell of a loss only when the device is next used.
        Err(error) if error.code() == ErrorCode::DeviceLost => attempt().await,
        outcome => outcome,
    }
}
