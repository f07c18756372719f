//! Hands a plan to the backend that it is for.

use super::context::Context;
use super::cursors::Feed;
use super::output::Output;
use super::results::Results;
use super::select::Visitor;
use super::simd::RunFold;
use super::source::Source;
use super::zip::Fused;
use super::{naive, odometer, rescale, select, simd, zip};
use crate::error::{ErrorCode, Result};
use crate::job::{Host, Inputs, Job, Pace, Storage, Task, Values};
use crate::plan::{Method, Plan, Target};
use crate::walk::{Probe, Unwatched};

/// The elements between two looks at the clock: a few milliseconds of the slowest op on the slowest backend.
const PACE_INTERVAL: u64 = 1 << 15;

/// Runs a reduction.
pub async fn run<'a>(plan: &Plan, inputs: impl Into<Inputs<'a>>, host: &dyn Host) -> Result<Values> {
    let inputs = checked(plan, inputs.into())?;
    let mut values = room_for_result(&plan.job, host)?;
    reduce_inputs(plan, inputs, (&mut values).into(), host).await?;
    Ok(values)
}

/// Runs a reduction whose results are to be the input of another job.
pub async fn run_into_buffer(plan: &Plan, inputs: Inputs<'_>, host: &dyn Host) -> Result<Storage> {
    let (inputs, dtype, length) = (checked(plan, inputs)?, plan.job.result_type(), plan.job.outputs);
    let mut buffer = host.spare_buffer(dtype, length).map_or_else(|| Storage::zeroed(dtype, length), Ok)?;
    reduce_inputs(plan, inputs, (&mut buffer).into(), host).await?;
    Ok(buffer)
}

/// Natively every kernel is compiled here, and not again in each crate that runs one. The page runs none, so for
/// WebAssembly they are left to the crate that wants them.
#[cfg_attr(target_arch = "wasm32", inline)]
#[cfg_attr(not(target_arch = "wasm32"), inline(never))]
fn reduce_inputs<'a>(plan: &'a Plan, inputs: Inputs<'a>, results: Results<'a>, host: &'a dyn Host) -> Task<'a, ()> {
    Box::pin(async move {
        match inputs {
            Inputs::One([data]) => reduce(plan, data, results, host).await,
            inputs => reduce(plan, &Fused::new(plan, inputs), results, host).await,
        }
    })
}

/// Runs a copy or a combination, and gives the destination's whole buffer.
pub async fn run_zip<'a>(plan: &Plan, inputs: impl Into<Inputs<'a>>, host: &dyn Host) -> Result<Storage> {
    let (job, inputs) = (&plan.job, checked(plan, inputs.into())?);
    let (dtype, length) = (job.result_type(), job.result_length());
    // Gaps must hold zeros.
    let spare = if length == job.outputs { host.spare_buffer(dtype, length) } else { None };
    let mut result = spare.map_or_else(|| Storage::zeroed(dtype, length), Ok)?;
    zip::run(plan, inputs, result.bytes_mut(), &Pace::new(host, PACE_INTERVAL)).await?;
    Ok(result)
}

fn checked<'a>(plan: &Plan, inputs: Inputs<'a>) -> Result<Inputs<'a>> {
    assert!(inputs.all().iter().all(|data| data.dtype() == plan.job.input_type()), "the job is for another type");
    check(plan, &inputs.lengths()).map(|()| inputs)
}

pub fn check(plan: &Plan, lengths: &[u64]) -> Result<()> {
    if plan.target == Target::Threads && !cfg!(feature = "threads") {
        return Err(ErrorCode::Unsupported.because("the threads backend needs a build with the feature \"threads\""));
    }
    plan.job.check_runnable(lengths)
}

/// The plan must have been checked against the source.
#[cfg(feature = "ndarray")]
pub async fn run_on<'a>(plan: &Plan, source: impl Source<'a>, host: &dyn Host) -> Result<Values> {
    let mut values = room_for_result(&plan.job, host)?;
    reduce(plan, source, (&mut values).into(), host).await?;
    Ok(values)
}

async fn reduce<'a>(plan: &Plan, source: impl Source<'a>, results: Results<'_>, host: &dyn Host) -> Result<()> {
    let trusted = rescale::trusted(plan);
    let (output, pace) = (Output::new(&plan.job, results).checking(trusted), Pace::new(host, PACE_INTERVAL));
    select::for_source(source, plan, Context { plan, output: &output, pace: &pace, probe: &Unwatched }).await?;
    match trusted.filter(|_| output.has_doubts()) {
        Some(trusted) => rescale::mend(plan, source, trusted, &pace, results).await,
        None => Ok(()),
    }
}

fn room_for_result(job: &Job, host: &dyn Host) -> Result<Values> {
    let fits = |spare: &Values| (spare.as_data().dtype(), spare.as_data().length()) == (job.result_type(), job.outputs);
    host.spare_result().filter(fits).map_or_else(|| Values::zeroed(job.result_type(), job.outputs as usize), Ok)
}

impl<'a, 'source: 'a, P: Probe> Visitor<'source, P> for Context<'a, P> {
    type Answer = Task<'a, ()>;

    fn visit<F: RunFold>(self, fold: F, feed: Box<dyn Feed<F, P> + 'source>) -> Task<'a, ()> {
        match &self.plan.method {
            Method::Empty => {
                self.output.fill_for_nothing(self.probe);
                Box::pin(async { Ok(()) })
            }
            Method::Naive => Box::pin(naive::reduce(self, fold, feed)),
            Method::Odometer(method) => Box::pin(odometer::reduce(self, method, fold, feed)),
            Method::Vector(method) => Box::pin(simd::reduce(self, method, fold, feed)),
            Method::Gpu(_) | Method::Zip(_) => {
                Box::pin(async { Err(ErrorCode::Unsupported.because("the plan is not of a reduction on the CPU")) })
            }
        }
    }
}
