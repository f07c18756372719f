//! The library's values to and from plain JavaScript objects, for the engine's two modules and the page.

mod object;
mod request;

pub use object::{byte_array, object, thrown, typed_array, view_fields};
pub use request::Request;
