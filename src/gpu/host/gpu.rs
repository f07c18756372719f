//! An open GPU and its buffers.

use std::sync::{Arc, Mutex};

use super::device::{Counts, Device, GpuOptions, Owned};
use super::scratch::Scratch;
use crate::error::{Result, invalid};
use crate::job::Job;
use crate::ops::DType;
use crate::plan::{GpuLimits, Plan, Target, Tuning};

/// Offsets within two segments must fit a shader's 32 bits.
const LARGEST_SEGMENT_BYTES: u64 = 1 << 30;
/// A software adapter takes about as long over these as a card over the usual number.
const SOFTWARE_ELEMENTS: u64 = 1 << 21;

/// Milliseconds on the host's clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuTiming {
    pub compile: f64,
    /// From encoding the passes until their results can be read.
    pub kernel: f64,
    /// Copying the results out of the mapped buffer.
    pub readback: f64,
    /// The passes alone, by the device's own timestamps, if they were run to be timed.
    pub on_device: Option<f64>,
}

/// A GPU that reduces, copies and combines f16, bf16 and f32.
///
/// After an error with [`ErrorCode::DeviceLost`](crate::ErrorCode::DeviceLost), open a new one and upload again.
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
    pub(super) device: Device,
    pub(super) limits: GpuLimits,
    /// What the last job has left for the next.
    pub(super) scratch: Mutex<Option<Scratch>>,
    pub(super) identity: Arc<()>,
}

/// Data on a [`Gpu`], for that one alone. Dropping it frees the device's memory.
pub struct GpuBuffer {
    pub(super) owner: Arc<()>,
    pub(super) segments: Vec<Owned>,
    pub(crate) dtype: DType,
    pub(crate) length: u64,
}

impl GpuBuffer {
    /// The element type.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The number of elements.
    pub fn length(&self) -> u64 {
        self.length
    }
}

impl Gpu {
    /// Opens the fastest adapter, or fails with [`ErrorCode::Unsupported`](crate::ErrorCode::Unsupported).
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
            .min(options.segment_bytes.unwrap_or(LARGEST_SEGMENT_BYTES));
        let mut limits = GpuLimits { segment_bytes: 1 << most.ilog2(), ..GpuLimits::USUAL };
        if device.info.device_type == wgpu::DeviceType::Cpu {
            limits.elements = SOFTWARE_ELEMENTS;
        }
        Ok(Self { device, limits, scratch: Mutex::default(), identity: Arc::default() })
    }

    /// The adapter's name. A browser may leave it empty.
    pub fn name(&self) -> &str {
        &self.device.info.name
    }

    /// Whether the adapter runs on the CPU, so that its speed says nothing about a GPU's.
    pub fn is_software(&self) -> bool {
        self.device.info.device_type == wgpu::DeviceType::Cpu
    }

    #[doc(hidden)]
    pub fn holds(&self, buffer: &GpuBuffer) -> bool {
        Arc::ptr_eq(&buffer.owner, &self.identity)
    }

    #[doc(hidden)]
    pub fn counts(&self) -> Counts {
        *self.device.counts()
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

    /// Plans a job within this device's limits.
    #[doc(hidden)]
    pub fn plan(&self, job: &Job, mut tuning: Tuning) -> Plan {
        tuning.gpu.limits = Some(self.limits);
        Plan::new(job, Target::WebGpu, &tuning)
    }

    pub(super) fn check_held(&self, buffer: &GpuBuffer) -> Result<()> {
        if self.holds(buffer) { Ok(()) } else { Err(invalid("the buffer was uploaded to another GPU device")) }
    }

    pub(super) fn check_runnable(&self, inputs: &[&GpuBuffer], job: &Job) -> Result<()> {
        inputs.iter().try_for_each(|buffer| self.check_held(buffer))?;
        job.check_runnable(&inputs.iter().map(|buffer| buffer.length).collect::<Vec<_>>())
    }
}
