//! The `webgpu` backend: plans in WGSL, and a twin of the shaders that walks it on the CPU.

pub mod folds;
#[cfg(feature = "gpu")]
mod host;
pub mod shader;
pub(crate) mod twin;
pub mod warp;
pub(crate) mod zip_twin;

#[cfg(feature = "gpu")]
pub use host::{Counts, Gpu, GpuBuffer, GpuOptions, GpuTiming};
