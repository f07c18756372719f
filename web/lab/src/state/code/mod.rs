//! The code on the page: what it makes, which line is selected, and how it goes with the builder.

mod rewrite;
mod script;
mod selection;
mod spelling;
mod subject;

pub use rewrite::rewritten;
pub use script::Script;
pub use selection::{Code, Drawn, Sight};
pub use spelling::{reduction_call, type_in};
