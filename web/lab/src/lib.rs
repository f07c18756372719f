//! All that the playground knows, with no browser: its state, its scenes, and every sentence and picture made of them.
//!
//! Each module uses only those above it. `web/app` shows what they give and sends edits back.

pub mod words;

pub mod state;

pub mod explore;

pub mod sentences;

pub mod pictures;

pub mod export;
pub mod learn;
pub mod own;
pub mod race;

pub mod counsel;
