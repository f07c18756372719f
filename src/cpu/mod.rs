//! The four CPU backends. They execute a plan, and choose nothing.

mod bundle;
pub(crate) mod context;
mod conversion;
mod cursors;
mod dealer;
pub(crate) mod folds;
mod gather;
pub(crate) mod lanes;
mod lines;
pub(crate) mod memory;
mod naive;
mod odometer;
pub(crate) mod output;
pub(crate) mod pool;
pub(crate) mod reader;
pub(crate) mod rescale;
mod results;
mod run;
pub(crate) mod scatter;
pub(crate) mod select;
mod shuffles;
mod simd;
pub(crate) mod source;
mod square;
mod survey;
pub(crate) mod window;
pub(crate) mod zip;

#[cfg(feature = "ndarray")]
pub(crate) use run::{check, run_on};
pub use run::{run, run_into_buffer, run_zip};
