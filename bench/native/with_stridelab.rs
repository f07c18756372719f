//! Stridelab, through its public interface. Each call plans anew.

use stridelab::{Backend, Data, Reduction, Values, View};

use crate::job::Job;
use crate::timing::{Timed, median};

pub fn time(job: &Job, data: Data, backend: Backend) -> Timed {
    let shape: Vec<_> = job.layout.shape.iter().map(|&size| size as u64).collect();
    let signed = |list: &[usize]| list.iter().map(|&number| number as i64).collect::<Vec<_>>();
    let view = View::new(&shape, &signed(&job.layout.strides), 0).expect("the view is valid");
    let reduction = Reduction::new(job.op, view).axes(&signed(&job.axes));
    let (seconds, reduced) = median(|| reduction.run(data, backend).expect("the job is valid"));
    let answer = match reduced.values {
        Values::F32(values) => values.into_iter().map(f64::from).collect(),
        Values::I32(values) => values.into_iter().map(f64::from).collect(),
        Values::I64(values) => values.into_iter().map(|value| value as f64).collect(),
        _ => unreachable!("no job gives another type"),
    };
    Timed { seconds, answer }
}
