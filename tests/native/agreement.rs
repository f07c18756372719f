//! Every CPU backend against `naive`, and `threads` against `simd` bit for bit.

use proptest::prelude::*;
use stridelab::internals::{
    Axes, Number, StridelabPlan, Tuning, Uninterrupted, copy_reduced_last, finish_now, run_on_cpu,
};
use stridelab::{Backend, DType, Op, Reduction, View};

use crate::cases::stored;
use crate::generate::{Sample, layouts, mixes_lanes, narrow_layouts, samples, samples_on, seeded, tunings};

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn every_backend_agrees_with_naive(sample in samples(DType::ALL, 20_000), tuning in tunings()) {
        let buffer = sample.buffer();
        for backend in [Backend::Odometer, Backend::Simd, Backend::Threads] {
            sample.assert_right(&buffer, &sample.run(&buffer, backend, &tuning), backend.name());
        }
    }
}

/// Treats a few thousand elements as a large array.
fn stretching() -> Tuning {
    Tuning {
        tile: 32,
        strip: 32,
        mixed_rows: 4,
        block: 8,
        panel: 64,
        piece: 256,
        large_piece: 512,
        ..Tuning::default()
    }
}

fn stretched_samples() -> impl Strategy<Value = Sample> {
    let is_stretched = |Sample { problem, .. }: &Sample| {
        StridelabPlan::new(problem, &stretching())
            != StridelabPlan::new(problem, &Tuning { stretch: 1, ..stretching() })
    };
    let layouts = prop_oneof![layouts(30_000), narrow_layouts(30_000)];
    samples_on(&[DType::F32, DType::F64, DType::I32, DType::U64], layouts).prop_filter("not stretched", is_stretched)
}

/// Sequences of features, reduced over the sequence.
fn pooled_layouts() -> impl Strategy<Value = (View, Axes)> {
    (1..3u64, 4..140u64, 60..700u64)
        .prop_map(|shape| (View::contiguous(&<[u64; 3]>::from(shape)).unwrap(), Axes::from_iter([1])))
}

fn mixed_samples() -> impl Strategy<Value = Sample> {
    samples_on(DType::ALL, narrow_layouts(400_000))
        .prop_filter("unmixed", |it| mixes_lanes(&it.problem, &Tuning::default()))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn mixed_lanes_agree_with_naive_at_full_size(sample in mixed_samples()) {
        let buffer = sample.buffer();
        sample.assert_right(&buffer, &sample.run(&buffer, Backend::Simd, &Tuning::default()), "simd");
    }

    #[test]
    fn narrow_axes_agree_with_naive_at_full_size(sample in samples_on(DType::ALL, narrow_layouts(100_000))) {
        let buffer = sample.buffer();
        sample.assert_right(&buffer, &sample.run(&buffer, Backend::Simd, &Tuning::default()), "simd");
    }

    #[test]
    fn spread_rows_agree_with_naive(sample in samples_on(DType::ALL, pooled_layouts())) {
        let buffer = sample.buffer();
        sample.assert_right(&buffer, &sample.run(&buffer, Backend::Simd, &Tuning::default()), "simd");
    }

    #[test]
    fn stretched_tiles_agree_with_naive(sample in stretched_samples()) {
        let buffer = sample.buffer();
        sample.assert_right(&buffer, &sample.run(&buffer, Backend::Simd, &stretching()), "simd");
    }

    #[test]
    fn copying_first_changes_nothing(sample in samples(DType::ALL, 5000)) {
        let buffer = sample.buffer();
        let (copy, problem) = finish_now(copy_reduced_last(&sample.problem, (&buffer).into(), &Uninterrupted)).unwrap();
        prop_assert_eq!(problem.axes, Axes::from_iter([1]));
        let values = finish_now(run_on_cpu(&problem, (&copy).into(), Backend::Simd, &Tuning::default(), &Uninterrupted));
        sample.assert_right(&buffer, &values.unwrap(), "the copy");
    }
}

#[test]
fn threads_agree_with_simd_bit_for_bit() {
    let pools = [1, 2, 3, 8].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let view = View::contiguous(&[48, 1001, 50]).unwrap();
    for dtype in [DType::F32, DType::F64] {
        // Inexact values, so that any change in the order of additions shows.
        let buffer = stored(dtype, view.count() as usize, |at| Number::Float((at as f64).sin() * 1e3));
        for (op, axes) in [Op::Sum, Op::Var, Op::LogSumExp, Op::ArgMax]
            .into_iter()
            .flat_map(|op| [&[0, 1, 2][..], &[0, 1], &[0, 2], &[1], &[2]].map(|axes| (op, axes)))
        {
            let reduction = Reduction::new(op, view.clone()).axes(axes);
            let alone = reduction.run(&buffer, Backend::Simd).unwrap();
            for pool in &pools {
                let together = pool.install(|| reduction.run(&buffer, Backend::Threads)).unwrap();
                let threads = pool.current_num_threads();
                assert!(
                    together.values.as_data().bytes() == alone.values.as_data().bytes(),
                    "{op} {dtype} {axes:?} on {threads}"
                );
            }
        }
    }
}
