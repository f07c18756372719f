//! The part of Python's grammar that array code and the headers of `.npy` files are written in.

mod block;
mod expression;
mod lines;
mod statement;

pub use block::{Block, Clause, parse_blocks};
pub use expression::{Atom, Mistake, Node, Trailer, parse};
pub use lines::{Line, Listing};
pub use statement::{Import, Parsed, parse_statement};
