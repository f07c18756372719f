//! The crate argminmax, which takes one slice at a time.

use argminmax::ArgMinMax;
use stridelab::Op;

use crate::job::Job;
use crate::timing::{Timed, time};

/// `argmax` skips NaNs, which makes it the quicker of the crate's two.
pub fn ways<T>(job: &Job, data: &[T]) -> Vec<Timed>
where
    for<'a> &'a [T]: ArgMinMax,
{
    if job.op != Op::ArgMax || !job.layout.pick(&[job.kept(), job.axes.clone()].concat()).is_dense() {
        return vec![];
    }
    let length = job.layout.pick(&job.axes).count();
    vec![time(|| data.chunks_exact(length).map(|lane| lane.argmax() as u32).collect())]
}
