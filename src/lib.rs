//! Reductions, copies and broadcasts of strided arrays, on SIMD, threads and WebGPU.
//!
//! The data is read in place, whatever its strides. With the feature `ndarray`, a view goes in and an array comes out:
//!
//! ```
//! # #[cfg(feature = "ndarray")] {
//! use stridelab::{Backend, Op, Reduction};
//!
//! let logits = ndarray::array![[1.0f32, 9.0, 2.0], [7.0, 3.0, 8.0]];
//! let best: ndarray::ArrayD<i32> = Reduction::of(Op::ArgMax).axes(&[1]).run_array(logits.t(), Backend::Simd)?;
//! assert_eq!(best, ndarray::array![1, 0, 1].into_dyn());
//! # }
//! # Ok::<(), stridelab::Error>(())
//! ```
//!
//! Without it, a [`View`] says how an array lies in a slice:
//!
//! ```
//! use stridelab::{Backend, Op, Reduction, View};
//!
//! let data = [1.0f32, 9.0, 2.0, 7.0, 3.0, 8.0];
//! let transposed = View::new(&[3, 2], &[1, 3], 0)?;
//! let best: Vec<i32> = Reduction::new(Op::ArgMax, transposed).axes(&[1]).run(&data, Backend::Simd)?.into_vec()?;
//! assert_eq!(best, [1, 0, 1]);
//! # Ok::<(), stridelab::Error>(())
//! ```
//!
//! [`Copying`] writes a view into a new buffer, and [`Combination`] joins two, or reduces them without a temporary.
//!
//! The feature `threads` adds [`Backend::Threads`] on rayon's pool, `gpu` adds `Gpu` through wgpu, and `files` adds
//! `ArrayFile` for `.npy`, `.npz` and `.safetensors`.

// The rooms, each of which uses only those above it. They are open to the playground and the tests, and not promised.
#[doc(hidden)]
pub mod error;

#[doc(hidden)]
pub mod layout;
#[doc(hidden)]
pub mod ops;
#[doc(hidden)]
pub mod walk;

#[doc(hidden)]
pub mod job;

#[doc(hidden)]
pub mod plan;

#[doc(hidden)]
pub mod cpu;
#[doc(hidden)]
pub mod gpu;

#[doc(hidden)]
pub mod measure;
#[doc(hidden)]
pub mod trace;

#[doc(hidden)]
pub mod code;

#[cfg(feature = "files")]
mod files;
#[doc(hidden)]
pub mod text;

mod api;

pub use api::{Backend, Combination, Copying, Reduced, Reduction, Written};
#[doc(inline)]
pub use error::{Error, ErrorCode};
#[cfg(feature = "files")]
pub use files::{ArrayFile, Entry};
#[cfg(feature = "gpu")]
#[doc(inline)]
pub use gpu::{Gpu, GpuBuffer};
#[doc(inline)]
pub use job::{Data, Scalar, Storage, Values};
#[doc(inline)]
pub use layout::View;
#[doc(inline)]
pub use ops::{Binary, Condition, DType, Op};
#[doc(inline)]
pub use text::{Applied, PastedLayout};
