//! The device, through wgpu.

mod batch;
mod device;
mod gpu;
mod reduce;
mod scratch;
mod segments;
mod timed;
mod transfer;
mod uniforms;
mod zip;

pub use device::{Counts, GpuOptions};
pub use gpu::{Gpu, GpuBuffer, GpuTiming};
