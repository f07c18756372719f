//! The reader of code, for workers. It is built for size, and loads on first use. None of this is promised.

mod export;
mod json;
mod lessons;
mod loops;
mod text;
