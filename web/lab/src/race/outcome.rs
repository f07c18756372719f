//! What one contender made of one layout.

use serde::{Deserialize, Serialize};
use stridelab::plan::{Rung, Target};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Contender {
    Backend(Target),
    /// Copies the reduced axes to the end, then runs `simd`.
    CopyFirst,
    /// Builds a fused reduction's temporary, then reduces that.
    TwoSteps,
    /// `webgpu`, with the data written to the device in every run.
    Uploading,
    /// One of the GPU's kernels alone, by the device's own clock.
    Kernel(Rung),
}

impl Contender {
    pub fn name(self) -> &'static str {
        match self {
            Self::Backend(backend) => backend.name(),
            Self::CopyFirst => "copy_first",
            Self::TwoSteps => "two_steps",
            Self::Uploading => "webgpu_upload",
            Self::Kernel(rung) => rung.name(),
        }
    }

    pub fn is_on_gpu(self) -> bool {
        matches!(self, Self::Backend(Target::WebGpu) | Self::Uploading | Self::Kernel(_))
    }
}

impl From<Contender> for &str {
    fn from(contender: Contender) -> Self {
        contender.name()
    }
}

impl TryFrom<String> for Contender {
    type Error = stridelab::Error;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let other = [Self::CopyFirst, Self::TwoSteps, Self::Uploading].into_iter().find(|other| other.name() == name);
        let other = other.or(name.parse().ok().map(Self::Kernel));
        other.map_or_else(|| name.parse().map(Self::Backend), Ok)
    }
}

/// How a result compares with the reference.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub agrees: bool,
    /// The worst relative error. `None` where it has no size: an integer differs, or only one side is finite.
    pub error: Option<f64>,
}

/// All in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpuPhases {
    pub compile: f64,
    pub upload: f64,
    pub kernel: f64,
    pub readback: f64,
    /// Whether the kernel's time is from timestamp queries.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timestamps: bool,
}

/// Milliseconds for one run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timed {
    pub median: f64,
    pub fastest: f64,
    pub slowest: f64,
    pub samples: u32,
    /// `None` if there was no reference.
    pub check: Option<Check>,
    pub gpu: Option<GpuPhases>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub browser: String,
    pub threads: u32,
    pub adapter: Option<String>,
    pub software_adapter: bool,
}
