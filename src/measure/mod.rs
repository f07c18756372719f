//! What a race needs: honest timing, a check of each result, the bandwidth ceiling, and a copy to compare with.

mod bandwidth;
mod check;
mod copy;
mod timing;

pub use bandwidth::read_through;
pub use check::{Agreement, compare};
pub use copy::copy_reduced_last;
pub use timing::{Budget, Sampled, Timing, sample};
