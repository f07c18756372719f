//! Ways to move through a shape, and the probe that watches a kernel do it.

mod coordinates;
mod odometer;
mod probe;

pub use coordinates::{coordinates_of, index_of, offset_by_division};
pub use odometer::{Odometer, Turn, Wheel};
pub use probe::{Combining, Element, Event, Probe, Reading, Running, Unwatched};
