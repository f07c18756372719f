use super::backend::Backend;
use crate::cpu;
use crate::error::{Result, invalid};
use crate::job::{Data, Job, Params, Scalar, Uninterrupted, Values, finish_now};
use crate::layout::{Axes, View};
use crate::ops::{Condition, DType, Op};
use crate::plan::Plan;

/// What to compute, over which axes of which view. Mistakes are reported when it runs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Reduction {
    op: Op,
    view: Option<View>,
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

impl Reduced {
    /// The values, if they are of type `T`. [`Values`] says which type each op gives.
    pub fn into_vec<T: Scalar>(self) -> Result<Vec<T>> {
        let dtype = self.values.as_data().dtype();
        self.values.into_vec().ok_or_else(|| another_type::<T>(dtype))
    }
}

pub(super) fn another_type<T: Scalar>(result: DType) -> crate::error::Error {
    invalid(format!("the result is of type {result}, not {}", T::DTYPE))
}

impl Reduction {
    /// Reduces every axis of `view`.
    pub fn new(op: Op, view: View) -> Self {
        Self { view: Some(view), ..Self::of(op) }
    }

    /// Reduces every axis of whatever it is run on. A plain buffer has one axis, and an `ndarray` its own.
    pub fn of(op: Op) -> Self {
        Self { op, view: None, axes: None, keepdims: false, params: Params::default() }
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
        let job = self.job(data.dtype(), data.length())?;
        let plan = Plan::new(&job, backend.target(), &backend.tuning());
        Ok(self.shaped(&job, finish_now(cpu::run(&plan, data, &Uninterrupted))?))
    }

    /// For a buffer of this type and length.
    pub(super) fn job(&self, dtype: DType, length: u64) -> Result<Job> {
        self.job_over(self.view.clone().map_or_else(|| View::contiguous(&[length]), Ok)?, dtype)
    }

    pub(super) fn job_over(&self, view: View, dtype: DType) -> Result<Job> {
        if self.view.as_ref().is_some_and(|own| *own != view) {
            return Err(invalid("the reduction has another view than the array's own; make it with Reduction::of"));
        }
        let axes = Axes::new(self.axes.as_deref(), view.rank())?;
        Job::new(view, axes, self.op, dtype, self.params)
    }

    /// For the elements of a combination.
    pub(super) fn after(&self, combination: &Job) -> Result<Job> {
        if self.view.is_some() {
            return Err(invalid("a combination has its own shape, so make its reduction with Reduction::of"));
        }
        combination.reduced(Axes::new(self.axes.as_deref(), combination.view.rank())?, self.op, self.params)
    }

    pub(super) fn shaped(&self, job: &Job, values: Values) -> Reduced {
        Reduced { shape: job.result_shape(self.keepdims), values }
    }
}
