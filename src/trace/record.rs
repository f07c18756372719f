use super::recorder::Recorder;
use super::schedule::side_by_side;
use super::step::{Step, Trace};
use super::tickets::{TicketCombiner, Tickets};
use crate::cpu::context::Context;
use crate::cpu::output::Output;
use crate::cpu::reader::Computed;
use crate::cpu::rescale::Rescaler;
use crate::cpu::select::boxed;
use crate::cpu::zip::{Combined, Combiner};
use crate::cpu::{rescale, select, zip};
use crate::error::Result;
use crate::gpu::{twin, zip_twin};
use crate::job::{Buffers, Pace, Uninterrupted, ValueAt, finish_now};
use crate::ops::{DType, Number};
use crate::plan::zip::ZipMethod;
use crate::plan::{Method, Plan, Target};
use crate::walk::Event;

impl Trace {
    /// Walks a plan for at most `limit` steps.
    pub fn record(plan: &Plan, buffers: &[ValueAt<'_>], limit: usize) -> Self {
        let buffers = Buffers(buffers);
        if plan.job.check_answerable().is_err() {
            return Self { steps: Vec::new(), complete: true };
        }
        let recorder = Recorder::new(plan, limit);
        let (output, pace) = (Output::nowhere(&plan.job), Pace::new(&recorder, 64));
        let stopped = walk(Context { plan, output: &output, pace: &pace, probe: &recorder }, buffers).is_err();
        let mut trace = recorder.finish();
        trace.complete &= !stopped;
        // It pauses for no one, so it cannot fail.
        _ = finish_now(trace.rescale(plan, buffers));
        // Threads do the same chunks as `simd`, so they are recorded in turn and then laid side by side.
        if let Some(threads) = plan.threads().filter(|_| plan.target == Target::Threads) {
            side_by_side(&mut trace.steps, threads.value);
        }
        trace
    }

    /// Gives doubtful results the second look that a run gives them.
    async fn rescale(&mut self, plan: &Plan, buffers: Buffers<'_>) -> Result<()> {
        let Some(trusted) = rescale::trusted(plan) else { return Ok(()) };
        let pace = Pace::new(&Uninterrupted, u64::MAX);
        let (job, one_array) = (&plan.job, rescale::as_one_array(&plan.job)?);
        let value_at =
            |at: i64| buffers.element(job, if job.is_fused() { job.input_offsets(at as u64) } else { [at, 0] });
        let mut rescaler = Rescaler::new(&one_array, value_at, &pace)?;
        for Step { event, rescaled, .. } in &mut self.steps {
            let Event::Write { outputs, values } = event else { continue };
            for (&output, value) in outputs.iter().zip(values).filter(|(_, value)| !trusted.holds(value.to_f64())) {
                let Some(redone) = rescaler.redo(output).await? else { continue };
                let redone = plan.job.result_type().store(Number::Float(redone));
                *rescaled |= std::mem::replace(value, redone) != redone;
            }
        }
        Ok(())
    }
}

fn walk(context: Context<'_, Recorder<'_>>, buffers: Buffers<'_>) -> Result<()> {
    let Context { plan, pace, probe, .. } = context;
    let tickets = Tickets::new(plan, buffers, probe);
    match &plan.method {
        Method::Gpu(method) => twin::run(context, &method.dispatch, buffers),
        Method::Zip(ZipMethod::Gpu(method)) => zip_twin::run(plan, &method.dispatch, buffers, probe),
        _ if plan.job.destination().is_some() => {
            finish_now(zip::traverse(plan, tickets.memories(), &|| Box::new(tickets.sink()), pace, probe))?;
        }
        _ => reduce(context, buffers.0[0], &TicketCombiner::new(&tickets))?,
    }
    Ok(())
}

/// Narrow integers are walked in 64-bit lanes, which take the same steps to the same results with less code.
fn reduce(context: Context<'_, Recorder<'_>>, value_at: ValueAt<'_>, combiner: &dyn Combiner) -> Result<()> {
    let plan = context.plan;
    macro_rules! reader {
        ($lane:expr) => {
            if plan.job.is_fused() {
                boxed(Combined::new(plan, combiner))
            } else {
                boxed(Computed(|at| $lane(value_at(at))))
            }
        };
    }
    finish_now(match plan.job.dtype {
        DType::F64 => select::for_floats(reader!(Number::to_f64), plan, context),
        dtype if dtype.is_float() => select::for_floats(reader!(|x: Number| x.to_f64() as f32), plan, context),
        _ => select::for_integers(reader!(Number::to_i64), plan, context),
    })
}
