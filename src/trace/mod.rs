//! Recorded walks: the kernels that Race times, run over a computed buffer with a probe attached.

mod cache;
mod counters;
mod record;
mod recorder;
mod schedule;
mod step;
mod tickets;

pub use cache::{Cache, CacheModel, Held, Line, Miss, Totals, Touch};
pub use counters::Counters;
pub use step::{Scope, Step, Trace};
