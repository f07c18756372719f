//! The code on the page: what is said of it, how it goes with the builder, and what its buttons do.

mod builder;
mod counsel;
mod duels;
mod loops;
mod offers;
mod pictures;
mod programs;
mod selection;
