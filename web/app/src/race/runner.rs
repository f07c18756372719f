//! Measurements in the engine, and its reports as Rust values.

use leptos::prelude::*;
use stridelab::internals::{Contents, Problem, Switch, Walker};
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

use crate::browser;
use crate::engine::{Buffer, Caller, Failure, Fields, array, get, problem_fields};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contender {
    Backend(Walker),
    /// Copies the reduced axes to the end, then runs `simd`.
    CopyFirst,
}

impl Contender {
    pub fn name(self) -> &'static str {
        match self {
            Self::Backend(backend) => backend.name(),
            Self::CopyFirst => "copy_first",
        }
    }
}

/// All in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GpuPhases {
    pub compile: f64,
    pub upload: f64,
    pub kernel: f64,
    pub readback: f64,
}

/// Milliseconds for one run. On the GPU they leave out the upload.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timed {
    pub median: f64,
    pub fastest: f64,
    pub slowest: f64,
    pub samples: u32,
    /// Whether the result agrees with the reference, and its worst error; `None` if there was no reference.
    pub check: Option<(bool, f64)>,
    pub gpu: Option<GpuPhases>,
}

impl Timed {
    pub fn upload(&self) -> f64 {
        self.gpu.map_or(0.0, |phases| phases.upload)
    }

    /// From data in the CPU's memory to a result there.
    pub fn total(&self) -> f64 {
        self.median + self.upload()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Timed(Timed),
    /// The first run passed its budget, after this many milliseconds and elements.
    Stopped {
        after: f64,
        done: f64,
    },
    /// Why this contender cannot run here.
    Refused(String),
}

impl Outcome {
    pub fn timed(&self) -> Option<&Timed> {
        if let Self::Timed(timed) = self { Some(timed) } else { None }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Machine {
    pub browser: String,
    pub threads: u32,
    pub adapter: Option<String>,
    pub software_adapter: bool,
}

/// How one contender is measured.
pub struct Method<'a> {
    pub off: &'a [Switch],
    pub threads: u32,
    pub check: bool,
    /// Sampling stops after about this many milliseconds.
    pub sampling: f64,
    /// A single run is stopped after this many.
    pub limit: f64,
}

/// One job's use of the engine: at most one buffer at a time, and a progress bar of counted tasks.
pub struct Runner {
    pub machine: Machine,
    signal: AbortSignal,
    progress: RwSignal<Option<(String, f64)>>,
    buffer: Option<Buffer>,
    tasks_done: usize,
    pub tasks: usize,
}

impl Runner {
    pub async fn start(signal: AbortSignal, progress: RwSignal<Option<(String, f64)>>) -> Result<Self, Failure> {
        let capabilities = browser::engine_capabilities().await?;
        let machine = Machine {
            browser: browser::user_agent(),
            threads: get(&capabilities, "threads").as_f64().unwrap_or(1.0) as u32,
            adapter: get(&capabilities, "adapter").as_string(),
            software_adapter: get(&capabilities, "softwareAdapter").is_truthy(),
        };
        Ok(Self { machine, signal, progress, buffer: None, tasks_done: 0, tasks: 1 })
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

    pub async fn load(&mut self, contents: &Contents, length: u64) -> Result<(), Failure> {
        self.buffer = None;
        self.buffer = Some(self.next_task("Making the data".into(), length).generate(contents, length).await?);
        Ok(())
    }

    fn request(&self, contender: &str, method: &Method<'_>) -> Fields {
        vec![
            self.buffer.as_ref().map_or(("buffer", JsValue::UNDEFINED), Buffer::field),
            ("contender", contender.into()),
            ("off", array(method.off.iter().map(|switch| switch.name()))),
            ("threads", method.threads.into()),
            ("check", method.check.into()),
            // Ten ticks of the coarsest clock that browsers have.
            ("batchMs", 10.into()),
            ("totalMs", method.sampling.into()),
            ("runMs", method.limit.into()),
        ]
    }

    /// The milliseconds that a plain read of the loaded buffer takes at best.
    pub async fn time_read(&mut self, method: &Method<'_>) -> Result<Option<f64>, Failure> {
        let request = self.request("bandwidth", method);
        Ok(get(&self.next_task("Measuring the ceiling".into(), 0).call("measure", request).await?, "fastestMs")
            .as_f64())
    }

    pub async fn measure(
        &mut self,
        contender: Contender,
        problem: &Problem,
        method: &Method<'_>,
    ) -> Result<Outcome, Failure> {
        let request = [self.request(contender.name(), method), problem_fields(problem)].concat();
        match self
            .next_task(format!("Timing {}", contender.name()), problem.view.count())
            .call("measure", request)
            .await
        {
            Ok(report) => Ok(outcome(&report)),
            Err(failure) if matches!(failure.code.as_str(), "unsupported" | "too_large" | "device_lost") => {
                Ok(Outcome::Refused(failure.message))
            }
            Err(failure) => Err(failure),
        }
    }
}

fn outcome(report: &JsValue) -> Outcome {
    let given = |key| get(report, key).as_f64();
    let number = |key| given(key).unwrap_or(0.0);
    let Some(median) = given("medianMs") else {
        return Outcome::Stopped { after: number("stoppedAfterMs"), done: number("elementsDone") };
    };
    let phases = |kernel| GpuPhases {
        compile: number("compileMs"),
        upload: number("uploadMs"),
        kernel,
        readback: number("readbackMs"),
    };
    Outcome::Timed(Timed {
        median,
        fastest: number("fastestMs"),
        slowest: number("slowestMs"),
        samples: number("samples") as u32,
        check: get(report, "agrees").as_bool().map(|agrees| (agrees, number("worstError"))),
        gpu: given("kernelMs").map(phases),
    })
}
