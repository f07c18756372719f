//! Measurements in the engine, and its reports as Rust values.

use leptos::prelude::*;
use stridelab::DType;
use stridelab::job::{Contents, Fill, Job};
use stridelab::plan::Switch;
use stridelab_lab::race::{Check, Contender, GpuPhases, Machine, Outcome, RacedLoop, Timed};
use stridelab_protocol::{
    BudgetMs, Capabilities, Failure, GpuCeiling, GpuPhasesMs, JobSpec, Measure, Measured, Named, Numeric, TestGpu,
    Threads, TimingMs, reply_from_js,
};
use web_sys::AbortSignal;

use crate::engine::{Buffer, Caller};
use crate::{browser, reader};

/// About how many cases the engine checks, which is all that a progress bar needs.
const GPU_CASES: u64 = 400;

/// How one contender is measured.
pub struct Rules<'a> {
    pub off: &'a [Switch],
    pub threads: u32,
    pub check: bool,
    /// Sampling stops after about this many milliseconds.
    pub sampling: f64,
    /// A single run is stopped after this many.
    pub limit: f64,
}

/// One job's use of the engine: the buffers of one layout at a time, and a progress bar of counted tasks.
pub struct Runner {
    pub machine: Machine,
    signal: AbortSignal,
    progress: RwSignal<Option<(String, f64)>>,
    buffers: Vec<Buffer>,
    tasks_done: usize,
    pub tasks: usize,
}

impl Runner {
    pub async fn start(signal: AbortSignal, progress: RwSignal<Option<(String, f64)>>) -> Result<Self, Failure> {
        let Capabilities { threads, adapter, software_adapter } = reply_from_js(browser::engine_capabilities().await?)?;
        let machine = Machine {
            browser: browser::user_agent(),
            threads,
            adapter,
            software_adapter: software_adapter == Some(true),
        };
        Ok(Self { machine, signal, progress, buffers: Vec::new(), tasks_done: 0, tasks: 1 })
    }

    /// `work` is the number of elements that the call goes through, by which its progress is shown.
    fn next_task(&mut self, label: String, work: u64) -> Caller {
        let (progress, before, tasks) = (self.progress, self.tasks_done as f64, self.tasks as f64);
        let furthest = std::cell::Cell::new(0f64);
        let report = move |done: f64| {
            furthest.set(furthest.get().max(done / work.max(1) as f64).min(1.0));
            progress.set(Some((label.clone(), (before + furthest.get()) / tasks)));
        };
        report(0.0);
        self.tasks_done += 1;
        Caller::new(self.signal.clone(), report)
    }

    pub async fn load(&mut self, contents: &[Contents], job: &Job) -> Result<(), Failure> {
        self.buffers.clear();
        self.buffers =
            self.next_task("Making the data".into(), job.view.buffer_length()).generate_all(contents, job).await?;
        Ok(())
    }

    pub async fn race_loops(&mut self, code: &str, limit: f64) -> Result<Vec<RacedLoop>, Failure> {
        self.next_task("Compiling and timing your loop".into(), 0);
        reader::ask("race", &[code.into()], &self.signal, limit).await
    }

    fn request(&self, contender: &str, job: Option<&Job>, rules: &Rules<'_>) -> Measure {
        Measure {
            buffer: self.buffers.first().map(Buffer::id).unwrap_or_default(),
            second: self.buffers.get(1).map(Buffer::id),
            contender: contender.into(),
            job: job.map(JobSpec::of),
            off: rules.off.iter().copied().map(Named).collect(),
            threads: Threads(Some(Numeric(rules.threads.into()))),
            check: rules.check,
            // A batch is ten ticks of the coarsest clock that browsers have.
            budget: BudgetMs { batch: 10.0, total: rules.sampling, run: rules.limit },
        }
    }

    /// The milliseconds that a plain read or copy takes at best, if it moves this many bytes in all.
    pub async fn time_ceiling(&mut self, copies: bool, bytes: u64, rules: &Rules<'_>) -> Result<Option<f64>, Failure> {
        let (words, length) = (Contents::new(Fill::Counting, 0, DType::U64), bytes / if copies { 16 } else { 8 });
        self.buffers.clear();
        self.buffers = vec![self.next_task("Making the data".into(), length).generate(&words, length).await?];
        let request = self.request(if copies { "plain_copy" } else { "bandwidth" }, None, rules);
        let measured = self.next_task("Measuring the ceiling".into(), 0).call(request).await?;
        Ok(outcome(measured).timed().map(|timed| timed.fastest))
    }

    pub async fn measure(&mut self, contender: Contender, job: &Job, rules: &Rules<'_>) -> Result<Outcome, Failure> {
        let request = self.request(contender.name(), Some(job), rules);
        match self.next_task(format!("Timing {}", contender.name()), job.view.count()).call(request).await {
            Ok(measured) => Ok(outcome(measured)),
            Err(failure) if is_refusal(&failure) => Ok(Outcome::Refused(failure.message)),
            Err(failure) => Err(failure),
        }
    }

    /// In GB/s, if there is a GPU.
    pub async fn gpu_ceiling(&mut self) -> Result<Option<f64>, Failure> {
        match self.next_task("Measuring the GPU's ceiling".into(), 0).call(GpuCeiling {}).await {
            Err(failure) if is_refusal(&failure) => Ok(None),
            ceiling => ceiling.map(Some),
        }
    }

    pub async fn test_gpu(&mut self) -> Result<String, Failure> {
        // The benchmark follows the cases.
        self.tasks = 2;
        self.next_task("Testing the GPU".into(), GPU_CASES).call(TestGpu {}).await
    }
}

/// Whether only this contender cannot run, so that the race may go on.
fn is_refusal(failure: &Failure) -> bool {
    matches!(failure.code.as_str(), "unsupported" | "too_large" | "device_lost")
}

/// An outcome is stored, so its form is promised where the protocol's is not.
fn outcome(measured: Measured) -> Outcome {
    match measured {
        Measured::Stopped { after, done } => Outcome::Stopped { after, done },
        Measured::Timed { timing: TimingMs { median, fastest, slowest, samples }, gpu, check } => {
            Outcome::Timed(Timed {
                median,
                fastest,
                slowest,
                samples,
                check: check.map(|check| Check {
                    agrees: check.agrees,
                    error: Some(check.worst_error).filter(|error| error.is_finite()),
                }),
                gpu: gpu.map(|GpuPhasesMs { compile, upload, kernel, readback, timestamps }| GpuPhases {
                    timestamps,
                    compile,
                    upload,
                    kernel,
                    readback,
                }),
            })
        }
    }
}
