//! What NumPy's and PyTorch's calls do, each by its own library's rules.

mod arguments;
mod arithmetic;
mod call;
mod constructors;
mod conversions;
mod dispatch;
mod einops;
mod indexing;
mod layouts;
mod reductions;
mod spellings;
mod types;
mod views;

pub use arguments::Argument;
pub use arithmetic::operator;
pub use call::Call;
pub use dispatch::{function, member, method, property};
pub use indexing::index;
pub use spellings::{NUMPY_ONLY, PYTORCH_ONLY, has_method};
