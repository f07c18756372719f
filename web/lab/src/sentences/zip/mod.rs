//! What Explore says of a copy, a combination or a fused reduction.

mod headline;
mod listing;
mod plan;

pub use headline::of_step;
pub use listing::listing;
pub use plan::{chosen_loads, library_note, merge_test};
