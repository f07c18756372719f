//! The folds of `shaders/folds`, one file for each. Beside its shader's text, each has a twin that does the same f32
//! arithmetic in the same order.

mod count;
mod extreme;
mod fold;
mod log_sum_exp;
mod moments;
mod nan_sum;
mod product;
mod select;
mod sum;

pub use fold::{ShaderFold, State};
pub use select::GpuFold;
