//! Pictures of code that no built-in walker takes: a layout beside its source, a person's loop, and why a line raises.

pub mod loops;
pub mod refusal;
mod ribbon;
pub mod views;
