use stridelab::internals::{
    CacheModel, Contents, Counters, Dispatch, FoldKind, GpuPlan, Libnd4jPlan, Loop, Number, Problem, Properties,
    Repartition, Running, StridelabPlan, Trace, Tuning, Walker,
};

use crate::draw::{Rich, format, rich, styled};
use crate::state::{Subject, Walk};

pub const MOST_STEPS: usize = 1000;
pub const CACHE_LINES: usize = 4;
const LINE_BYTES: usize = 64;

/// The plan that the walker follows.
pub enum Route {
    /// `naive` has none, and an empty array needs none.
    Unplanned,
    Odometer(Libnd4jPlan),
    Vector(StridelabPlan),
    Gpu(GpuPlan, Dispatch),
}

/// Everything that stays the same from step to step.
pub struct Scene {
    pub subject: Subject,
    pub walk: Walk,
    pub results_hidden: bool,
    pub problem: Problem,
    pub contents: Contents,
    pub properties: Properties,
    pub tuning: Tuning,
    pub route: Route,
    pub trace: Trace,
    pub cache: CacheModel,
    pub counters: Vec<Counters>,
    /// The width that a cell needs for values such as a model's weights, which would round to nothing in a small one.
    pub least_cell_width: f64,
}

impl Scene {
    pub fn new(subject: Subject, walk: Walk, results_hidden: bool) -> Self {
        let problem = subject.problem().expect("the store holds only valid states");
        let (contents, tuning) = (subject.contents(), walk.tuning(problem.view.count()));
        let route = match walk.walker {
            _ if problem.view.count() == 0 => Route::Unplanned,
            Walker::Naive => Route::Unplanned,
            Walker::Odometer => Route::Odometer(Libnd4jPlan::new(&problem.view, problem.axes, &tuning)),
            Walker::Simd | Walker::Threads => Route::Vector(StridelabPlan::new(&problem, &tuning)),
            Walker::WebGpu => {
                let plan = GpuPlan::whole(&problem, &tuning);
                let (_, dispatch) = plan.piece(0, &tuning);
                Route::Gpu(plan, dispatch)
            }
        };
        let trace = Trace::record(&problem, walk.walker, &tuning, &|offset| contents.at(offset), MOST_STEPS);
        let cache = CacheModel { line: (LINE_BYTES / subject.dtype.size()) as u64, lines: CACHE_LINES };
        let (counters, properties) = (trace.counters(&problem, walk.walker, cache), Properties::of(&problem.view));
        let is_fraction = |step: i64| contents.at(problem.view.extent().0 + step).to_f64().fract().abs() > 0.0;
        let least_cell_width = if (0..16).any(is_fraction) { 50.0 } else { 0.0 };
        Self {
            subject,
            walk,
            results_hidden,
            problem,
            contents,
            properties,
            tuning,
            route,
            trace,
            cache,
            counters,
            least_cell_width,
        }
    }

    pub fn repartition(&self) -> Option<&Repartition> {
        match &self.route {
            Route::Unplanned => None,
            Route::Odometer(plan) => Some(&plan.repartition),
            Route::Vector(plan) => Some(&plan.repartition),
            Route::Gpu(plan, _) => Some(&plan.repartition),
        }
    }

    pub fn mixes_lanes(&self) -> bool {
        matches!(&self.route, Route::Vector(plan) if plan.tiling.mixed)
    }

    pub fn loops(&self) -> &[Loop] {
        self.repartition().map_or(&[], |repartition| &repartition.loops)
    }

    /// The hue of whatever belongs to the current output: that of the first kept axis.
    pub fn output_hue(&self) -> String {
        self.subject.axes_where(|axis| !axis.reduced).next().map_or("neutral".into(), |axis| self.subject.hue(axis))
    }

    pub fn element(&self, offset: i64, room: usize) -> String {
        format::value(self.contents.at(offset), room)
    }

    pub fn result(&self, value: Number, room: usize) -> String {
        match (self.results_hidden, self.problem.result_type()) {
            (true, _) => "?".into(),
            (_, stridelab::DType::Bool) => (value.to_i64() != 0).to_string(),
            (_, stridelab::DType::I32) => format::fitted(value.to_i64(), room),
            _ => format::value(value, room),
        }
    }

    /// An output or an index, as coordinates on the kept or the reduced axes.
    pub fn place(&self, reduced: bool, flat: u64) -> Rich {
        let coordinates = if reduced { self.problem.coordinates(0, flat) } else { self.problem.coordinates(flat, 0) };
        self.subject
            .short_tuple(self.subject.axes_where(|axis| axis.reduced == reduced).map(|axis| (axis, coordinates[axis])))
    }

    /// A running state for a small box: its main figure, and a second one where it has one.
    pub fn brief(&self, state: Running, room: usize) -> (String, String) {
        let float = |value| format::value(Number::Float(value), room);
        match state {
            Running::Empty => ("–".into(), String::new()),
            _ if self.results_hidden => ("?".into(), String::new()),
            Running::Sum(value) | Running::Product(value) | Running::Extreme(value) => {
                (format::value(value, room), String::new())
            }
            Running::Winner { value, index } => (format::value(value, room), format::fitted(index, 4)),
            Running::Moments { mean, count, .. } => (float(mean), format!("n{count}")),
            Running::LogSumExp { max, sum } => (float(max), format::value(Number::Float(sum), 3)),
        }
    }

    /// What `brief` shows.
    pub fn state_legend(&self) -> &'static str {
        match self.problem.recipe().fold {
            FoldKind::Sum if self.problem.recipe().tests_elements() => "count",
            FoldKind::Sum => "sum",
            FoldKind::Product => "product",
            FoldKind::Max => "largest",
            FoldKind::Min => "smallest",
            FoldKind::Moments => "mean, count",
            FoldKind::LogSumExp => "max, scaled sum",
            FoldKind::ArgMax | FoldKind::ArgMin | FoldKind::LastArgMax => "value, index",
        }
    }

    /// What the main figure of `brief` is.
    pub fn state_name(&self) -> &'static str {
        self.state_legend().split(',').next().unwrap_or_default()
    }

    /// A running state in words, to follow "holds".
    pub fn spelled(&self, state: Running) -> Rich {
        let strong = |value| styled("b", format::value(value, 9));
        let float = |value| strong(Number::Float(value));
        let recipe = self.problem.recipe();
        match state {
            _ if self.results_hidden => "a hidden result".into(),
            Running::Empty => "nothing yet".into(),
            Running::Sum(value) | Running::Product(value) => {
                rich![format!("a {} of ", self.state_legend()), strong(value)]
            }
            Running::Extreme(value) if recipe.tests_elements() => {
                if value.to_i64() == 0 { "no match" } else { "a match" }.into()
            }
            Running::Extreme(value) => strong(value),
            Running::Winner { index, .. } if recipe.tests_elements() => rich!["a match at index ", styled("b", index)],
            Running::Winner { value, index } => rich![strong(value), " at index ", styled("b", index)],
            Running::Moments { count, mean, squares } => {
                rich!["mean ", float(mean), format!(" of {count}, with squared distances of "), float(squares)]
            }
            Running::LogSumExp { max, sum } => rich![float(sum), " × e^", float(max)],
        }
    }
}
