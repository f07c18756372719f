//! Sums and extremes a line at a time, in the elements' own type and in the widest vectors that the processor has.
//! Only what is left of a tile is widened for the kernel. A row's last line overlaps the one before, so none has a tail.

mod columns;
mod folded;
mod formats;
mod order;
mod reader;
mod rows;
mod words;

pub use folded::{Folded, LineReader};
pub use formats::{Bf16, Boolean, F16, I8, I16, U8, U16};
#[cfg(target_arch = "x86_64")]
pub use formats::{F32, F64};
pub use reader::Lined;
