//! Copies, combinations and fused reductions.

mod agreement;
mod exports;
mod interface;
mod recorded;
mod samples;
