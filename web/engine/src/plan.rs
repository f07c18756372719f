//! Plans, which need no buffer.

use stridelab::DType;
use stridelab::job::Operand;
use stridelab::plan::{Loop, Planner, Tuning, libnd4j};
use stridelab_protocol::{Failure, LoopSpec, PlanReply, PlanRequest, ZipLoop, ZipPlanReply, from_js, to_js};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn plan(request: JsValue, pool: u32) -> Result<JsValue, Failure> {
    let PlanRequest { job, dtype, planner, order, threads } = from_js(request)?;
    let job = job.job_to_plan(dtype.map_or(DType::F32, |named| named.0))?;
    let mut tuning = Tuning::timed(threads.wanted(pool)?);
    tuning.libnd4j.order = order.map(|named| named.0);
    Ok(to_js(&match planner.map_or(Planner::Stridelab, |named| named.0) {
        Planner::Libnd4j => {
            let (repartition, method) = libnd4j::plan(&job, &tuning);
            PlanReply {
                loops: listed(&repartition.loops),
                threads: Some(method.threads.value as f64),
                movement: Some(method.movement.value.to_string()),
                kernels: Some(method.kernels().map(|kernel| kernel.value.to_string()).collect()),
            }
        }
        other => PlanReply { loops: listed(&other.repartition(&job, &tuning)?.loops), ..PlanReply::default() },
    }))
}

#[wasm_bindgen(js_name = planZip)]
pub fn plan_zip(request: JsValue) -> Result<JsValue, Failure> {
    let PlanRequest { job, planner, .. } = from_js(request)?;
    let job = job.job_to_plan(DType::F32)?;
    let repartition = planner.map_or(Planner::Stridelab, |named| named.0).repartition(&job, &Tuning::default())?;
    let zipped = |each: &Loop| ZipLoop {
        size: each.size as f64,
        strides: job.arrays().into_iter().map(|array| each.strides[array] as f64).collect(),
    };
    let axes = &repartition.stages[0].loops;
    Ok(to_js(&ZipPlanReply {
        shape: axes.iter().map(|axis| axis.size as f64).collect(),
        out_strides: axes.iter().map(|axis| axis.strides[Operand::Output] as f64).collect(),
        loops: repartition.loops.iter().map(zipped).collect(),
    }))
}

fn listed(loops: &[Loop]) -> Vec<LoopSpec> {
    loops
        .iter()
        .map(|each| LoopSpec { size: each.size as f64, stride: each.stride() as f64, reduced: each.reduced })
        .collect()
}
