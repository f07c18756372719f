//! The time that a GPU's kernels take by themselves.

use super::timing::Timing;
use crate::error::Result;
use crate::gpu::{Gpu, GpuBuffer, GpuTiming};
use crate::job::Host;
use crate::ops::DType;
use crate::plan::Plan;

/// Browsers round timestamps to 0.1 ms, so a sample is repeated until it has taken fifty times that.
const LEAST_SAMPLE_MS: f64 = 5.0;
/// Or this long on the host's clock, which a driver that keeps no real time cannot hold up.
const LONGEST_SAMPLE_MS: f64 = 100.0;
const MOST_REPEATS: u32 = 4096;
const MOST_SAMPLES: usize = 15;
/// More than the cache of a large card. A software adapter has none to outgrow.
const CEILING_BYTES: u64 = 256 << 20;
const SOFTWARE_CEILING_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug)]
pub struct KernelTime {
    pub timing: Timing,
    /// Otherwise it is wall time, from the submit to the end of the wait.
    pub by_timestamps: bool,
}

/// Takes samples for about `total` milliseconds.
pub async fn time_kernel(
    gpu: &Gpu,
    inputs: &[&GpuBuffer],
    plan: &Plan,
    total: f64,
    host: &dyn Host,
) -> Result<KernelTime> {
    time(async |repeats| gpu.repeat(inputs, plan, repeats, host).await, total, host).await
}

pub async fn time_plain_read(gpu: &Gpu, buffer: &GpuBuffer, total: f64, host: &dyn Host) -> Result<KernelTime> {
    // The first run pays for compiling the shader, and for clearing a new buffer.
    gpu.repeat_plain_read(buffer, 1, host).await?;
    time(async |repeats| gpu.repeat_plain_read(buffer, repeats, host).await, total, host).await
}

/// The GB/s of a plain read at its best.
pub async fn gpu_ceiling(gpu: &Gpu, total: f64, host: &dyn Host) -> Result<f64> {
    let bytes = if gpu.is_software() { SOFTWARE_CEILING_BYTES } else { CEILING_BYTES };
    let buffer = gpu.zeroed(DType::F32, bytes / 4).await?;
    Ok(bytes as f64 / time_plain_read(gpu, &buffer, total, host).await?.timing.fastest / 1e6)
}

async fn time(mut run: impl AsyncFnMut(u32) -> Result<GpuTiming>, total: f64, host: &dyn Host) -> Result<KernelTime> {
    let (start, mut repeats, mut samples) = (host.now(), 1, Vec::new());
    while samples.is_empty() || (samples.len() < MOST_SAMPLES && host.now() - start < total) {
        host.pause().await?;
        let sample = run(repeats).await?;
        let is_short = sample.on_device.unwrap_or(sample.kernel) < LEAST_SAMPLE_MS && sample.kernel < LONGEST_SAMPLE_MS;
        if is_short && samples.is_empty() && repeats < MOST_REPEATS {
            repeats *= 2;
        } else {
            samples.push(sample);
        }
    }
    let by_timestamps = samples.iter().all(|sample| sample.on_device.is_some_and(|time| time > 0.0));
    let each =
        |sample: &GpuTiming| sample.on_device.filter(|_| by_timestamps).unwrap_or(sample.kernel) / f64::from(repeats);
    Ok(KernelTime { timing: Timing::of(samples.iter().map(each).collect(), 0.0), by_timestamps })
}
