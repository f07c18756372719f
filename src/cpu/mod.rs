//! The four CPU backends.

mod conversion;
mod cursors;
pub(crate) mod folds;
mod gather;
pub(crate) mod lanes;
mod naive;
mod odometer;
pub(crate) mod output;
pub(crate) mod reader;
pub(crate) mod select;
mod shuffles;
pub(crate) mod simd;

pub(crate) use cursors::Feed;

use crate::data::{Data, Values};
use crate::error::{ErrorCode, Result};
use crate::named_enum;
use crate::pace::{Host, Pace, Task};
use crate::plan::Tuning;
use crate::problem::Problem;
use crate::walk::{Probe, Unwatched};
use output::Output;
use select::Visitor;
use simd::RunFold;

/// The elements between two looks at the clock: a few milliseconds of the slowest op on the slowest backend.
const PACE_INTERVAL: u64 = 1 << 15;

named_enum! {
    /// A way to run a reduction on the CPU.
    #[non_exhaustive]
    Backend, "backend" {
        /// Divides every flat index into coordinates; the reference for the others:
        Naive = "naive",
        /// libnd4j's plan and scalar kernels:
        Odometer = "odometer",
        /// Stridelab's plan with 128-bit vectors:
        Simd = "simd",
        /// The same on rayon's pool, with the same results bit for bit. Needs the feature
        Threads = "threads",
    }
}

impl Backend {
    pub(crate) fn threads_on_offer(self) -> u64 {
        #[cfg(feature = "threads")]
        if self == Self::Threads {
            return rayon::current_num_threads() as u64;
        }
        1
    }
}

pub async fn run(
    problem: &Problem,
    data: Data<'_>,
    backend: Backend,
    tuning: &Tuning,
    host: &dyn Host,
) -> Result<Values> {
    if backend == Backend::Threads && !cfg!(feature = "threads") {
        return Err(ErrorCode::Unsupported.because("the threads backend needs a build with the feature \"threads\""));
    }
    problem.check_runnable(data.length())?;
    let fits = |spare: &Values| {
        (spare.as_data().dtype(), spare.as_data().length()) == (problem.result_type(), problem.outputs)
    };
    let fresh = || Values::zeroed(problem.result_type(), problem.outputs as usize);
    let mut values = host.spare_result().filter(fits).map_or_else(fresh, Ok)?;
    let (output, pace) = (Output::new(problem, &mut values), Pace::new(host, PACE_INTERVAL));
    let run = Run { problem, tuning, output: &output, pace: &pace, probe: &Unwatched };
    select::for_data(data, problem, tuning, (run, backend)).await?;
    Ok(values)
}

/// Everything about a run that does not depend on the fold.
pub(crate) struct Run<'a, P> {
    pub problem: &'a Problem,
    pub tuning: &'a Tuning,
    pub output: &'a Output<'a>,
    pub pace: &'a Pace<'a>,
    pub probe: &'a P,
}

impl<'a, P: Probe> Visitor<'a, P> for (Run<'a, P>, Backend) {
    type Answer = Task<'a, ()>;

    fn visit<F: RunFold>(self, fold: F, feed: Box<dyn Feed<F, P> + 'a>) -> Task<'a, ()> {
        let (run, backend) = self;
        match backend {
            _ if run.problem.view.count() == 0 => {
                run.output.fill(fold.value(fold.empty()), run.probe);
                Box::pin(async { Ok(()) })
            }
            Backend::Naive => Box::pin(naive::reduce(run, fold, feed)),
            Backend::Odometer => Box::pin(odometer::reduce(run, fold, feed)),
            Backend::Simd | Backend::Threads => Box::pin(simd::reduce(run, fold, feed, backend == Backend::Threads)),
        }
    }
}
