//! Every sentence of Explore is read back from its text and held to an oracle, over random layouts, ops and walkers.
//!
//! A sentence that no rule knows fails, and so does a rule that no sentence meets.

#[path = "../../../../tests/support/oracle.rs"]
mod oracle;

mod captions;
mod examples;
mod headlines;
mod plans;
mod released;
mod rules;
mod states;
mod warps;
mod world;
mod zips;
