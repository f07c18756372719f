//! Reductions over strided arrays, on SIMD, threads and WebGPU.
//!
//! A [`View`] says how an array lies in a buffer, and a [`Reduction`] says what to compute over which axes.
//! The data is read in place, whatever the strides.
//!
//! ```
//! use stridelab::{Backend, Op, Reduction, Values, View};
//!
//! let data = [1.0f32, 9.0, 2.0, 7.0, 3.0, 8.0];
//! let transposed = View::new(&[3, 2], &[1, 3], 0)?;
//! let result = Reduction::new(Op::ArgMax, transposed).axes(&[1]).run(&data, Backend::Simd)?;
//! assert_eq!(result.values, Values::I32(vec![1, 0, 1]));
//! # Ok::<(), stridelab::Error>(())
//! ```
//!
//! The feature `threads` adds [`Backend::Threads`] on rayon's pool, `gpu` adds `Gpu` through wgpu, and `files` adds
//! `ArrayFile` for `.npy`, `.npz` and `.safetensors`.

mod contents;
mod cpu;
mod data;
mod error;
mod export;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "gpu")]
mod gpu;
mod layout;
mod measure;
mod names;
mod ops;
mod pace;
mod plan;
mod problem;
mod reduction;
mod shader;
mod sorting;
mod storage;
mod text;
mod trace;
mod walk;

pub use cpu::Backend;
pub use data::{Data, Values};
pub use error::{Error, ErrorCode};
#[cfg(feature = "files")]
pub use files::{ArrayFile, Entry};
#[cfg(feature = "gpu")]
pub use gpu::{Gpu, GpuBuffer};
pub use layout::View;
pub use ops::{Condition, DType, Op};
pub use reduction::{Reduced, Reduction};
pub use storage::Storage;
pub use text::{Applied, PastedLayout};

/// What the playground, the engine and the tests need. None of it is promised to stay.
#[doc(hidden)]
pub mod internals {
    pub use crate::contents::{Contents, Fill};
    pub use crate::cpu::run as run_on_cpu;
    pub use crate::error::{Result, invalid, zeroed};
    pub use crate::export::*;
    #[cfg(feature = "gpu")]
    pub use crate::gpu::{GpuOptions, GpuTiming};
    pub use crate::layout::*;
    pub use crate::measure::*;
    pub use crate::names::{quoted, unknown};
    pub use crate::ops::*;
    pub use crate::pace::{Host, Task, Uninterrupted, finish_now};
    pub use crate::plan::*;
    pub use crate::problem::*;
    pub use crate::shader::shader_variants;
    pub use crate::sorting::sort_few;
    pub use crate::text::{Derivation, Halt, LONGEST_TEXT, Library, Paste, PasteReading, ViewStep};
    pub use crate::trace::*;
    pub use crate::walk::*;
}
