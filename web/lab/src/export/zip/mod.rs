//! A copy, a combination or a fused reduction as code to take away.

mod advice;
mod c;
mod inputs;
mod python;

pub use advice::advice;
pub use inputs::ZipExport;
