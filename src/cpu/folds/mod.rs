//! The folds. Each is written once, for single elements and for vectors, and every traversal uses it.

mod arg_extreme;
mod arithmetic;
mod erased;
mod extreme;
mod fold;
mod log_sum_exp;
mod moments;
mod scaled_product;
mod skip_nan;
mod winner;

pub use arg_extreme::ArgExtreme;
pub use arithmetic::{Product, Sum, UnblockedSum, WideSum};
pub use erased::Erased;
pub use extreme::Extreme;
pub use fold::{Fold, Join, Rows};
pub use log_sum_exp::LogSumExp;
pub use moments::Moments;
pub use scaled_product::ScaledProduct;
pub use skip_nan::{NanExtreme, NanSum};
pub use winner::{PackedWinner, WideWinner, Winner};
