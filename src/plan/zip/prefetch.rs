//! Which inputs have each tile's cache lines fetched before it is loaded.
//!
//! A processor fetches ahead only along long streams. A load that keeps jumping waits for each line in turn, unless one
//! element of every line has been read first, in the order of memory. `cpu/zip/prefetch.rs` does that.

use super::load::Load;
use crate::job::Operand;
use crate::plan::loops::Loop;

pub const LINE_BYTES: u64 = 64;
/// A load that reads more than this before it jumps is a stream.
const STREAM_BYTES: u64 = 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct Prefetch {
    /// The loops that make one gapless run of the input's tile.
    pub run: Vec<usize>,
    /// The loops that lead from one such run to another, the slowest first.
    pub between: Vec<usize>,
}

impl Prefetch {
    /// `size` is that of an element.
    pub(super) fn new(loops: &[Loop], shape: &[u64], input: Operand, load: &Load, size: u64) -> Option<Self> {
        let at_a_time = match load {
            Load::InPlace | Load::Splat => return None,
            // Shuffles follow each run of the input to its end.
            Load::Shuffle(_) => u64::MAX,
            Load::Runs => shape[shape.len() - 1],
            Load::Transpose(transpose) => transpose.along.iter().map(|&place| shape[place]).product(),
            Load::Gather => 1,
        };
        let stride = |place: usize| loops[place].strides[input].unsigned_abs();
        let mut rest: Vec<usize> = (0..loops.len()).filter(|&place| stride(place) != 0).collect();
        let (mut run, mut between, mut span) = (Vec::new(), Vec::new(), 1);
        while let Some(fastest) = (0..rest.len()).min_by_key(|&at| stride(rest[at])) {
            let place = rest.remove(fastest);
            if stride(place) <= span {
                span += stride(place) * (shape[place] - 1);
                run.push(place);
            } else {
                between.insert(0, place);
            }
        }
        (at_a_time.min(span) * size <= STREAM_BYTES && span * size >= 2 * LINE_BYTES).then_some(Self { run, between })
    }
}
