//! Typed results, and `ndarray`'s views.

use std::collections::HashSet;

use ndarray::{Array, Array2, ArrayD, ArrayView, Axis, IxDyn, ShapeBuilder, array, s};
use proptest::prelude::*;
use stridelab::plan::{Plan, Target};
use stridelab::trace::Trace;
use stridelab::{Backend, DType, ErrorCode, Op, Reduction, View};

use crate::generate::{layouts, narrow_layouts, samples_on, seeded, tunings};

#[test]
fn a_result_comes_in_its_own_type_and_no_other() {
    let sum = || Reduction::of(Op::Sum).run(&[1u8, 2, 3], Backend::Simd).unwrap();
    assert_eq!(sum().into_vec::<i64>(), Ok(vec![6]));
    assert_eq!(sum().into_vec::<u8>().unwrap_err().to_string(), "the result is of type i64, not u8");
    let refused: Result<ArrayD<f32>, _> = Reduction::of(Op::ArgMax).run_array(&array![1f32], Backend::Simd);
    assert_eq!(refused.unwrap_err().to_string(), "the result is of type i32, not f32");
}

#[test]
fn an_array_brings_its_own_layout() {
    let table = array![[1f64, 9.0, 2.0], [7.0, 3.0, 8.0]];
    let spread = Reduction::of(Op::Var).ddof(1.0).axes(&[0]).keepdims(true).run_array(&table, Backend::Threads);
    assert_eq!(spread, Ok(array![[18.0, 18.0, 18.0]].into_dyn()));
    let none = Reduction::of(Op::All).run_array(table.slice(s![.., ..0]), Backend::Simd);
    assert_eq!(none, Ok(ndarray::arr0(true).into_dyn()));
    let other: Result<ArrayD<f64>, _> =
        Reduction::new(Op::Sum, View::contiguous(&[6]).unwrap()).run_array(&table, Backend::Simd);
    assert_eq!(other.unwrap_err().code(), ErrorCode::InvalidArgument);
}

#[test]
fn a_view_with_gaps_is_rescaled_too_while_the_gaps_are_lent_out() {
    let mut table = Array2::from_elem((4096, 2), 1e37f32);
    let (column, mut other) = table.multi_slice_mut((s![.., 0], s![.., 1]));
    other.fill(f32::NAN);
    assert_eq!(Reduction::of(Op::Mean).run_array(&column, Backend::Simd), Ok(ndarray::arr0(1e37f32).into_dyn()));
    other.fill(0.0);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_view_gives_what_ndarray_gives((view, _) in prop_oneof![layouts(5000), narrow_layouts(20_000)], axis in 0..6usize) {
        prop_assume!(view.rank() > 0);
        let buffer = Array::from_iter((0..view.buffer_length() as i32).map(|at| at % 1009 * 7 % 101));
        let (shape, strides): (Vec<_>, Vec<_>) = view.shape().iter().zip(view.strides()).map(|(&size, stride)| (size as usize, stride.unsigned_abs() as usize)).unzip();
        let mut array = ArrayView::from_shape(IxDyn(&shape).strides(IxDyn(&strides)), buffer.as_slice().unwrap()).unwrap();
        (0..view.rank()).filter(|&axis| view.strides()[axis] < 0).for_each(|axis| array.invert_axis(Axis(axis)));
        let axis = axis % view.rank();
        let first_largest = |lane: ndarray::ArrayView1<'_, i32>| lane.iter().position(|x| Some(x) == lane.iter().max()).unwrap() as i32;
        for &backend in Backend::ALL {
            let along = |op| Reduction::of(op).axes(&[axis as i64]);
            prop_assert_eq!(along(Op::Sum).run_array(&array, backend), Ok(array.mapv(i64::from).sum_axis(Axis(axis))));
            prop_assert_eq!(along(Op::ArgMax).run_array(&array, backend), Ok(array.map_axis(Axis(axis), first_largest)));
        }
    }

    /// The one `unsafe` read of a view with gaps rests on this.
    #[test]
    fn lanes_that_cross_no_gaps_load_only_elements(
        sample in samples_on(&[DType::F32, DType::F64, DType::U8], prop_oneof![layouts(3000), narrow_layouts(6000)]),
        mut tuning in tunings(),
    ) {
        tuning.vector.mixed.gap = 0;
        let view = &sample.job.view;
        let elements: HashSet<i64> = crate::oracle::offsets(view.shape(), view.strides(), view.offset(), |_| true).concat().into_iter().collect();
        let value_at = |offset| {
            assert!(elements.contains(&offset), "offset {offset} is a gap");
            sample.value_at(offset)
        };
        for target in [Target::Odometer, Target::Simd] {
            prop_assert!(Trace::record(&Plan::new(&sample.job, target, &tuning), &[&value_at], usize::MAX).complete);
        }
    }
}
