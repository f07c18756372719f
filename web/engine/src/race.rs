//! Times one contender of a race, and checks its result against `naive`.

use std::rc::Rc;

use stridelab::error::{Result, zeroed};
use stridelab::gpu::GpuTiming;
use stridelab::job::{Host, Job};
use stridelab::measure::{
    Agreement, Budget, Reference, Sampled, Timing, copy_reduced_last, copy_through, read_through, sample, time_kernel,
};
use stridelab::plan::{Plan, Rung, Target, Tuning};
use stridelab::{Gpu, GpuBuffer};
use stridelab_protocol::{BudgetMs, Failure, GpuPhasesMs, Measure, Measured, ResultCheck, TimingMs, from_js, to_js};
use wasm_bindgen::prelude::*;

use crate::backends::{Made, Resident, Sources, gpu, on_gpu, run, run_and_read, run_on_cpu};
use crate::buffer::Buffer;
use crate::held::{Answer, Expected};
use crate::host::{Call, WorkerHost};

#[wasm_bindgen]
pub async fn measure(
    first: Buffer,
    second: Option<Buffer>,
    request: JsValue,
    pool: u32,
    call: Call,
) -> std::result::Result<JsValue, Failure> {
    let Measure { contender, job, off, threads, check, budget: BudgetMs { batch, total, run }, .. } = from_js(request)?;
    let tuning = Tuning { off: off.iter().map(|switch| switch.0).collect(), ..Tuning::timed(threads.to_run_on(pool)?) };
    let sources = Sources { first: &first.0, second: second.as_ref().map(|second| &*second.0) };
    let (resident, host) = (sources.on_cpu().await?, &WorkerHost::new(call));
    let timer = Timer { sources, resident, tuning, budget: Budget { batch, total, run }, host };
    Ok(to_js(&match job {
        Some(job) => timer.contender(&contender, &job.job(sources.dtypes())?, check).await?,
        None => timer.ceiling(contender == "plain_copy").await?,
    }))
}

fn measured<T>(sampled: &Sampled<T>, gpu: Option<GpuPhasesMs>, check: Option<Agreement>) -> Measured {
    match *sampled {
        Sampled::OverBudget { after, done } => Measured::Stopped { after, done: done as f64 },
        Sampled::Timed { timing: Timing { median, fastest, slowest, samples }, .. } => Measured::Timed {
            timing: TimingMs { median, fastest, slowest, samples: samples as u32 },
            gpu,
            check: check.map(|Agreement { agrees, worst_error }| ResultCheck { agrees, worst_error }),
        },
    }
}

type Raced = (Sampled<Made>, Option<GpuPhasesMs>);

struct Timer<'a> {
    sources: Sources<'a>,
    resident: Resident,
    tuning: Tuning,
    budget: Budget,
    host: &'a dyn Host,
}

