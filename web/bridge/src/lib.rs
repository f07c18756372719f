//! The library's values to and from plain JavaScript objects, for the engine's two modules and the page.

mod object;
mod request;

pub use object::{byte_array, known_string, new_bytes, object, thrown, view_fields};
pub use request::Request;
