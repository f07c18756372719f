//! Reads printed layouts and values, and view expressions. Text is only ever parsed, never run.

mod expression;
mod paste;
mod pasted;
mod printed;
mod values;

pub use expression::{Applied, Derivation, Halt, ViewStep};
pub use pasted::{Paste, PasteReading, PastedLayout};
