//! Several arrays side by side: their elements, their buffers, and the plan that they must all agree to.

mod arrays;
mod merges;
mod ribbons;

pub use arrays::arrays;
pub use merges::merges;
pub use ribbons::ribbons;
