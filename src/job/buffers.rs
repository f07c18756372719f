use super::work::Job;
use crate::ops::Number;

/// A buffer, as a function of the offset.
pub type ValueAt<'a> = &'a (dyn Fn(i64) -> Number + Sync);

/// The buffers of a walk, one for each input.
#[derive(Clone, Copy)]
pub struct Buffers<'a>(pub &'a [ValueAt<'a>]);

impl Buffers<'_> {
    /// What a job makes of the inputs at these offsets: the element that it folds, or the one that it stores.
    pub fn element(self, job: &Job, [x, y]: [i64; 2]) -> Number {
        match (&job.second, job.destination()) {
            (Some(second), _) => second.op.apply(second.dtype, self.0[0](x), self.0[1](y)),
            (None, Some(destination)) => destination.dtype.cast(self.0[0](x)),
            (None, None) => self.0[0](x),
        }
    }
}
