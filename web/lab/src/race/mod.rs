//! Races and sweeps: what is measured, what came of it, and how that is told and stored.

pub mod chart;
pub mod csv;
mod duel;
pub mod growth;
mod heat;
pub mod kernels;
mod loops;
mod outcome;
pub mod report;
mod setup;
pub mod stored;
mod sweep;
pub mod why;

pub use duel::{Duel, Duellist};
pub use heat::Heat;
pub use loops::{RacedLoop, RacedLoops, race_loops};
pub use outcome::{Check, Contender, GpuPhases, Machine, Outcome, Timed};
pub use setup::{Setup, USUAL_SIZE};
pub use sweep::{Stop, Swept};
