//! Lines: a plain sum or extreme may take sixteen lanes at a time, in the elements' own type. The kernel, its tiles
//! and their order stay as they are, so a walk draws the same kernel with four lanes.

use crate::job::Job;
use crate::ops::{End, FoldKind, Map, Recipe};
use crate::plan::tuning::VectorTuning;

/// The most elements of a run that go into one sum, which so neither overflows nor drifts.
pub const LONGEST_LINED: u64 = 4096;

/// The elements in a line, which is never longer than the widest vector.
pub const fn line_length(element_size: usize) -> usize {
    if element_size > 4 { 8 } else { 16 }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineFold {
    Sum,
    Extreme(End),
    ArgExtreme(End),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lines {
    pub fold: LineFold,
    /// A narrower tile is left to the four lanes.
    pub length: u64,
    /// An index op counts rows in the elements' own type.
    pub most_rows: u64,
}

impl Lines {
    pub(super) fn new(job: &Job, tuning: &VectorTuning, sums_plainly: bool) -> Option<Self> {
        let size = job.dtype.size();
        let suits = size as u64 <= tuning.widest_lined && (size < 4 || job.dtype.is_float());
        let fold = plain_fold(job).filter(|_| suits && !sums_plainly && !job.is_fused())?;
        let counts_in_bytes = size == 1 && matches!(fold, LineFold::ArgExtreme(_));
        Some(Self {
            fold,
            length: line_length(size) as u64,
            most_rows: if counts_in_bytes { 128 } else { LONGEST_LINED },
        })
    }
}

/// `None` unless the op adds or compares the elements just as they are.
pub fn plain_fold(job: &Job) -> Option<LineFold> {
    let Recipe { map, fold, .. } = job.recipe();
    match fold.end() {
        _ if map != Map::Identity || fold.skips_nan() => None,
        Some(end) => Some(if fold.is_indexed() { LineFold::ArgExtreme(end) } else { LineFold::Extreme(end) }),
        None => (fold == FoldKind::Sum).then_some(LineFold::Sum),
    }
}
