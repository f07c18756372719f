//! Answers a request for a reduction, a copy or a combination.

use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use stridelab::Storage;
use stridelab::error::{Result, invalid};
use stridelab::plan::{Rung, Target, Tuning};
use stridelab_protocol::{Failure, Named, Opaque, Run, RunReply, RunTiming, from_js, to_js};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::backends;
use crate::backends::{Made, Outcome, Sources};
use crate::buffer::Buffer;
use crate::host::{Call, WorkerHost};
use crate::parcel::Parcel;

type Reply = std::result::Result<JsValue, JsValue>;

#[wasm_bindgen]
pub fn run(first: Buffer, second: Option<Buffer>, request: JsValue, pool: u32, call: Call) -> Reply {
    at_once_or_promised(async move {
        let sources = Sources { first: &first.0, second: second.as_ref().map(|second| &*second.0) };
        let reply = reply_to(request, sources, pool, &WorkerHost::new(call)).await;
        reply.map(|reply| to_js(&reply)).map_err(|error| Failure::from(error).into())
    })
}

async fn reply_to(request: JsValue, sources: Sources<'_>, pool: u32, host: &WorkerHost) -> Result<RunReply> {
    let parcel = Parcel::reusing(js_sys::Reflect::get(&request, &"into".into()).ok().and_then(|it| it.dyn_into().ok()));
    let Run { job, keepdims, keep, backend, threads, rung, .. } = from_js(request)?;
    let (job, backend) = (job.job(sources.dtypes())?, backend.ok_or_else(|| invalid("backend is missing"))?);
    let keeps = keep.is_some_and(|flag| flag.0);
    host.errand.set((!keeps).then(|| parcel.preparation(job.result_length(), job.result_type())));
    let tuning = Tuning::timed(threads.to_run_on(pool)?).on_rung(rung.map_or(Rung::Stridelab, |named| named.0));
    let (timing, values, kept) = if keeps && backend.0 == Target::WebGpu && job.destination().is_some() {
        let outcome = backends::keep_on_gpu(sources, &job, &tuning, host).await?;
        (timing_of(&outcome), None, Some(Opaque(Buffer(Rc::new(outcome.result)).into())))
    } else if keeps && backend.0 != Target::WebGpu && job.destination().is_none() {
        let outcome = backends::keep_on_cpu(sources, &job, backend.0, &tuning, host).await?;
        (timing_of(&outcome), None, Some(Opaque(Buffer::new(outcome.result.into())?.into())))
    } else {
        let outcome = backends::run(sources, &job, backend.0, &tuning, host).await?;
        let timing = timing_of(&outcome);
        if keeps {
            (timing, None, Some(Opaque(kept(outcome.result)?.into())))
        } else {
            let values = parcel.fill(outcome.result.data())?;
            outcome.result.recycle();
            (timing, Some(Opaque(values)), None)
        }
    };
    let shape = job.result_shape(keepdims.is_some_and(|flag| flag.0)).into_iter().map(|size| size as f64).collect();
    Ok(RunReply { shape, dtype: Named(job.result_type()), values, kept, backend, timing })
}

fn timing_of<T>(Outcome { kernel, gpu, .. }: &Outcome<T>) -> RunTiming {
    RunTiming {
        kernel_ms: *kernel,
        compile_ms: gpu.map(|gpu| gpu.compile),
        upload_ms: gpu.map(|gpu| gpu.upload),
        readback_ms: gpu.map(|gpu| gpu.readback),
    }
}

fn kept(made: Made) -> Result<Buffer> {
    match made {
        Made::Stored(storage) => Buffer::new(storage.into()),
        reduced => {
            let mut storage = Storage::zeroed(reduced.data().dtype(), reduced.data().length())?;
            storage.write(0, reduced.data())?;
            reduced.recycle();
            Buffer::new(storage.into())
        }
    }
}

/// Most runs never pause, and so need not pay for a promise and a turn in its queue.
fn at_once_or_promised(work: impl Future<Output = Reply> + 'static) -> Reply {
    let mut work = Box::pin(work);
    match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(reply) => reply,
        Poll::Pending => Ok(future_to_promise(work).into()),
    }
}
