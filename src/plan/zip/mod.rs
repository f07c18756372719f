//! The plans of a zip: a copy or a combination, in which several offsets move together.

mod gpu;
mod load;
mod method;
mod prefetch;
mod shape;
mod shuffle;
mod tiling;

pub use gpu::{GpuZip, ZipDispatch, ZipKernel};
pub use load::{Load, Transpose};
pub use method::{TileMethod, ZipMethod, plan};
pub use prefetch::{LINE_BYTES, Prefetch};
pub use shape::grow_tile;
pub use shuffle::{Shuffle, Term};
pub use tiling::Tiling;