impl Timer<'_> {
    async fn ceiling(&self, copies: bool) -> Result<Measured> {
        let (storage, threads) = (self.sources.first.storage().await?, self.tuning.threads);
        let mut copy = zeroed(if copies { storage.words().len() } else { 0 })?;
        let once = async |_: &dyn Host| {
            if copies {
                copy_through(storage.words(), &mut copy, threads)
            } else {
                read_through(storage.words(), threads)
            }
            Ok(())
        };
        Ok(measured(&sample(self.host, self.budget, once, drop).await?, None, None))
    }

    async fn contender(&self, name: &str, job: &Job, checks: bool) -> Result<Measured> {
        let (sampled, gpu) = match name {
            "copy_first" => (self.copy_first(job).await?, None),
            "two_steps" => (self.two_steps(job).await?, None),
            "webgpu_upload" => self.with_upload(job).await?,
            _ if let Ok(rung) = name.parse() => self.kernel(rung, job).await?,
            backend => self.backend(backend.parse()?, job, &self.tuning, self.budget).await?,
        };
        if checks && name == Target::Naive.name() && self.tuning.off.is_empty() {
            self.sources.first.answer.replace(Some(self.answer(job, sampled.result()).await?));
        }
        let check = match sampled.result().filter(|_| checks) {
            Some(made) => self.check(job, made).await?,
            None => None,
        };
        Ok(measured(&sampled, gpu, check))
    }

    async fn copy_first(&self, job: &Job) -> Result<Sampled<Made>> {
        let once = async |host: &dyn Host| {
            let (copy, on_copy) = copy_reduced_last(job, self.resident.inputs().all()[0], host).await?;
            run_on_cpu((&copy).into(), &Plan::new(&on_copy, Target::Simd, &self.tuning), host).await
        };
        sample(self.host, self.budget, once, Made::recycle).await
    }

    /// Builds the temporary that a fused reduction does without, on as many threads as there are.
    async fn two_steps(&self, job: &Job) -> Result<Sampled<Made>> {
        let target = if self.tuning.threads > 1 { Target::Threads } else { Target::Simd };
        let [combination, reduction] = job.in_two_steps()?;
        let once = async |host: &dyn Host| {
            let temporary =
                run_on_cpu(self.resident.inputs(), &Plan::new(&combination, target, &self.tuning), host).await?;
            let result = run_on_cpu(temporary.data().into(), &Plan::new(&reduction, target, &self.tuning), host).await;
            temporary.recycle();
            result
        };
        sample(self.host, self.budget, once, Made::recycle).await
    }

    /// On the GPU the data is resident: only the warm-up uploads it, and that is left out.
    async fn backend(&self, backend: Target, job: &Job, tuning: &Tuning, budget: Budget) -> Result<Raced> {
        let once = async |host: &dyn Host| {
            let outcome = run(self.sources, job, backend, tuning, host).await?;
            Ok((outcome.result, outcome.gpu.map(|phases| GpuPhasesMs { upload: 0.0, ..phases })))
        };
        self.phased(budget, once).await
    }

    /// Every run writes the data to the device again, into buffers that are already there.
    async fn with_upload(&self, job: &Job) -> Result<Raced> {
        let (gpu, inputs, mut buffers) = (gpu().await?, self.resident.inputs(), Vec::new());
        for &data in inputs.all() {
            buffers.push(gpu.upload(data).await?);
        }
        let plan = gpu.plan(job, self.tuning.clone());
        self.phased(self.budget, async |host: &dyn Host| {
            let start = host.now();
            for (buffer, &data) in buffers.iter_mut().zip(inputs.all()) {
                gpu.write(buffer, 0, data).await?;
            }
            let upload = host.now() - start;
            let (made, GpuTiming { compile, kernel, readback, .. }) =
                run_and_read(&gpu, &Vec::from_iter(&buffers), &plan, host).await?;
            Ok((made, Some(GpuPhasesMs { compile, upload, kernel, readback, timestamps: false })))
        })
        .await
    }

    /// One run gives the result, and shows that the kernel keeps to its budget. Its times are then the device's own.
    async fn kernel(&self, rung: Rung, job: &Job) -> Result<Raced> {
        let (tuning, host) = (self.tuning.clone().on_rung(rung), self.host);
        let (result, phases) =
            match self.backend(Target::WebGpu, job, &tuning, Budget { total: 0.0, ..self.budget }).await? {
                (Sampled::Timed { result, .. }, Some(phases)) => (result, phases),
                stopped => return Ok(stopped),
            };
        let work = async |gpu: &Rc<Gpu>, inputs: &[&GpuBuffer], plan: &Plan| {
            Ok((time_kernel(gpu, inputs, plan, self.budget.total, host).await?, GpuTiming::default()))
        };
        let time = on_gpu(self.sources, job, &tuning, host, work).await?.result;
        let phases = GpuPhasesMs { kernel: time.timing.median, timestamps: time.by_timestamps, ..phases };
        Ok((Sampled::Timed { timing: time.timing, result }, Some(phases)))
    }

    /// The phases are those of the median run, but for compiling, which only the warm-up does.
    async fn phased(
        &self,
        budget: Budget,
        mut work: impl AsyncFnMut(&dyn Host) -> Result<(Made, Option<GpuPhasesMs>)>,
    ) -> Result<Raced> {
        let mut phases = Vec::new();
        let once = async |host: &dyn Host| {
            let (made, gpu) = work(host).await?;
            phases.extend(gpu);
            Ok(made)
        };
        let mut sampled = sample(self.host, budget, once, Made::recycle).await?;
        let (Some(&first), Sampled::Timed { timing, .. }) = (phases.first(), &mut sampled) else {
            return Ok((sampled, None));
        };
        let warm = &mut phases[usize::from(timing.samples > 0)..];
        warm.sort_by(|a, b| (a.upload + a.kernel + a.readback).total_cmp(&(b.upload + b.kernel + b.readback)));
        let median = warm[warm.len() / 2];
        if timing.samples == 0 {
            *timing = Timing::of(Vec::new(), median.upload + median.kernel + median.readback);
        }
        Ok((sampled, Some(GpuPhasesMs { compile: first.compile, ..median })))
    }

    async fn answer(&self, job: &Job, made: Option<&Made>) -> Result<Answer> {
        let expected = match made {
            Some(Made::Reduced(values)) => {
                Some(Expected::Reduced(Reference::new(values.clone(), job, self.resident.inputs(), self.host).await?))
            }
            Some(Made::Stored(storage)) => Some(Expected::Stored(storage.duplicate()?)),
            None => None,
        };
        Ok(Answer { job: job.clone(), expected })
    }

    async fn check(&self, job: &Job, made: &Made) -> Result<Option<Agreement>> {
        let answer = match self.sources.first.answer.take().filter(|answer| answer.job == *job) {
            Some(answer) => answer,
            None => {
                let plan = Plan::new(job, Target::Naive, &Tuning::default());
                let naive = async |host: &dyn Host| run_on_cpu(self.resident.inputs(), &plan, host).await;
                let sampled = sample(self.host, Budget { total: 0.0, ..self.budget }, naive, Made::recycle).await?;
                self.answer(job, sampled.result()).await?
            }
        };
        let agreement = match (&answer.expected, made) {
            (Some(Expected::Reduced(reference)), Made::Reduced(values)) => Some(reference.compare(values)),
            (Some(Expected::Stored(storage)), _) => Some(Agreement::of_buffers(made.data(), storage.into())),
            _ => None,
        };
        self.sources.first.answer.replace(Some(answer));
        Ok(agreement)
    }
}
