//! Recorded walks: the kernels that Race times, run over a computed buffer with a probe attached.

mod counters;
mod recorder;
mod schedule;
mod twin;

pub use counters::{CacheModel, Counters};

use crate::cpu::output::Output;
use crate::cpu::reader::Computed;
use crate::cpu::select::{self, Visitor};
use crate::cpu::{Backend, Run};
use crate::named_enum;
use crate::ops::{DType, Number};
use crate::pace::{Pace, finish_now};
use crate::plan::{Planner, StridelabPlan, Tuning};
use crate::problem::Problem;
use crate::walk::{Event, Turn};
use recorder::Recorder;

named_enum! {
    /// The five backends.
    Walker, "backend" {
        Naive = "naive",
        Odometer = "odometer",
        Simd = "simd",
        Threads = "threads",
        WebGpu = "webgpu",
    }
}

impl Walker {
    /// `None` for the GPU.
    pub fn backend(self) -> Option<Backend> {
        self.name().parse().ok()
    }

    /// `None` for `naive`, which plans nothing.
    pub fn planner(self) -> Option<Planner> {
        match self {
            Self::Naive => None,
            Self::Odometer => Some(Planner::Libnd4j),
            _ => Some(Planner::Stridelab),
        }
    }
}

/// The element at each offset.
pub type Elements<'a> = &'a (dyn Fn(i64) -> Number + Sync);

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Never `Turn` or `Invocations`, which are folded into the step that follows them.
    pub event: Event,
    /// How the reduced and the kept wheels turned since the last step.
    pub reduced_turn: Option<Turn>,
    pub kept_turns: Vec<Turn>,
    /// On the GPU, the workgroup's cell that each spot or part goes to.
    pub cells: Vec<usize>,
    pub thread: u64,
    /// The piece, or the workgroup.
    pub group: u64,
    /// When the step happens, if every step takes one tick and threads work side by side.
    pub tick: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// Whether the walk ended within its limit of steps.
    pub complete: bool,
}

impl Trace {
    pub fn record(problem: &Problem, walker: Walker, tuning: &Tuning, elements: Elements<'_>, limit: usize) -> Self {
        if problem.check_answerable().is_err() {
            return Self { steps: Vec::new(), complete: true };
        }
        let recorder = Recorder::new(problem, limit);
        let (output, pace) = (Output::nowhere(problem), Pace::new(&recorder, 64));
        let run = Run { problem, tuning, output: &output, pace: &pace, probe: &recorder };
        // Threads do the same pieces as `simd`, so they are recorded in turn and then laid side by side.
        let backend = walker.backend().map(|backend| if backend == Backend::Threads { Backend::Simd } else { backend });
        let walk = match backend.or((problem.view.count() == 0).then_some(Backend::Naive)) {
            Some(backend) => visit(problem, tuning, elements, (run, backend)),
            None => visit(problem, tuning, elements, twin::Twin(run)),
        };
        let stopped = finish_now(walk).is_err();
        let mut trace = recorder.finish();
        trace.complete &= !stopped;
        if walker == Walker::Threads {
            let threads = StridelabPlan::new(problem, tuning).threads(problem.view.count(), tuning);
            schedule::side_by_side(&mut trace.steps, threads);
        }
        trace
    }

    /// Each output that the first `steps` steps have written, with its value.
    pub fn written(&self, steps: usize) -> impl Iterator<Item = (u64, Number)> {
        self.steps.iter().take(steps).flat_map(|step| {
            let (outputs, values) = match &step.event {
                Event::Write { outputs, values } => (outputs.as_slice(), values.as_slice()),
                _ => Default::default(),
            };
            outputs.iter().copied().zip(values.iter().copied())
        })
    }
}

/// Narrow integers are walked in 64-bit lanes, which take the same steps to the same results with less code.
fn visit<'a, V: Visitor<'a, Recorder<'a>>>(
    problem: &Problem,
    tuning: &Tuning,
    elements: Elements<'a>,
    visitor: V,
) -> V::Answer {
    match problem.dtype {
        DType::F64 => select::for_floats(Computed(move |at| elements(at).to_f64()), problem, tuning, visitor),
        dtype if dtype.is_float() => {
            select::for_floats(Computed(move |at| elements(at).to_f64() as f32), problem, tuning, visitor)
        }
        _ => select::for_integers(Computed(move |at| elements(at).to_i64()), problem, visitor),
    }
}

impl Tuning {
    /// Thresholds small enough that an array which fits on a screen meets every mechanism.
    pub fn for_walking(elements: u64, threads: u64) -> Self {
        let piece = if threads == 1 { 128 } else { (elements / threads / 2).clamp(8, 64).next_multiple_of(4) };
        Self {
            threads,
            thread_threshold: 64,
            quarter_threshold: 16,
            narrow: 3,
            packed: 1,
            tile: piece.min(32),
            strip: 8,
            stretch: 1,
            sweep: 4,
            // Lessons count on the walks without it, so a walk mixes lanes only when asked to.
            mixed_rows: u64::MAX,
            mixed_gap: 0,
            block: 16,
            panel: 16,
            piece,
            large_piece: piece,
            thread_share: piece,
            workgroup: 8,
            busy_workgroups: 6,
            invocation_loads: 2,
            vector_loads: false,
            ..Self::default()
        }
    }

    /// The same walk, but with mixed lanes wherever there is a sweep of rows for them.
    pub fn with_mixed_lanes(self) -> Self {
        Self { mixed_rows: self.sweep, ..self }
    }
}
