//! Text for people: numbers, coloured spans and terms of art.

pub mod format;
mod glossary;
mod rich;

pub use glossary::{GLOSSARY, Term};
pub(crate) use rich::rich;
pub use rich::{Rich, Span, styled, term};
