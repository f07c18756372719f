//! The crate ndarray. It has only sums of its own, so the other ops are the closures that its users write.

use ndarray::{
    Array, Array2, ArrayD, ArrayView1, ArrayView3, ArrayViewD, Axis, CowArray, Dimension, Ix3, ShapeBuilder, Zip,
};
use stridelab::{DType, Op};

use crate::job::{Element, Job, Layout};
use crate::timing::{Timed, time};

pub fn ways<T: Element>(job: &Job, data: &[T]) -> Vec<Timed> {
    match (job.op, T::DTYPE) {
        (Op::ArgMax, _) => argmaxes(job, data),
        (Op::Sum, DType::F32) => sums(job, bytemuck::cast_slice(data)),
        (Op::Sum, _) => folds(job, data, T::Sum::default(), |sum, value| sum + value.into()),
        (Op::Max, DType::F32) => folds(job, bytemuck::cast_slice(data), f32::NEG_INFINITY, f32::max),
        _ => vec![],
    }
}

fn view<'a, T>(layout: &Layout, data: &'a [T]) -> ArrayViewD<'a, T> {
    ArrayViewD::from_shape(layout.shape.clone().strides(layout.strides.clone()), data).expect("the view fits")
}

/// The axes before `axis` as one, `axis`, and those after it as one: ndarray is quicker when the rank is in the type.
fn around(shape: &[usize], axis: usize) -> [usize; 3] {
    [shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product()]
}

fn reshaped<'a, T: Clone>(array: &'a ArrayViewD<T>, shape: [usize; 3]) -> CowArray<'a, T, Ix3> {
    array.to_shape(shape).expect("the counts agree")
}

/// Every result here is made in C order.
fn into_vec<T, D: Dimension>(array: Array<T, D>) -> Vec<T> {
    array.into_raw_vec_and_offset().0
}

fn sums(job: &Job, data: &[f32]) -> Vec<Timed> {
    let array = view(&job.layout, data);
    if job.kept().is_empty() {
        return vec![time(|| vec![array.sum()])];
    }
    // Each axis that goes moves the later ones down by one.
    let outermost_first: Vec<_> = job.axes.iter().enumerate().map(|(gone, axis)| axis - gone).collect();
    let mut orders = vec![outermost_first, job.axes.iter().rev().copied().collect()];
    orders.dedup();
    let sum = |order: &[usize]| {
        into_vec(order[1..].iter().fold(sum_axis(&array, order[0]), |sums, &axis| sum_axis(&sums.view(), axis)))
    };
    orders.iter().map(|order| time(|| sum(order))).collect()
}

fn sum_axis(array: &ArrayViewD<f32>, axis: usize) -> ArrayD<f32> {
    let cube = reshaped(array, around(array.shape(), axis));
    // A last axis of size 1 would hide from `sum_axis` that the lanes are the quick way through memory.
    let sums = match cube.dim() {
        (_, _, 1) => into_vec(cube.index_axis(Axis(2), 0).sum_axis(Axis(1))),
        _ => into_vec(cube.sum_axis(Axis(1))),
    };
    let kept = [&array.shape()[..axis], &array.shape()[axis + 1..]].concat();
    ArrayD::from_shape_vec(kept, sums).expect("the counts agree")
}

fn folds<T: Copy, R: Copy + Into<f64>>(job: &Job, data: &[T], start: R, add: impl Fn(R, T) -> R) -> Vec<Timed> {
    let folding = job.folding();
    let array = view(&folding.source, data);
    let cube = reshaped(&array, around(&folding.shape, folding.axis));
    vec![match cube.dim() {
        (_, _, 1) => time(|| into_vec(cube.map_axis(Axis(1), |lane| lane.fold(start, |all, &one| add(all, one))))),
        _ => time(|| into_vec(cube.fold_axis(Axis(1), start, |&all, &one| add(all, one)))),
    }]
}

fn argmaxes<T: Element>(job: &Job, data: &[T]) -> Vec<Timed> {
    let folding = job.folding();
    let (array, shape) = (view(&folding.source, data), around(&folding.shape, folding.axis));
    let way = |argmax: fn(ArrayView3<T>) -> Array2<u32>| {
        time(|| {
            // This copies a row at a time, where `to_shape` would copy an element at a time.
            let joinable = if job.axes.len() > 1 { array.as_standard_layout() } else { array.view().into() };
            into_vec(argmax(reshaped(&joinable.view(), shape).view()))
        })
    };
    let mut ways = vec![way(|cube| cube.map_axis(Axis(1), argmax_of_lane))];
    ways.extend((shape[2] > 1).then(|| way(argmax_by_planes)));
    ways
}

fn argmax_of_lane<T: Element>(lane: ArrayView1<T>) -> u32 {
    let better = |best: (usize, T), (place, &value): (usize, &T)| if value > best.1 { (place, value) } else { best };
    lane.iter().enumerate().fold((0, lane[0]), better).0 as u32
}

/// Reads memory in order when the reduced axis is not the last.
fn argmax_by_planes<T: Element>(cube: ArrayView3<T>) -> Array2<u32> {
    let mut bests = cube.index_axis(Axis(1), 0).to_owned();
    let mut places = Array2::zeros(bests.dim());
    for (place, plane) in cube.axis_iter(Axis(1)).enumerate().skip(1) {
        Zip::from(&mut bests).and(&mut places).and(plane).for_each(|best, at, &value| {
            (*best, *at) = if value > *best { (value, place as u32) } else { (*best, *at) };
        });
    }
    places
}
