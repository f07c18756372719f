//! The Stridelab plan for `simd` and `threads`: a kernel, its tile, and the chunks that threads claim.
//!
//! Each kernel has a file here, with its fields and the rule for its tile. `cpu/simd` runs them.

mod across;
mod along;
mod bundled;
mod chunks;
mod interleaved;
mod kernel;
mod lines;
mod method;
mod mixed;
mod nest;
mod staging;
mod tile;

pub use across::Across;
pub use along::{Along, MOST_BLOCKS};
pub use bundled::{Bundled, MOVE_BYTES, Runs};
pub use interleaved::Interleaved;
pub use kernel::Kernel;
pub use lines::{LONGEST_LINED, LineFold, Lines, line_length};
pub use method::{VectorMethod, plan};
pub use mixed::Mixed;
pub use staging::Staging;
pub use tile::{STREAMS, TileShape};
