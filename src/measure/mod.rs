//! What a race needs: honest timing, a check of each result, the bandwidth ceiling, and a copy to compare with.

mod bandwidth;
mod check;
mod copy;
#[cfg(feature = "gpu")]
mod on_device;
mod timing;
#[cfg(feature = "gpu")]
pub mod trial;

pub use bandwidth::{copy_through, read_through};
pub use check::{Agreement, Reference};
pub use copy::copy_reduced_last;
#[cfg(feature = "gpu")]
pub use on_device::{KernelTime, gpu_ceiling, time_kernel};
pub use timing::{Budget, Sampled, Timing, sample};
