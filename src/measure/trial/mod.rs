//! Puts a GPU through checked cases and a benchmark, and writes a report. The page's "Test this GPU" and
//! `./dev bench gpu` both run this.

mod benchmark;
mod cases;
mod checked;

pub use benchmark::benchmark;
pub use cases::{Verdict, check_cases};
