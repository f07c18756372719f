//! Advice on a line of a person's code: the cause, and cures in their own names. `./dev bench advice` times each cure.

mod cause;
mod cures;

pub use cause::Counsel;
