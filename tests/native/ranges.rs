//! Finite elements whose answer is finite give that answer, however far the sums and products stray on the way.

use proptest::prelude::*;
use stridelab::job::{Job, Params};
use stridelab::layout::Axes;
use stridelab::ops::Number;
use stridelab::plan::{Plan, Target, Tuning};
use stridelab::trace::Trace;
use stridelab::{Backend, DType, Op, Reduction, Storage, View};

use crate::cases::stored;
use crate::generate::{layouts, narrow_layouts, seeded};

fn floats(dtype: DType, length: usize, value: impl Fn(usize) -> f64) -> Storage {
    stored(dtype, length, |at| Number::Float(dtype.round(value(at))))
}

fn results(reduction: &Reduction, buffer: &Storage, backend: Backend) -> Vec<f64> {
    reduction.run(buffer, backend).unwrap().values.numbers().map(Number::to_f64).collect()
}

fn is_close(got: f64, expected: f64, tolerance: f64) -> bool {
    Number::Float(got) == Number::Float(expected) || (got / expected - 1.0).abs() <= tolerance
}

/// As a vector, and as each of eight columns, which takes other kernels.
fn assert_gives(op: Op, p: f64, dtype: DType, length: usize, value: impl Fn(usize) -> f64, expected: f64) {
    for width in [1, 3, 8] {
        let buffer = floats(dtype, length * width, |at| value(at / width));
        let reduction = Reduction::new(op, View::contiguous(&[length as u64, width as u64]).unwrap()).axes(&[0]).p(p);
        for &backend in Backend::ALL {
            let (got, tolerance) =
                (results(&reduction, &buffer, backend), if dtype == DType::F64 { 1e-12 } else { 1e-6 });
            assert!(got.iter().all(|&got| is_close(got, expected, tolerance)), "{op} {dtype} {backend}: {got:?}");
        }
    }
}

fn alternating(even: f64, odd: f64) -> impl Fn(usize) -> f64 {
    move |at| if at % 2 == 0 { even } else { odd }
}

#[test]
fn sums_and_means_do_not_overflow_on_the_way() {
    assert_gives(Op::Mean, 1.0, DType::F32, 4096, |_| 1e37, 1e37);
    assert_gives(Op::AbsMean, 1.0, DType::F32, 4096, alternating(1e37, -1e37), 1e37);
    assert_gives(Op::Mean, 1.0, DType::BF16, 4096, |_| 2f64.powi(126), 2f64.powi(126));
    assert_gives(Op::Mean, 1.0, DType::F64, 4096, |_| 1e308, 1e308);
    assert_gives(Op::Sum, 1.0, DType::F32, 4096, alternating(3e38, -3e38), 0.0);
    assert_gives(Op::Sum, 1.0, DType::F64, 4097, alternating(1e308, -1e308), 1e308);
    assert_gives(Op::Sum, 1.0, DType::F64, 4, |at| if at < 2 { 1e308 } else { -1e308 }, 0.0);
}

#[test]
fn what_is_truly_infinite_or_nan_stays_so() {
    let with = |odd: f64| move |at| if at == 4000 { odd } else { 3e38 };
    assert_gives(Op::Sum, 1.0, DType::F32, 4096, |_| 3e38, f64::INFINITY);
    assert_gives(Op::Mean, 1.0, DType::F32, 4096, with(f64::NAN), f64::NAN);
    assert_gives(Op::Mean, 1.0, DType::F32, 4096, with(f64::INFINITY), f64::INFINITY);
    assert_gives(Op::Mean, 1.0, DType::F32, 4096, with(f64::NEG_INFINITY), f64::NEG_INFINITY);
    assert_gives(Op::Var, 1.0, DType::F64, 4096, with(f64::INFINITY), f64::NAN);
    assert_gives(Op::Prod, 1.0, DType::F32, 4096, with(f64::NEG_INFINITY), f64::NEG_INFINITY);
    assert_gives(Op::Prod, 1.0, DType::F64, 40, alternating(0.0, f64::INFINITY), f64::NAN);
}

#[test]
fn products_neither_overflow_nor_vanish_on_the_way() {
    assert_gives(Op::Prod, 1.0, DType::F32, 4096, alternating(8.0, 0.125), 1.0);
    assert_gives(Op::Prod, 1.0, DType::F32, 4096, |at| if at % 4 == 0 { 0.125 } else { 2.0 }, 1.0);
    assert_gives(Op::Prod, 1.0, DType::F32, 4096, |at| if at == 4000 { 0.0 } else { 99.0 }, 0.0);
    assert_gives(Op::Prod, 1.0, DType::F32, 9000, |at| 2f64.powi([-149, 127, 22][at / 3000]), 1.0);
    assert_gives(Op::Prod, 1.0, DType::F64, 9000, |at| libm::scalbn(-1.0, [-1074, 1023, 51][at % 3]), 1.0);
    let (large, small) = (f64::MAX, 2f64.powi(-512));
    assert_gives(Op::Prod, 1.0, DType::F64, 3 * 8192, |at| if at < 8192 { large } else { small }, 1.0 - 1e-12);
}

