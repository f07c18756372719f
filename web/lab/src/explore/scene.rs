use stridelab::error::Result;
use stridelab::job::{Buffers, Contents, Operand};
use stridelab::layout::Properties;
use stridelab::ops::Number;
use stridelab::plan::zip::ZipMethod;
use stridelab::plan::{Method, Plan, Planner, Repartition, Target, Tuning};
use stridelab::trace::{Counters, Trace};
use stridelab::walk::Element;
use stridelab::{DType, View};

use crate::state::{Kind, Subject, Walk};
use crate::words::{Rich, format};

pub const MOST_STEPS: usize = 1000;

/// Everything that stays the same from step to step.
pub struct Scene {
    /// With the axes of its job.
    pub subject: Subject,
    pub walk: Walk,
    pub results_hidden: bool,
    /// What the walker executes. On the GPU, a type that WebGPU lacks is planned and walked as f32.
    pub plan: Plan,
    tuning: Tuning,
    pub contents: Contents,
    /// Those of `y`.
    pub second: Option<Contents>,
    pub properties: Properties,
    pub trace: Trace,
    pub counters: Vec<Counters>,
    /// The width that a cell needs for values such as a model's weights, which would round to nothing in a small one.
    pub least_cell_width: f64,
    /// The characters that the longest result takes, rounded as far as it can be.
    pub longest_result: usize,
}

impl Scene {
    pub fn new(subject: Subject, walk: Walk, results_hidden: bool) -> Self {
        let (plan, tuning) = plan(&subject, &walk);
        let (contents, second, job) = (subject.contents(), subject.all_contents().into_iter().nth(1), &plan.job);
        let in_y = |offset| second.as_ref().unwrap_or(&contents).at(offset);
        let trace = Trace::record(&plan, &[&|offset| contents.at(offset), &in_y], MOST_STEPS);
        let (counters, properties) = (trace.counters(&plan, walk.cache), Properties::of(&job.view));
        let is_fraction = |step: i64| contents.at(job.view.extent().0 + step).to_f64().fract().abs() > 0.0;
        let least_cell_width = if (0..16).any(is_fraction) { 50.0 } else { 0.0 };
        let mut scene = Self {
            subject: subject.stretched(),
            walk,
            results_hidden,
            plan,
            tuning,
            contents,
            second,
            properties,
            trace,
            counters,
            least_cell_width,
            longest_result: 1,
        };
        let lengths = scene.trace.written(MOST_STEPS).map(|(_, value)| scene.result(value, 4).chars().count());
        scene.longest_result = lengths.fold(1, usize::max);
        scene
    }

    /// Whether it shows several arrays side by side, as every kind of work but a plain reduction does.
    pub fn is_zip(&self) -> bool {
        self.subject.kind != Kind::Reduce
    }

    /// The elements of an array in a cache line.
    pub fn line_length(&self, array: Operand) -> i64 {
        (self.walk.cache.line_bytes / self.plan.job.size_of(array)) as i64
    }

    /// How an array lies in its buffer, under the job's shape.
    pub fn view_of(&self, array: Operand) -> &View {
        let job = &self.plan.job;
        match (array, &job.second, job.destination()) {
            (Operand::Second, Some(second), _) => &second.view,
            (Operand::Output, _, Some(destination)) => &destination.view,
            _ => &job.view,
        }
    }

    pub fn input_at(&self, input: Operand, offset: i64) -> Number {
        self.second.as_ref().filter(|_| input == Operand::Second).unwrap_or(&self.contents).at(offset)
    }

    /// What is folded or stored for an element.
    pub fn value_of(&self, element: Element) -> Number {
        let (job, at) = (&self.plan.job, self.plan.job.offsets(element));
        let buffers = Operand::INPUTS.map(|input| move |offset| self.input_at(input, offset));
        Buffers(&[&buffers[0], &buffers[1]]).element(job, Operand::INPUTS.map(|input| at[input]))
    }

    pub fn tuning(&self) -> Tuning {
        self.tuning.clone()
    }

    /// What a planner makes of the layout.
    pub fn repartition_by(&self, planner: Planner) -> Result<Repartition> {
        if Planner::of(self.plan.target) == Some(planner) {
            return Ok(self.plan.repartition.clone());
        }
        planner.repartition(&self.plan.job, &self.tuning())
    }

