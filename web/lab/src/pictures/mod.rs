//! Drawings, as SVG shapes laid out for a width. Every text in them is escaped.

pub mod array;
pub mod blocks;
pub mod cache;
pub mod code;
mod grid;
mod look;
pub mod memory;
mod output;
pub mod routes;
mod svg;
pub mod timeline;
mod tracks;
pub mod walkers;
pub mod warp;
mod zip;

pub use svg::{Rect, Svg};