#[test]
fn squares_and_powers_neither_overflow_nor_vanish() {
    let lone = |value: f64| move |at| if at == 0 { value } else { 0.0 };
    let share = 4095.0 / 4096.0 / 4096.0;
    assert_gives(Op::Var, 1.0, DType::F64, 4096, lone(1e153), 1e306 * share);
    assert_gives(Op::Var, 1.0, DType::F64, 4096, lone(1e155), 1e155 * (1e155 * share));
    for size in [1e-200, 1e300] {
        assert_gives(Op::Std, 1.0, DType::F64, 64, alternating(size, -size), size);
        assert_gives(Op::Norm2, 1.0, DType::F64, 2, alternating(3.0 * size, -4.0 * size), 5.0 * size);
    }
    for dtype in [DType::F32, DType::F64] {
        assert_gives(Op::NormP, 200.0, dtype, 3, |at| [1.0, 2.0, 100.0][at], 100.0);
        assert_gives(Op::NormP, 200.0, dtype, 2, alternating(0.001, 0.002), 0.002);
        assert_gives(Op::NormP, 1e9, dtype, 2, alternating(0.0, 0.0), 0.0);
    }
    let bytes = Reduction::new(Op::NormP, View::contiguous(&[2]).unwrap()).p(200.0).run(&[1u8, 200], Backend::Simd);
    assert_eq!(bytes.unwrap().values.numbers().next(), Some(Number::Float(200.0)));
}

#[test]
fn a_walk_ends_in_the_same_result_and_says_that_it_was_rescaled() {
    let view = View::contiguous(&[64]).unwrap();
    let job = Job::new(view, Axes::from_iter([0]), Op::Mean, DType::F32, Params::default()).unwrap();
    let large = Number::Float(2f64.powi(127));
    for (walker, rescaled) in [(Target::Naive, false), (Target::Simd, true), (Target::Threads, true)] {
        let trace = Trace::record(&Plan::new(&job, walker, &Tuning::walk_v1(64, 2)), &[&|_| large], 1000);
        assert_eq!(trace.written(1000).collect::<Vec<_>>(), [(0, large)]);
        assert_eq!(trace.steps.iter().any(|step| step.rescaled), rescaled, "{walker}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn scaling_the_elements_scales_the_result(
        (view, axes) in prop_oneof![layouts(6000), narrow_layouts(6000)],
        (op, dtype, power) in prop::sample::select(&[
            (Op::Mean, DType::F32, 123), (Op::AbsMean, DType::F32, 123), (Op::Mean, DType::F64, 1019),
            (Op::Std, DType::F64, 1000), (Op::Std, DType::F64, -900), (Op::Norm2, DType::F64, 900),
            (Op::Norm2, DType::F64, -900), (Op::NormP, DType::F64, 700), (Op::NormP, DType::F64, -700),
        ][..]),
    ) {
        let (length, scale) = (view.buffer_length() as usize, 2f64.powi(power));
        let small = |at: usize| (at * at % 23) as f64 - 8.0;
        let listed: Vec<i64> = (0..view.rank()).filter(|&axis| axes.contains(axis)).map(|axis| axis as i64).collect();
        let reduction = Reduction::new(op, view).axes(&listed).p(3.0);
        let expected = results(&reduction, &floats(dtype, length, small), Backend::Naive);
        let scaled = floats(dtype, length, |at| small(at) * scale);
        for &backend in Backend::ALL {
            for (got, expected) in results(&reduction, &scaled, backend).into_iter().zip(&expected) {
                prop_assert!(is_close(got / scale, *expected, 1e-6), "{backend}: {got} for {expected}");
            }
        }
    }
}

#[test]
fn a_native_buffer_may_pass_the_browsers_limit() {
    // Pages that are never touched take no memory.
    let mut buffer = vec![0u8; 5 << 30];
    buffer[(5 << 30) - 1] = 7;
    let view = View::new(&[5, 64], &[1 << 30, 1], (1 << 30) - 64).unwrap();
    for &backend in Backend::ALL {
        let found = Reduction::new(Op::ArgMax, view.clone()).run(&buffer, backend).unwrap();
        assert_eq!(found.values.numbers().next(), Some(Number::Int(319)));
    }
}
