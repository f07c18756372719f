//! What the worker answers. Times are in milliseconds.

use serde::{Deserialize, Serialize};
use stridelab::DType;
use stridelab::plan::Target;
use wasm_bindgen::JsValue;

use crate::fields::Named;
use crate::js::{Opaque, reply_from_js, to_js};
use crate::specs::ViewSpec;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Empty where something other than the engine has failed.
    #[serde(default)]
    pub code: String,
    pub message: String,
}

impl From<stridelab::Error> for Failure {
    fn from(error: stridelab::Error) -> Self {
        Self { code: error.code().name().into(), message: error.to_string() }
    }
}

impl From<JsValue> for Failure {
    fn from(thrown: JsValue) -> Self {
        // The browser's own exceptions have a number for a code.
        #[derive(Deserialize)]
        struct Exception {
            message: String,
        }
        reply_from_js(thrown.clone()).unwrap_or_else(|_| {
            let message =
                reply_from_js(thrown).map_or("the engine did not load".into(), |Exception { message }| message);
            Self { code: String::new(), message }
        })
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        to_js(&failure)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub threads: u32,
    pub adapter: Option<String>,
    pub software_adapter: Option<bool>,
}

/// A buffer in the worker.
#[derive(Deserialize)]
pub struct Stored {
    pub id: String,
}

#[derive(Deserialize)]
pub struct Downloaded {
    pub values: Opaque,
}

/// One array of a file. It has a type, or else the reason that it cannot be loaded.
#[derive(Serialize, Deserialize)]
pub struct EntrySpec {
    pub name: String,
    pub view: ViewSpec,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dtype: Option<Named<DType>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct RunReply {
    #[serde(skip_deserializing)]
    pub shape: Vec<f64>,
    pub dtype: Named<DType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Opaque>,
    /// In place of the values, a buffer that the worker then gives an id.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub kept: Option<Opaque>,
    pub backend: Named<Target>,
    #[serde(skip_deserializing)]
    pub timing: RunTiming,
}

/// All but the kernel's time are the GPU's alone.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunTiming {
    pub kernel_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compile_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upload_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readback_ms: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Measured {
    Timed {
        timing: TimingMs,
        gpu: Option<GpuPhasesMs>,
        check: Option<ResultCheck>,
    },
    /// The first run passed its budget, after this time and this many elements.
    Stopped {
        after: f64,
        done: f64,
    },
}

/// As `measure::Timing`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TimingMs {
    pub median: f64,
    pub fastest: f64,
    pub slowest: f64,
    pub samples: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct GpuPhasesMs {
    pub compile: f64,
    pub upload: f64,
    pub kernel: f64,
    pub readback: f64,
    /// Whether the kernel's time is from timestamp queries.
    pub timestamps: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResultCheck {
    pub agrees: bool,
    pub worst_error: f64,
}

#[derive(Serialize)]
pub struct LoopSpec {
    pub size: f64,
    pub stride: f64,
    pub reduced: bool,
}

/// All but the loops are libnd4j's alone.
#[derive(Default, Serialize)]
pub struct PlanReply {
    pub loops: Vec<LoopSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threads: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub movement: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernels: Option<Vec<String>>,
}

#[derive(Serialize)]
pub struct ZipLoop {
    pub size: f64,
    /// Those of each input, and then of the result.
    pub strides: Vec<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ZipPlanReply {
    pub shape: Vec<f64>,
    pub out_strides: Vec<f64>,
    pub loops: Vec<ZipLoop>,
}

#[derive(Serialize)]
pub struct ParsedLayout {
    pub view: ViewSpec,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dtype: Option<Named<DType>>,
    pub guess: bool,
}

#[derive(Serialize)]
pub struct AppliedView {
    pub view: ViewSpec,
    pub copied: bool,
}

#[derive(Serialize)]
pub struct ReadArray {
    pub name: String,
    pub view: ViewSpec,
    pub dtype: Named<DType>,
    pub storage: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<f64>>,
}

/// A line that raises or was skipped.
#[derive(Serialize)]
pub struct StoppedLine {
    pub line: u32,
    pub message: String,
    pub raises: bool,
}

#[derive(Serialize)]
pub struct ReadCode {
    pub arrays: Vec<ReadArray>,
    pub stops: Vec<StoppedLine>,
}