    /// Whether the odometer's fastest loop is a plain run. `None` if there is no odometer.
    pub fn plain_run(&self) -> Option<bool> {
        match &self.plan.method {
            Method::Odometer(method) => Some(method.plain_run),
            Method::Zip(ZipMethod::Odometer) => Some(false),
            _ => None,
        }
    }

    pub fn bundles_runs(&self) -> bool {
        bundles_runs(&self.plan)
    }

    pub fn mixes_lanes(&self) -> bool {
        matches!(&self.plan.method, Method::Vector(method) if method.kernel.value.is_mixed())
    }

    /// Where an output lies in its own buffer. Only `odometer` can leave gaps there.
    pub fn output_offset(&self, output: u64) -> i64 {
        let Plan { job, repartition, .. } = &self.plan;
        repartition.offsets(&repartition.counters(&job.coordinates(output, 0)))[Operand::Output]
    }

    /// The unused slots between one output and the next.
    pub fn output_gap(&self) -> u64 {
        if let Method::Odometer(method) = &self.plan.method { method.output_step - 1 } else { 0 }
    }

    /// The hue of whatever belongs to the current output: that of the first kept axis.
    pub fn output_hue(&self) -> String {
        self.subject.axes_where(|axis| !axis.reduced).next().map_or("neutral".into(), |axis| self.subject.hue(axis))
    }

    pub fn value_at(&self, offset: i64, room: usize) -> String {
        format::value(self.contents.at(offset), room)
    }

    pub fn result(&self, value: Number, room: usize) -> String {
        match (self.results_hidden, self.plan.job.result_type()) {
            (true, _) => "?".into(),
            (_, DType::Bool) => (value.to_i64() != 0).to_string(),
            (_, DType::I32) => format::fitted(value.to_i64(), room),
            _ => format::value(value, room),
        }
    }

    /// An output or an index, as coordinates on the kept or the reduced axes.
    pub fn place(&self, reduced: bool, flat: u64) -> Rich {
        let coordinates = if reduced { self.plan.job.coordinates(0, flat) } else { self.plan.job.coordinates(flat, 0) };
        self.subject
            .short_tuple(self.subject.axes_where(|axis| axis.reduced == reduced).map(|axis| (axis, coordinates[axis])))
    }
}

fn plan(subject: &Subject, walk: &Walk) -> (Plan, Tuning) {
    let subject = if walk.walker == Target::WebGpu { subject.on_gpu() } else { subject.clone() };
    let job = subject.job().expect("only valid states are shown");
    let planned = |tuning: Tuning| (Plan::new(&job, walk.walker, &tuning), tuning);
    let usual = walk.tuning(job.view.count());
    let Some(wanted) = (walk.version > 1 && !walk.mixes).then(|| kernel_at_full_size(subject, walk)).flatten() else {
        return planned(usual);
    };
    let changes: [fn(Tuning) -> Tuning; 4] =
        [|same| same, Tuning::with_mixed_lanes, Tuning::with_interleaved_outputs, Tuning::with_bundled_runs];
    changes
        .into_iter()
        .map(|change| planned(change(usual.clone())))
        .find(|(plan, _)| kernel_name(plan) == Some(wanted))
        .unwrap_or_else(|| planned(usual))
}

fn bundles_runs(plan: &Plan) -> bool {
    matches!(&plan.method, Method::Vector(method) if method.kernel.value.runs().is_some())
}

fn kernel_name(plan: &Plan) -> Option<&'static str> {
    if let Method::Vector(method) = &plan.method { Some(method.kernel.value.name()) } else { None }
}

/// The vector kernel that a timed run would take on a large array of the same pattern.
fn kernel_at_full_size(mut subject: Subject, walk: &Walk) -> Option<&'static str> {
    const LARGE: u64 = 1 << 24;
    let timed = |subject: &Subject| Some(Plan::new(&subject.job().ok()?, walk.walker, &walk.full_size_tuning()));
    // Many small blocks are a pattern of their own, which growing every axis would lose.
    if subject.job().ok()?.view.count() < LARGE && !bundles_runs(&timed(&subject)?) {
        subject.repeat_own_values().and_then(|()| subject.resize(LARGE)).ok()?;
    }
    kernel_name(&timed(&subject)?)
}
