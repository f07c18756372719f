//! Coloured text and SVG. Both escape every string, so nothing that a user types can become markup.

mod drawing;
pub mod format;
mod rich;
mod svg;

pub use drawing::Drawing;
pub(crate) use rich::rich;
pub use rich::{Rich, styled, term};
pub use svg::{Rect, Svg};
