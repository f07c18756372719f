//! What is exported, and how the code comes by its buffer.

use stridelab::DType;
use stridelab::job::{Contents, Fill, Job};
use stridelab::ops::Number;

/// What exported code reads, if it can neither list nor compute its buffer.
pub const BUFFER_FILE: &str = "buffer.npy";
/// The longest buffer whose values are written into the code.
pub const MOST_LISTED: u64 = 512;

pub struct Export<'a> {
    pub job: &'a Job,
    pub contents: &'a Contents,
    pub keepdims: bool,
    /// Whether the values are a person's own. `contents` need not hold them unless they are few enough to list.
    pub has_own_values: bool,
}

/// How exported code comes by its buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Listed,
    Computed,
    Saved,
}

impl Export<'_> {
    pub(super) fn length(&self) -> u64 {
        self.job.view.buffer_length()
    }

    pub(super) fn source(&self) -> Source {
        let Contents { fill, dtype, copies, .. } = self.contents;
        let rounds = *fill == Fill::Counting && matches!(dtype, DType::F16 | DType::BF16);
        match () {
            () if self.length() <= MOST_LISTED => Source::Listed,
            () if self.has_own_values || !copies.is_empty() || rounds => Source::Saved,
            () => Source::Computed,
        }
    }

    /// The type that [`BUFFER_FILE`] must hold, if the code reads it. Neither C nor NumPy has both short floats.
    pub fn saved_buffer(&self) -> Option<DType> {
        (self.source() == Source::Saved).then(|| held_as(self.job.dtype))
    }

    /// The buffer's values, eight to a line.
    pub(super) fn listed(&self, spell: impl Fn(Number) -> String) -> String {
        let all: Vec<String> = (0..self.length() as i64).map(|offset| spell(self.contents.at(offset))).collect();
        all.chunks(8).map(|line| format!("    {},\n", line.join(", "))).collect()
    }

    pub(super) fn typed(&self) -> impl Iterator<Item = (i64, Number)> {
        let inside = self.contents.typed.iter().filter(|(offset, _)| (*offset as u64) < self.length());
        inside.map(|&(offset, _)| (offset, self.contents.at(offset)))
    }
}

pub fn held_as(dtype: DType) -> DType {
    if dtype.is_float() && dtype.size() == 2 { DType::F32 } else { dtype }
}

pub fn file_stem(job: &Job) -> &'static str {
    match (job.op(), &job.second) {
        (Some(_), _) => "reduce",
        (None, Some(_)) => "combine",
        (None, None) => "copy_view",
    }
}
