//! A job is planned once. The `Plan` is a plain value that records every decision with its reason: the backends
//! execute it, the recorder walks it, and the playground draws it.

mod choice;
mod gpu;
mod grid;
pub mod libnd4j;
mod loops;
mod method;
mod numpy;
mod planner;
mod pytorch;
mod repartition;
mod rung;
mod stridelab;
mod target;
mod tuning;
pub mod vector;
pub mod zip;

pub use choice::Choice;
pub use gpu::{Dispatch, GpuKernel, GpuMethod, Pass};
pub use grid::{Chunk, Grid};
pub use libnd4j::{KernelShape, Movement, OdometerMethod, squash};
pub use loops::{Loop, Member, Verdict};
pub use method::{Method, Plan};
pub use planner::Planner;
pub use repartition::{Decision, Repartition, Stage};
pub use rung::Rung;
pub use stridelab::arrange;
pub use target::Target;
pub use tuning::{
    ChunkTuning, GpuLimits, GpuTuning, Libnd4jTuning, MixedTuning, Switch, Tuning, VectorTuning, ZipTuning,
};
pub use vector::{Kernel, VectorMethod};
