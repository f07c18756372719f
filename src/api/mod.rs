//! The promised face of the library: work to describe, and ways to run it.

#[cfg(feature = "ndarray")]
mod array;
mod backend;
#[cfg(feature = "gpu")]
mod gpu;
mod reduction;
mod zip;

pub use backend::Backend;
pub use reduction::{Reduced, Reduction};
pub use zip::{Combination, Copying, Written};
