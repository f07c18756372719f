//! The table of operations, their conditions, and the element types.

mod condition;
mod dtype;
mod number;
mod table;

pub use condition::{Condition, Interval, Test};
pub use dtype::DType;
pub use number::Number;
pub use table::{Finish, FoldKind, Map, Op, Parameter, Recipe};
