//! What the worker can be asked. A buffer is named by the id that `Stored` gave it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use stridelab::DType;
use stridelab::layout::Order;
use stridelab::plan::{Planner, Rung, Switch, Target};

use crate::fields::{Flag, Named, Numeric, Text};
use crate::js::Opaque;
use crate::replies::{Downloaded, EntrySpec, Measured, RunReply, Stored};
use crate::specs::{ContentsSpec, JobSpec, Threads, ViewSpec};

/// A request that the page makes.
pub trait Request: Serialize {
    /// Its name in `service.js`.
    const METHOD: &str;
    type Reply: DeserializeOwned;
}

macro_rules! requests {
    ($($request:ident $method:literal -> $reply:ty;)+) => {$(
        impl Request for $request {
            const METHOD: &str = $method;
            type Reply = $reply;
        }
    )+};
}

requests! {
    Upload "upload" -> Stored;
    Generate "generate" -> Stored;
    Download "download" -> Downloaded;
    Open "open" -> Vec<EntrySpec>;
    Load "load" -> Stored;
    Run "run" -> RunReply;
    Measure "measure" -> Measured;
    GpuCeiling "gpuCeiling" -> f64;
    TestGpu "testGpu" -> String;
}

#[derive(Serialize)]
pub struct Upload {
    pub dtype: Named<DType>,
    pub bytes: Opaque,
}

/// Makes the playground's data in the worker, so that nothing large need cross to it.
#[derive(Serialize, Deserialize)]
pub struct Generate {
    pub contents: ContentsSpec,
    pub length: f64,
    /// The buffer with a person's own values.
    pub given: Option<String>,
}

#[derive(Serialize)]
pub struct Download {
    pub buffer: String,
}

#[derive(Clone, Serialize)]
pub struct Open {
    pub blob: Opaque,
    /// By which the worker knows that it has this file open.
    pub token: f64,
}

#[derive(Serialize)]
pub struct Load {
    pub file: Open,
    /// Among the file's entries.
    pub place: u32,
}

/// A reduction, a copy or a combination.
#[derive(Serialize, Deserialize)]
pub struct Run {
    #[serde(skip_deserializing)]
    pub buffer: String,
    #[serde(skip_deserializing)]
    pub second: Option<String>,
    pub job: JobSpec,
    pub keepdims: Option<Flag>,
    /// Whether the result stays in the worker.
    pub keep: Option<Flag>,
    /// The worker fills in its best, if there is none.
    pub backend: Option<Named<Target>>,
    #[serde(default)]
    pub threads: Threads,
    #[serde(rename = "gpuKernel")]
    pub rung: Option<Named<Rung>>,
}

/// Asks for the GB/s of a plain read on the GPU.
#[derive(Serialize)]
pub struct GpuCeiling {}

/// Asks for a report on the GPU. Progress counts the cases, and then stays at their number.
#[derive(Serialize)]
pub struct TestGpu {}

/// As `measure::Budget`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BudgetMs {
    pub batch: f64,
    pub total: f64,
    pub run: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Measure {
    #[serde(skip_deserializing)]
    pub buffer: String,
    #[serde(skip_deserializing)]
    pub second: Option<String>,
    /// A backend, a GPU kernel, `webgpu_upload`, `copy_first` or `two_steps`.
    /// With no job, `bandwidth` reads the whole buffer and `plain_copy` copies it.
    pub contender: String,
    pub job: Option<JobSpec>,
    #[serde(default)]
    pub off: Vec<Named<Switch>>,
    #[serde(default)]
    pub threads: Threads,
    /// Whether to hold the result to that of `naive`.
    #[serde(default)]
    pub check: bool,
    pub budget: BudgetMs,
}

#[derive(Deserialize)]
pub struct PlanRequest {
    pub job: JobSpec,
    pub dtype: Option<Named<DType>>,
    pub planner: Option<Named<Planner>>,
    pub order: Option<Named<Order>>,
    #[serde(default)]
    pub threads: Threads,
}

#[derive(Deserialize)]
pub struct Write {
    pub bytes: Opaque,
    pub offset: Option<Numeric>,
}

#[derive(Deserialize)]
pub struct ParseLayout {
    pub text: Text,
}

#[derive(Deserialize)]
pub struct ApplyView {
    pub view: ViewSpec,
    pub expression: Text,
}
