//! Times one contender of a race, and checks its result against `naive`.

use js_sys::Promise;
use stridelab::internals::{
    Agreement, Budget, Host, Problem, Result, Sampled, Timing, Tuning, Walker, compare, copy_reduced_last,
    read_through, run_on_cpu, sample, sort_few,
};
use stridelab::{Backend, Data, Values};
use stridelab_bridge::{Request, object, thrown};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::buffer::{Buffer, Stored};
use crate::host::{Call, WorkerHost, recycle};
use crate::run::run;

/// The answer of `naive` with every optimisation on; `None` if that ran over its budget.
pub struct Reference(Problem, Option<Values>);

type Report = Vec<(&'static str, JsValue)>;

/// `contender` is a backend, `copy_first`, or `bandwidth` for a plain read of the whole buffer.
#[wasm_bindgen]
pub fn measure(buffer: Buffer, request: JsValue, call: Call) -> Promise {
    future_to_promise(async move {
        report(&buffer.0, &Request(request), &WorkerHost::new(call)).await.map(object).map_err(thrown)
    })
}

async fn report(stored: &Stored, request: &Request, host: &dyn Host) -> Result<Report> {
    let time = |key| request.required(key, request.number(key)?);
    let budget = Budget { batch: time("batchMs")?, total: time("totalMs")?, run: time("runMs")? };
    let contender = request.get("contender").and_then(|name| name.as_string()).unwrap_or_default();
    let (tuning, mut report) = (request.tuning()?, Report::new());
    if contender == "bandwidth" {
        let read = async |_: &dyn Host| {
            read_through(stored.storage.words(), tuning.threads);
            Ok(())
        };
        describe(sample(host, budget, read, drop).await?, &mut report);
        return Ok(report);
    }
    let problem = request.problem_to_run(stored.data().dtype())?;
    let sampled = if contender == "copy_first" {
        sample(host, budget, async |host: &dyn Host| copy_first(stored.data(), &problem, &tuning, host).await, recycle)
            .await?
    } else {
        time_backend(stored, &problem, contender.parse()?, &tuning, (host, budget), &mut report).await?
    };
    let values = describe(sampled, &mut report);
    if contender == "naive" && tuning.off.is_empty() {
        stored.reference.replace(Some(Reference(problem.clone(), values.clone())));
    }
    if let (Some(values), true) = (values, request.flag("check")?)
        && let Some(agreement) = check(stored, &problem, &values, host, budget).await?
    {
        report.extend([("agrees", agreement.agrees.into()), ("worstError", agreement.worst_error.into())]);
    }
    Ok(report)
}

fn describe<T>(sampled: Sampled<T>, report: &mut Report) -> Option<T> {
    let (fields, result) = match sampled {
        Sampled::Timed { timing: Timing { median, fastest, slowest, samples }, result } => (
            vec![("medianMs", median), ("fastestMs", fastest), ("slowestMs", slowest), ("samples", samples as f64)],
            Some(result),
        ),
        Sampled::OverBudget { after, done } => (vec![("stoppedAfterMs", after), ("elementsDone", done as f64)], None),
    };
    report.extend(fields.into_iter().map(|(key, number)| (key, number.into())));
    result
}

async fn copy_first(data: Data<'_>, problem: &Problem, tuning: &Tuning, host: &dyn Host) -> Result<Values> {
    let (copy, on_copy) = copy_reduced_last(problem, data, host).await?;
    run_on_cpu(&on_copy, Data::from(&copy), Backend::Simd, tuning, host).await
}

/// On the GPU the warm-up pays for the upload and the shaders, which are reported apart.
async fn time_backend(
    stored: &Stored,
    problem: &Problem,
    backend: Walker,
    tuning: &Tuning,
    (host, budget): (&dyn Host, Budget),
    report: &mut Report,
) -> Result<Sampled<Values>> {
    let mut phases = Vec::new();
    let once = async |host: &dyn Host| {
        let outcome = run(stored, problem, backend, tuning, host).await?;
        phases.extend(outcome.gpu);
        Ok(outcome.values)
    };
    let mut sampled = sample(host, budget, once, recycle).await?;
    if let (Some(&(first, upload)), Sampled::Timed { timing, .. }) = (phases.first(), &mut sampled) {
        let warm = &mut phases[usize::from(timing.samples > 0)..];
        sort_few(warm, |(run, _)| run.kernel + run.readback);
        let (middle, _) = warm[warm.len() / 2];
        if timing.samples == 0 {
            let alone = middle.kernel + middle.readback;
            *timing = Timing { median: alone, fastest: alone, slowest: alone, samples: 0 };
        }
        let times = [
            ("compileMs", first.compile),
            ("uploadMs", upload),
            ("kernelMs", middle.kernel),
            ("readbackMs", middle.readback),
        ];
        report.extend(times.map(|(key, time)| (key, time.into())));
    }
    Ok(sampled)
}

async fn check(
    stored: &Stored,
    problem: &Problem,
    values: &Values,
    host: &dyn Host,
    budget: Budget,
) -> Result<Option<Agreement>> {
    let reference = match stored.reference.take().filter(|reference| reference.0 == *problem) {
        Some(reference) => reference,
        None => {
            let tuning = Tuning::default();
            let naive = async |host: &dyn Host| run_on_cpu(problem, stored.data(), Backend::Naive, &tuning, host).await;
            Reference(
                problem.clone(),
                describe(sample(host, Budget { total: 0.0, ..budget }, naive, recycle).await?, &mut Vec::new()),
            )
        }
    };
    let agreement = reference.1.as_ref().map(|reference| compare(values, reference));
    stored.reference.replace(Some(reference));
    Ok(agreement)
}
