//! A job as code to take away. Only numbers and the library's own names go into it, never a person's text.

mod advice;
mod c;
mod c_fold;
mod finding;
mod formula;
mod listing;
mod npy;
mod python;
mod python_fold;
mod script;
mod source;
mod timing;
mod wgsl;
mod zip;

pub use advice::{Advice, TINY, is_measured};
pub use finding::Finding;
pub use listing::{Exported, Form, listed_values};
pub use npy::npy_header;
pub use source::{BUFFER_FILE, Export, MOST_LISTED};
pub use wgsl::wgsl;
