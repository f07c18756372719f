//! What is said of the code: under each line, above its picture, and where it raises.

pub mod facts;
pub mod layouts;
pub mod loops;
pub mod marks;
pub mod refusals;
pub mod tally;
pub mod ways_out;
