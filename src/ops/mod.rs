//! The table of operations, their conditions, and the element types.

mod binary;
mod condition;
mod dtype;
mod names;
mod number;
mod range;
mod recipe;
mod table;

pub use binary::Binary;
pub use condition::{Condition, Interval, Test};
pub use dtype::{DType, round_to_odd};
pub use number::Number;
pub use range::Trusted;
pub use recipe::{End, Family, Finish, FoldKind, Map, Parameter, Recipe};
pub use table::Op;
