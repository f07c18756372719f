//! Copies and combinations on the CPU, and the stage through which a fused reduction reads two inputs.
//!
//! Moving elements and computing with them are kept apart. What moves them is compiled for each size, and what computes
//! sees only straight rows. So there is no kernel for each op, type and layout.

mod cast;
mod elementwise;
mod fused;
mod loader;
mod prefetch;
mod rows;
mod run;
mod scalar;
mod sink;
mod tiler;
mod transpose;

pub use fused::{Combined, Combiner, Fused};
pub use run::{run, traverse};
pub use sink::{Places, Sink};
pub use tiler::{Tiler, Tiles};
