use crate::cpu;
use crate::error::Result;
use crate::gpu::{Gpu, GpuBuffer};
use crate::job::{Host, Inputs};
use crate::measure::check::{Agreement, Reference};
use crate::plan::{Plan, Target, Tuning};

/// Runs a plan on the GPU, and holds it to what a CPU backend makes of the same job and data.
pub async fn compared(
    gpu: &Gpu,
    plan: &Plan,
    (inputs, buffers): (Inputs<'_>, &[&GpuBuffer]),
    reference: Target,
    host: &dyn Host,
) -> Result<Agreement> {
    let on_cpu = Plan::new(&plan.job, reference, &Tuning::default());
    if plan.job.destination().is_some() {
        let (got, wanted) = (gpu.read_zip(buffers, plan, host).await?.0, cpu::run_zip(&on_cpu, inputs, host).await?);
        return Ok(Agreement::of_buffers((&got).into(), (&wanted).into()));
    }
    let wanted = Reference::new(cpu::run(&on_cpu, inputs, host).await?, &plan.job, inputs, host).await?;
    Ok(wanted.compare(&gpu.run(buffers, plan, host).await?.0))
}
