//! Copies and combinations.

use super::backend::Backend;
use super::reduction::{Reduced, Reduction};
use crate::cpu;
use crate::error::{Result, invalid};
use crate::job::{Data, Inputs, Job, Storage, Uninterrupted, finish_now};
use crate::layout::View;
use crate::ops::{Binary, DType};
use crate::plan::Plan;

/// A view to write into a new buffer, as `.contiguous()` and `astype` do. Mistakes are reported when it runs.
///
/// ```
/// use stridelab::{Backend, Copying, DType, View};
///
/// let transposed = View::new(&[3, 2], &[1, 3], 0)?;
/// let copy = Copying::new(transposed).dtype(DType::U8).run(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 300.0], Backend::Simd)?;
/// assert_eq!(copy.buffer.as_slice::<u8>()?, [1, 4, 2, 5, 3, 255]);
/// # Ok::<(), stridelab::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Copying {
    view: View,
    dtype: Option<DType>,
    out_strides: Option<Vec<i64>>,
}

/// An operation on two views of one type, which broadcast as in NumPy. Mistakes are reported when it runs.
///
/// ```
/// use stridelab::{Backend, Binary, Combination, Op, Reduction, View};
///
/// let (x, b) = ([1, 2, 3, 4, 5, 6], [10, 20, 30]);
/// let product = Combination::new(Binary::Multiply, View::contiguous(&[2, 3])?, View::contiguous(&[3])?);
/// assert_eq!(product.run(&x, &b, Backend::Simd)?.buffer.as_slice::<i32>()?, [10, 40, 90, 40, 100, 180]);
/// let dots = product.reduce(&x, &b, &Reduction::of(Op::Sum).axes(&[1]), Backend::Simd)?;
/// assert_eq!(dots.into_vec::<i64>()?, [140, 320]);
/// # Ok::<(), stridelab::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Combination {
    op: Binary,
    views: [View; 2],
    out_strides: Option<Vec<i64>>,
}

/// The result of a [`Copying`] or a [`Combination`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Written<B = Storage> {
    /// How the result lies in its buffer.
    pub view: View,
    /// The whole buffer, with zeros in any gaps.
    pub buffer: B,
}

impl<B> Written<B> {
    pub(super) fn new(job: &Job, buffer: B) -> Self {
        Self { view: job.destination().map_or(&job.view, |destination| &destination.view).clone(), buffer }
    }
}

fn write(job: &Job, inputs: Inputs<'_>, backend: Backend) -> Result<Written> {
    let plan = Plan::new(job, backend.target(), &backend.tuning());
    Ok(Written::new(job, finish_now(cpu::run_zip(&plan, inputs, &Uninterrupted))?))
}

impl Copying {
    /// Into C order, in the same type.
    pub fn new(view: View) -> Self {
        Self { view, dtype: None, out_strides: None }
    }

    /// Casts as NumPy's `astype` does. A float that does not fit an integer type saturates, and NaN becomes 0.
    pub fn dtype(self, dtype: DType) -> Self {
        Self { dtype: Some(dtype), ..self }
    }

    /// The result's strides, which must be positive and must not overlap.
    pub fn out_strides(self, strides: &[i64]) -> Self {
        Self { out_strides: Some(strides.to_vec()), ..self }
    }

    /// Runs on the CPU.
    pub fn run<'a>(&self, data: impl Into<Data<'a>>, backend: Backend) -> Result<Written> {
        let data = data.into();
        write(&self.job(data.dtype())?, data.into(), backend)
    }

    pub(super) fn job(&self, dtype: DType) -> Result<Job> {
        Job::copy(self.view.clone(), dtype, self.dtype.unwrap_or(dtype), self.out_strides.as_deref())
    }
}

impl Combination {
    /// The result is in C order.
    pub fn new(op: Binary, x: View, y: View) -> Self {
        Self { op, views: [x, y], out_strides: None }
    }

    /// The result's strides, which must be positive and must not overlap.
    pub fn out_strides(self, strides: &[i64]) -> Self {
        Self { out_strides: Some(strides.to_vec()), ..self }
    }

    /// Runs on the CPU.
    pub fn run<'a>(&self, x: impl Into<Data<'a>>, y: impl Into<Data<'a>>, backend: Backend) -> Result<Written> {
        let inputs = [x.into(), y.into()];
        write(&self.job(inputs.map(|data| data.dtype()))?, Inputs::Two(inputs), backend)
    }

    /// Reduces the combined array without building it. Make the reduction with [`Reduction::of`].
    pub fn reduce<'a>(
        &self,
        x: impl Into<Data<'a>>,
        y: impl Into<Data<'a>>,
        reduction: &Reduction,
        backend: Backend,
    ) -> Result<Reduced> {
        let inputs = [x.into(), y.into()];
        let job = self.fused_job(inputs.map(|data| data.dtype()), reduction)?;
        let plan = Plan::new(&job, backend.target(), &backend.tuning());
        Ok(reduction.shaped(&job, finish_now(cpu::run(&plan, Inputs::Two(inputs), &Uninterrupted))?))
    }

    pub(super) fn job(&self, dtypes: [DType; 2]) -> Result<Job> {
        Job::combine(self.op, self.views.each_ref(), dtypes, self.out_strides.as_deref())
    }

    pub(super) fn fused_job(&self, dtypes: [DType; 2], reduction: &Reduction) -> Result<Job> {
        if self.out_strides.is_some() {
            return Err(invalid("a reduction's result is in C order, so it takes no strides"));
        }
        reduction.after(&self.job(dtypes)?)
    }
}
