//! Calls to the engine, and its answers as Rust values.

use js_sys::{Array, Object, Reflect};
use leptos::prelude::*;
use stridelab::internals::{Contents, Problem, Switch, Walker};
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

use crate::browser;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub code: String,
    pub message: String,
}

impl From<JsValue> for Failure {
    fn from(error: JsValue) -> Self {
        let text = |key| get(&error, key).as_string();
        Self {
            code: text("code").unwrap_or_default(),
            message: text("message").unwrap_or_else(|| "the engine did not load".into()),
        }
    }
}

impl From<stridelab::Error> for Failure {
    fn from(error: stridelab::Error) -> Self {
        Self { code: error.code().name().into(), message: error.to_string() }
    }
}

fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

fn object<'a>(fields: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let object = Object::new();
    fields.into_iter().for_each(|(key, value)| _ = Reflect::set(&object, &key.into(), &value));
    object.into()
}

fn array<T: Into<JsValue>>(items: impl IntoIterator<Item = T>) -> JsValue {
    items.into_iter().map(Into::into).collect::<Array>().into()
}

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
    buffer: Option<JsValue>,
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
    async fn call(&mut self, label: String, work: u64, method: &str, request: JsValue) -> Result<JsValue, Failure> {
        let (progress, before, tasks) = (self.progress, self.tasks_done as f64, self.tasks as f64);
        let furthest = std::cell::Cell::new(0f64);
        let report = move |done: f64| {
            furthest.set(furthest.get().max(done / work.max(1) as f64).min(1.0));
            progress.set(Some((label.clone(), (before + furthest.get()) / tasks)));
        };
        report(0.0);
        self.tasks_done += 1;
        Ok(browser::call_engine(
            method,
            &request,
            Some(self.signal.clone()),
            &Closure::<dyn Fn(f64)>::new(report).into_js_value(),
        )
        .await?)
    }

    pub async fn load(&mut self, contents: &Contents, length: u64) -> Result<(), Failure> {
        self.unload().await;
        let cell = |(offset, value): &(i64, _)| {
            object([("offset", (*offset as f64).into()), ("value", format!("{value}").into())])
        };
        let request = object([
            ("dtype", contents.dtype.name().into()),
            ("fill", contents.fill.name().into()),
            ("seed", contents.seed.into()),
            ("typed", array(contents.typed.iter().map(cell))),
            ("length", (length as f64).into()),
        ]);
        self.buffer = Some(get(&self.call("Making the data".into(), length, "generate", request).await?, "id"));
        Ok(())
    }

    pub async fn unload(&mut self) {
        if let Some(buffer) = self.buffer.take() {
            // This fails only with a lost engine, whose buffers have gone with it.
            _ = browser::call_engine("free", &object([("buffer", buffer)]), None, &JsValue::UNDEFINED).await;
        }
    }

    fn request(&self, contender: &str, method: &Method<'_>) -> Vec<(&'static str, JsValue)> {
        vec![
            ("buffer", self.buffer.clone().unwrap_or_default()),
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
        let request = object(self.request("bandwidth", method));
        Ok(get(&self.call("Measuring the ceiling".into(), 0, "measure", request).await?, "fastestMs").as_f64())
    }

    pub async fn measure(
        &mut self,
        contender: Contender,
        problem: &Problem,
        method: &Method<'_>,
    ) -> Result<Outcome, Failure> {
        let (view, params) = (&problem.view, problem.params);
        let params = [
            ("p", params.p.into()),
            ("ddof", params.ddof.into()),
            ("value", params.value.into()),
            ("eps", params.eps.into()),
            ("condition", params.condition.map(|it| it.name()).into()),
        ];
        let mut request = self.request(contender.name(), method);
        request.extend([
            ("op", problem.op.name().into()),
            ("params", object(params)),
            ("shape", array(view.shape().iter().map(|&size| size as f64))),
            ("strides", array(view.strides().iter().map(|&stride| stride as f64))),
            ("offset", (view.offset() as f64).into()),
            ("axes", array((0..view.rank()).filter(|&axis| problem.axes.contains(axis)))),
        ]);
        match self.call(format!("Timing {}", contender.name()), view.count(), "measure", object(request)).await {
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
