//! Every CPU backend against the oracle, and `threads` against `simd` bit for bit.

use proptest::prelude::*;
use stridelab::job::{Uninterrupted, finish_now};
use stridelab::layout::Axes;
use stridelab::measure::copy_reduced_last;
use stridelab::ops::Number;
use stridelab::plan::{ChunkTuning, MixedTuning, Target, Tuning, VectorTuning};
use stridelab::{Backend, DType, Op, Reduction, View};

use crate::cases::stored;
use crate::generate::{
    Sample, layouts, mixes_lanes, narrow_layouts, run, samples, samples_on, seeded, tunings, vector_method,
};

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn every_backend_agrees_with_the_oracle(sample in samples(DType::ALL, 20_000), tuning in tunings()) {
        let buffer = sample.buffer();
        for backend in [Target::Naive, Target::Odometer, Target::Simd, Target::Threads] {
            sample.assert_right(&buffer, &sample.run(&buffer, backend, &tuning), backend.name());
        }
    }
}

/// Treats a few thousand elements as a large array.
fn widening(times: u64) -> Tuning {
    let timed = Tuning::default();
    let (mixed, chunk) = (
        MixedTuning { rows: 4, ..timed.vector.mixed },
        ChunkTuning { elements: 256, large_elements: 512, outputs: 64, ..timed.vector.chunk },
    );
    Tuning {
        vector: VectorTuning { tile: 32, across: 32, widening: times, block: 8, mixed, chunk, ..timed.vector },
        ..timed
    }
}

fn widened_samples() -> impl Strategy<Value = Sample> {
    let is_widened = |Sample { job, .. }: &Sample| vector_method(job, &widening(4)) != vector_method(job, &widening(1));
    let layouts = prop_oneof![layouts(30_000), narrow_layouts(30_000)];
    samples_on(&[DType::F32, DType::F64, DType::I32, DType::U64], layouts).prop_filter("not widened", is_widened)
}

/// Sequences of features, reduced over the sequence.
fn pooled_layouts() -> impl Strategy<Value = (View, Axes)> {
    (1..3u64, 4..140u64, 60..700u64)
        .prop_map(|shape| (View::contiguous(&<[u64; 3]>::from(shape)).unwrap(), Axes::from_iter([1])))
}

fn bundled_samples() -> impl Strategy<Value = Sample> {
    let is_bundled =
        |Sample { job, .. }: &Sample| vector_method(job, &Tuning::default()).1.kernel.value.runs().is_some();
    let blocks = (16..300u64, 2..24u64, 2..24u64, [0..3u64, 0..3u64], any::<bool>()).prop_map(
        |(count, rows, run, gaps, falls)| {
            let pitch = (run + gaps[0]) as i64;
            let strides = [rows as i64 * pitch + gaps[1] as i64, if falls { -pitch } else { pitch }, 1];
            (View::new(&[count, rows, run], &strides, 0).unwrap().at_lowest_offset(), Axes::from_iter([1]))
        },
    );
    samples_on(DType::ALL, blocks).prop_filter("not bundled", is_bundled)
}

fn mixed_samples() -> impl Strategy<Value = Sample> {
    samples_on(DType::ALL, narrow_layouts(400_000))
        .prop_filter("unmixed", |it| mixes_lanes(&it.job, &Tuning::default()))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn mixed_lanes_agree_with_the_oracle_at_full_size(sample in mixed_samples()) {
        let buffer = sample.buffer();
        sample.assert_right(&buffer, &sample.run(&buffer, Target::Simd, &Tuning::default()), "simd");
    }

    #[test]
    fn bundled_runs_agree_with_the_oracle(sample in bundled_samples()) {
        let buffer = sample.buffer();
        sample.assert_right(&buffer, &sample.run(&buffer, Target::Simd, &Tuning::default()), "simd");
    }

    #[test]
    fn narrow_axes_agree_with_the_oracle_at_full_size(sample in samples_on(DType::ALL, narrow_layouts(100_000))) {
        let buffer = sample.buffer();
        sample.assert_right(&buffer, &sample.run(&buffer, Target::Simd, &Tuning::default()), "simd");
    }

    #[test]
    fn spread_rows_agree_with_the_oracle(sample in samples_on(DType::ALL, pooled_layouts())) {
        let buffer = sample.buffer();
        sample.assert_right(&buffer, &sample.run(&buffer, Target::Simd, &Tuning::default()), "simd");
    }

    #[test]
    fn widened_tiles_agree_with_the_oracle(sample in widened_samples()) {
        let buffer = sample.buffer();
        sample.assert_right(&buffer, &sample.run(&buffer, Target::Simd, &widening(4)), "simd");
    }

    #[test]
    fn copying_first_changes_nothing(sample in samples(DType::ALL, 5000)) {
        let buffer = sample.buffer();
        let (copy, job) = finish_now(copy_reduced_last(&sample.job, (&buffer).into(), &Uninterrupted)).unwrap();
        prop_assert_eq!(job.axes, Axes::from_iter([1]));
        let values = run(&job, (&copy).into(), Target::Simd, &Tuning::default());
        sample.assert_right(&buffer, &values, "the copy");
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
