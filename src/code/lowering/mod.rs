//! Turns a block of Python into a routine. Each file knows more of Python than the one before it.

mod builder;

mod arithmetic;

mod names;

mod expressions;

mod statements;

pub use builder::Kind;
pub use names::Lowered;
pub use statements::lower;
