//! What Explore says. Each sentence is a function of the scene, and `tests/sentences` holds its numbers to an oracle.

pub mod as_loop;
pub mod cache;
pub mod captions;
pub mod code;
mod combines;
pub mod headline;
mod lines;
pub mod listing;
mod names;
pub mod overview;
mod reads;
pub mod reasons;
mod starts;
mod states;
pub mod view_steps;
pub mod warps;
mod zip;

pub use names::Said;
