//! Runs one reduction on the backend that was asked for.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use js_sys::Array;
use stridelab::internals::{GpuTiming, Host, Problem, Result, Tuning, Walker, run_on_cpu};
use stridelab::{ErrorCode, Gpu, Values};
use stridelab_bridge::{Request, known_string, object, thrown};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::buffer::{Buffer, Stored};
use crate::host::{Call, WorkerHost, recycle};
use crate::parcel::Parcel;

type Reply = std::result::Result<JsValue, JsValue>;

thread_local! {
    static GPU: RefCell<Option<Rc<Gpu>>> = const { RefCell::new(None) };
}

pub struct Outcome {
    pub values: Values,
    pub kernel: f64,
    /// The GPU's phases, and the time of the upload if this run needed one.
    pub gpu: Option<(GpuTiming, f64)>,
}

impl Outcome {
    pub fn timing(&self) -> JsValue {
        let phases = self.gpu.iter().flat_map(|(timing, upload)| {
            [("compileMs", timing.compile), ("uploadMs", *upload), ("readbackMs", timing.readback)]
        });
        object(phases.chain([("kernelMs", self.kernel)]).map(|(key, time)| (key, time.into())))
    }
}

#[wasm_bindgen]
pub fn reduce(buffer: Buffer, request: JsValue, call: Call) -> Reply {
    let reduced = async move {
        let (request, stored) = (Request(request), buffer.0);
        let (problem, keepdims) = (request.problem_to_run(stored.data().dtype())?, request.flag("keepdims")?);
        let backend: Walker = request.required("backend", request.name("backend")?)?;
        let (host, parcel) = (WorkerHost::new(call), Parcel::default());
        host.errand.set(Some(parcel.preparation(problem.outputs, problem.result_type())));
        let outcome = run(&stored, &problem, backend, &request.tuning()?, &host).await?;
        let (timing, values) = (outcome.timing(), parcel.fill(&outcome.values)?);
        recycle(outcome.values);
        let shape: Array = problem.result_shape(keepdims).into_iter().map(|size| JsValue::from(size as f64)).collect();
        Ok(object([
            ("shape", shape.into()),
            ("dtype", known_string(problem.result_type().name())),
            ("values", values),
            ("backend", known_string(backend.name())),
            ("timing", timing),
        ]))
    };
    at_once_or_promised(async { reduced.await.map_err(thrown) })
}

/// Most runs never pause, and so need not pay for a promise and a turn in its queue.
fn at_once_or_promised(work: impl Future<Output = Reply> + 'static) -> Reply {
    let mut work = Box::pin(work);
    match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(reply) => reply,
        Poll::Pending => Ok(future_to_promise(work).into()),
    }
}

pub async fn run(
    stored: &Stored,
    problem: &Problem,
    backend: Walker,
    tuning: &Tuning,
    host: &dyn Host,
) -> Result<Outcome> {
    if let Some(backend) = backend.backend() {
        let start = host.now();
        let values = run_on_cpu(problem, stored.data(), backend, tuning, host).await?;
        return Ok(Outcome { values, kernel: host.now() - start, gpu: None });
    }
    problem.check_runnable(stored.data().length())?;
    match run_on_gpu(stored, problem, tuning, host).await {
        // The browser may tell of a loss only when the device is next used.
        Err(error) if error.code() == ErrorCode::DeviceLost => run_on_gpu(stored, problem, tuning, host).await,
        outcome => outcome,
    }
}

async fn run_on_gpu(stored: &Stored, problem: &Problem, tuning: &Tuning, host: &dyn Host) -> Result<Outcome> {
    let gpu = match GPU.take().filter(|gpu| !gpu.is_lost()) {
        Some(gpu) => gpu,
        None => Rc::new(Gpu::open().await?),
    };
    GPU.set(Some(gpu.clone()));
    let start = host.now();
    let (buffer, upload) = match stored.on_gpu.take().filter(|buffer| gpu.holds(buffer)) {
        Some(buffer) => (buffer, 0.0),
        None => (Rc::new(gpu.upload(stored.data()).await?), host.now() - start),
    };
    stored.on_gpu.replace(Some(buffer.clone()));
    let (values, timing) = gpu.run(&buffer, problem, tuning, host).await?;
    Ok(Outcome { values, kernel: timing.kernel, gpu: Some((timing, upload)) })
}
