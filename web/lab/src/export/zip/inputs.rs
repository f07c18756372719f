use stridelab::error::{Result, invalid};
use stridelab::job::{Contents, Job, Params};
use stridelab::layout::Axes;
use stridelab::{DType, Op};

use crate::export::source::Export;
use crate::state::Subject;

pub struct ZipExport {
    pub(super) job: Job,
    pub(super) keepdims: bool,
    /// Each input with its own shape, as a job that reduces nothing.
    inputs: Vec<(Job, Contents)>,
}

impl ZipExport {
    pub fn new(subject: &Subject) -> Result<Self> {
        let job = subject.job()?;
        job.check_runnable_at_all()?;
        let views = [subject.view(), subject.y()].into_iter();
        let input = |(contents, view): (_, Result<_>)| {
            Ok((Job::new(view?, Axes::default(), Op::Sum, subject.dtype, Params::default())?, contents))
        };
        let inputs = subject.all_contents().into_iter().zip(views).map(input).collect::<Result<_>>()?;
        let export = Self { job, keepdims: subject.keepdims, inputs };
        if export.inputs().skip(1).any(|(_, y)| y.saved_buffer().is_some()) {
            return Err(invalid(
                "the second input has more values than code can list, and no formula; make it smaller",
            ));
        }
        Ok(export)
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = (&'static str, Export<'_>)> {
        let exports = self.inputs.iter().map(|(job, contents)| Export {
            job,
            contents,
            keepdims: false,
            has_own_values: contents.given.is_some(),
        });
        ["x", "y"].into_iter().zip(exports)
    }

    /// As `Export::saved_buffer`, for `x`.
    pub fn saved_buffer(&self) -> Option<DType> {
        self.inputs().next()?.1.saved_buffer()
    }

    /// The type of the elements that are stored or folded.
    pub(super) fn made_type(&self) -> DType {
        self.job.destination().map_or(self.job.dtype, |destination| destination.dtype)
    }
}
