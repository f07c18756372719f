use crate::cpu::{self, Backend};
use crate::data::{Data, Values};
use crate::error::Result;
use crate::layout::{Axes, View};
use crate::ops::{Condition, DType, Op};
use crate::pace::{Uninterrupted, finish_now};
use crate::plan::Tuning;
use crate::problem::{Params, Problem};

/// What to compute, over which axes of which view. Mistakes are reported when it runs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Reduction {
    op: Op,
    view: View,
    axes: Option<Vec<i64>>,
    keepdims: bool,
    params: Params,
}

/// The result of a [`Reduction`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reduced {
    /// The sizes of the kept axes, with a 1 for each reduced axis under `keepdims`.
    pub shape: Vec<u64>,
    /// In C order. An index is the flat C-order position over the reduced axes.
    pub values: Values,
}

impl Reduction {
    /// Reduces every axis of `view`.
    pub fn new(op: Op, view: View) -> Self {
        Self { op, view, axes: None, keepdims: false, params: Params::default() }
    }

    /// Reduces only these axes. A negative axis counts from the end, and an empty list reduces nothing.
    pub fn axes(self, axes: &[i64]) -> Self {
        Self { axes: Some(axes.to_vec()), ..self }
    }

    /// Leaves the reduced axes in the result's shape, with size 1.
    pub fn keepdims(self, keepdims: bool) -> Self {
        Self { keepdims, ..self }
    }

    /// The power for [`Op::NormP`], above 0.
    pub fn p(mut self, p: f64) -> Self {
        self.params.p = Some(p);
        self
    }

    /// What [`Op::Var`] and [`Op::Std`] take off the count. The default is 0.
    pub fn ddof(mut self, ddof: f64) -> Self {
        self.params.ddof = Some(ddof);
        self
    }

    /// What the `_where` ops look for. `value` is first rounded to a float array's own type.
    pub fn condition(mut self, condition: Condition, value: f64) -> Self {
        (self.params.condition, self.params.value) = (Some(condition), Some(value));
        self
    }

    /// The tolerance of [`Condition::Near`] and [`Condition::NotNear`]. The default is 1e-5.
    pub fn eps(mut self, eps: f64) -> Self {
        self.params.eps = Some(eps);
        self
    }

    /// Runs on the CPU. [`Backend::Threads`] uses as many threads as rayon's current pool has.
    pub fn run<'a>(&self, data: impl Into<Data<'a>>, backend: Backend) -> Result<Reduced> {
        let data = data.into();
        let problem = self.problem(data.dtype())?;
        let tuning = Tuning { threads: backend.threads_on_offer(), ..Tuning::default() };
        Ok(self.shaped(&problem, finish_now(cpu::run(&problem, data, backend, &tuning, &Uninterrupted))?))
    }

    pub(crate) fn problem(&self, dtype: DType) -> Result<Problem> {
        let axes = Axes::new(self.axes.as_deref(), self.view.rank())?;
        Problem::new(self.view.clone(), axes, self.op, dtype, self.params)
    }

    pub(crate) fn shaped(&self, problem: &Problem, values: Values) -> Reduced {
        Reduced { shape: problem.result_shape(self.keepdims), values }
    }
}
