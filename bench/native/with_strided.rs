//! The crate strided-kernel. Its quick paths want the fastest axis first, so it gets every layout in reverse.

use strided_kernel::{
    ArgReduceOp, ErasedArgReducePlan, ErasedRawStridedMut, ErasedRawStridedRef, ErasedReducePlan, Exec, KernelDType,
    ReduceOp, Result, StridedView, StridedViewMut, copy_into, reduce_axis,
};
use stridelab::{DType, Op};

use crate::job::{Element, Folding, Job, Layout};
use crate::timing::{Timed, time};

const VALID: &str = "strided-kernel takes the job";

/// Its plans have SIMD kernels but no short types, which are left with a sum by closures.
pub fn ways<T: Element>(job: &Job, data: &[T]) -> Vec<Timed> {
    match (job.op, T::DTYPE) {
        (Op::ArgMax, DType::F32) => vec![argmax(job, bytemuck::cast_slice(data)).expect(VALID)],
        (Op::Sum, DType::F32) => reductions(job, bytemuck::cast_slice(data), ReduceOp::Sum),
        (Op::Max, DType::F32) => reductions(job, bytemuck::cast_slice(data), ReduceOp::Max),
        (Op::Sum, _) if job.axes.len() == 1 => vec![widening_sum(job, data).expect(VALID)],
        _ => vec![],
    }
}

struct Reversed {
    dims: Vec<usize>,
    strides: Vec<isize>,
}

impl Reversed {
    fn of(layout: &Layout) -> Self {
        let strides = layout.strides.iter().rev().map(|&stride| stride as isize).collect();
        Self { dims: layout.shape.iter().rev().copied().collect(), strides }
    }

    fn axis(&self, axis: usize) -> usize {
        self.dims.len() - 1 - axis
    }

    fn erased<'a>(&'a self, data: &'a [f32]) -> Result<ErasedRawStridedRef<'a>> {
        ErasedRawStridedRef::from_slice(data, &self.dims, &self.strides, 0)
    }
}

fn result_of(source: &Layout, axes: &[usize]) -> Layout {
    Layout::dense(source.pick(&source.others(axes)).shape)
}

/// All the axes in one plan, and a plan for each axis from the outermost in.
fn reductions(job: &Job, data: &[f32], op: ReduceOp) -> Vec<Timed> {
    let together = reducer(&job.layout, &job.axes, op).expect(VALID);
    let mut ways = vec![time(|| together(data).expect(VALID))];
    if job.axes.len() > 1 {
        let step = |(gone, axis)| {
            let source = if gone == 0 { job.layout.clone() } else { result_of(&job.layout, &job.axes[..gone]) };
            reducer(&source, &[axis - gone], op).expect(VALID)
        };
        let steps: Vec<_> = job.axes.iter().copied().enumerate().map(step).collect();
        ways.push(time(|| steps[1..].iter().fold(steps[0](data), |values, step| step(&values?)).expect(VALID)));
    }
    ways
}

/// Compiles a plan once, as the crate intends, and gives the call that runs it.
fn reducer(source: &Layout, axes: &[usize], op: ReduceOp) -> Result<impl Fn(&[f32]) -> Result<Vec<f32>> + use<>> {
    let result = result_of(source, axes);
    let (from, to, count) = (Reversed::of(source), Reversed::of(&result), result.count());
    let axes: Vec<_> = axes.iter().rev().map(|&axis| from.axis(axis)).collect();
    let plan =
        ErasedReducePlan::compile_axes(KernelDType::F32, op, &from.dims, &from.strides, &to.dims, &to.strides, &axes)?;
    Ok(move |data: &[f32]| {
        let mut values = vec![0f32; count];
        let mut out = ErasedRawStridedMut::from_slice_mut(&mut values, &to.dims, &to.strides, 0)?;
        plan.execute(&mut out, &from.erased(data)?, Exec::serial())?;
        Ok(values)
    })
}

fn argmax(job: &Job, data: &[f32]) -> Result<Timed> {
    let Folding { source, shape, axis } = job.folding();
    let several = job.axes.len() > 1;
    let folded = if several { Layout::dense(shape) } else { source.clone() };
    let (find, needs_copy) = (finder(&folded, axis)?, several && !source.is_dense());
    let run = || if needs_copy { find(&dense_copy(&source, data)?) } else { find(data) };
    Ok(time(|| run().expect(VALID)))
}

fn finder(source: &Layout, axis: usize) -> Result<impl Fn(&[f32]) -> Result<Vec<i32>>> {
    let result = result_of(source, &[axis]);
    let (from, to, count) = (Reversed::of(source), Reversed::of(&result), result.count());
    let (value, index, op, axis) = (KernelDType::F32, KernelDType::I32, ArgReduceOp::Max, from.axis(axis));
    let plan = ErasedArgReducePlan::compile(value, index, op, &from.dims, &from.strides, &to.dims, &to.strides, axis)?;
    Ok(move |data: &[f32]| {
        let mut places = vec![0i32; count];
        let mut out = ErasedRawStridedMut::from_slice_mut(&mut places, &to.dims, &to.strides, 0)?;
        plan.execute(&mut out, &from.erased(data)?, Exec::serial())?;
        Ok(places)
    })
}

fn dense_copy(source: &Layout, data: &[f32]) -> Result<Vec<f32>> {
    let (from, to) = (Reversed::of(source), Reversed::of(&Layout::dense(source.shape.clone())));
    let mut copy = vec![0.0; source.count()];
    let view: StridedView<f32> = StridedView::new(data, &from.dims, &from.strides, 0)?;
    copy_into(&mut StridedViewMut::new(&mut copy, &to.dims, &to.strides, 0)?, &view, Exec::serial())?;
    Ok(copy)
}

fn widening_sum<T: Element>(job: &Job, data: &[T]) -> Result<Timed> {
    let from = Reversed::of(&job.layout);
    let view: StridedView<T> = StridedView::new(data, &from.dims, &from.strides, 0)?;
    let (axis, zero) = (from.axis(job.axes[0]), T::Sum::default());
    Ok(time(|| reduce_axis(&view, axis, T::Sum::from, |a, b| a + b, zero, Exec::serial()).expect(VALID).into_data()))
}
