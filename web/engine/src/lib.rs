//! The engine's WebAssembly half. `js/worker.js` is its only caller, so none of this is promised.

mod buffer;
mod files;
mod host;
mod parcel;
mod race;
mod run;

use std::sync::OnceLock;

use js_sys::Array;
use stridelab::internals::{Choice, Libnd4jPlan, Loop, Planner, Result, StridelabPlan};
use stridelab_bridge::{Request, object, thrown};
use wasm_bindgen::prelude::*;
#[cfg(feature = "threads")]
pub use wasm_bindgen_rayon::init_thread_pool;

/// A panic on a pool thread would hang the pool in silence, so every thread reports to the page on this channel.
#[wasm_bindgen(js_name = reportPanicsTo)]
pub fn report_panics_to(channel: String) {
    static CHANNEL: OnceLock<String> = OnceLock::new();
    CHANNEL.get_or_init(|| channel);
    std::panic::set_hook(Box::new(|panic| {
        if let Some(Ok(channel)) = CHANNEL.get().map(|name| web_sys::BroadcastChannel::new(name)) {
            _ = channel.post_message(&panic.to_string().into());
        }
    }));
}

#[wasm_bindgen]
pub fn plan(request: JsValue) -> std::result::Result<JsValue, JsValue> {
    describe_plan(&Request(request)).map_err(thrown)
}

fn describe_plan(request: &Request) -> Result<JsValue> {
    let listed = |loops: &[Loop]| -> JsValue {
        let describe = |each: &Loop| {
            object([
                ("size", (each.size as f64).into()),
                ("stride", (each.stride as f64).into()),
                ("reduced", each.reduced.into()),
            ])
        };
        loops.iter().map(describe).collect::<Array>().into()
    };
    let (problem, tuning) = (request.problem_to_plan()?, request.tuning()?);
    Ok(match request.name("planner")?.unwrap_or(Planner::Stridelab) {
        Planner::Libnd4j => {
            let plan = Libnd4jPlan::new(&problem.view, problem.axes, &tuning);
            let kernels = plan.kernels().map(|Choice { value, .. }| JsValue::from(value.to_string()));
            object([
                ("loops", listed(&plan.repartition.loops)),
                ("threads", (plan.threads.value as f64).into()),
                ("movement", plan.movement.value.to_string().into()),
                ("kernels", kernels.collect::<Array>().into()),
            ])
        }
        Planner::Stridelab => object([("loops", listed(&StridelabPlan::new(&problem, &tuning).repartition.loops))]),
        other => object([("loops", listed(&other.repartition(&problem.view, problem.axes, false, &tuning)?.loops))]),
    })
}
