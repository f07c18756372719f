//! What advice can find.

use stridelab::job::Job;

/// An inner loop shorter than this spends much of its time on starting.
pub const SHORT: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Copies,
    ShortInnerLoop,
    StridedInnerLoop,
    /// The kernel takes one element at a time on any layout.
    Scalar,
    NothingAmiss,
    /// The benchmark has no such case.
    Unmeasured,
}

/// That of the job's elements, were they stored.
pub fn size(job: &Job) -> String {
    match job.view.count() * job.dtype.size() as u64 {
        bytes @ ..1_000_000 => format!("{bytes} bytes"),
        bytes => format!("{} MB", bytes / 1_000_000),
    }
}
