//! Cases whose right answer is known without `naive`, which shares its folds and conditions with the rest.

use half::f16;
use stridelab::job::{Job, Params};
use stridelab::layout::Axes;
use stridelab::plan::{Switch, Target, Tuning};
use stridelab::{Backend, Condition, DType, Data, Error, Op, Reduction, Values, View};

fn whole(op: Op, length: usize) -> Reduction {
    Reduction::new(op, View::contiguous(&[length as u64]).unwrap())
}

fn assert_everywhere<'a>(reduction: Reduction, data: impl Into<Data<'a>>, expected: Values) {
    let data = data.into();
    for &backend in Backend::ALL {
        assert_eq!(reduction.run(data, backend).unwrap().values, expected, "{backend}: {reduction:?}");
    }
}

fn assert_count<'a>(data: impl Into<Data<'a>>, condition: Condition, value: f64, eps: f64, expected: i32) {
    let data = data.into();
    let counting = whole(Op::CountWhere, data.length() as usize).condition(condition, value).eps(eps);
    assert_everywhere(counting, data, Values::I32(vec![expected]));
}

#[test]
fn every_f16_widens_exactly() {
    let all: Vec<f16> = (0..=u16::MAX).map(f16::from_bits).collect();
    let Values::F32(widened) = whole(Op::Max, all.len()).axes(&[]).run(&all, Backend::Simd).unwrap().values else {
        panic!()
    };
    for (half, wide) in all.iter().zip(widened) {
        assert!(half.to_f32().to_bits() == wide.to_bits() || (half.is_nan() && wide.is_nan()), "{half} became {wide}");
    }
}

#[test]
fn conditions_are_exact_on_large_integers() {
    let big = 1i64 << 62;
    let around = [big - 2, big - 1, big, big + 1, big + 2];
    assert_count(&around, Condition::Lt, big as f64, 0.0, 2);
    assert_count(&around, Condition::Eq, big as f64, 0.0, 1);
    assert_count(&around, Condition::Near, big as f64, 1.5, 3);
    assert_count(&[u64::MAX, 0], Condition::Lt, 2f64.powi(64), 0.0, 2);
    assert_count(&[u64::MAX, 0], Condition::Gt, -1.0, 0.0, 2);
    assert_count(&[i64::MIN, i64::MAX], Condition::AbsGe, 2f64.powi(63), 0.0, 1);
    assert_count(&[-1i8, 0, 1, 2], Condition::Ge, 0.5, 0.0, 2);
    assert_count(&[-1i8, 0, 1, 2], Condition::Eq, 0.5, 0.0, 0);
    assert_count(&[-2i8, -1, 0, 1], Condition::Near, -0.75, 0.75, 2);
    assert_count(&[-1i8, 0, 1], Condition::Lt, f64::INFINITY, 0.0, 3);
}

#[test]
fn conditions_handle_infinite_and_negative_values() {
    let data = [f32::NEG_INFINITY, -1.0, 0.0, f32::MAX, f32::INFINITY, f32::NAN];
    assert_count(&data, Condition::Gt, f64::INFINITY, 0.0, 0);
    assert_count(&data, Condition::Lt, f64::INFINITY, 0.0, 4);
    assert_count(&data, Condition::Near, f64::INFINITY, 1.0, 0);
    assert_count(&data, Condition::NotNear, f64::INFINITY, 1.0, 4);
    assert_count(&data, Condition::AbsGt, -1.0, 0.0, 5);
    assert_count(&data, Condition::AbsLe, -1.0, 0.0, 0);
    assert_count(&data, Condition::AbsGe, 0.0, 0.0, 5);
    // 1 + 1e-300 rounds to 1, yet the neighbours of 1 are further away than that.
    assert_count(&[1f64.next_down(), 1.0, 1f64.next_up()], Condition::Near, 1.0, 1e-300, 1);
    assert_count(&[f16::from_f32(0.1)], Condition::Eq, 0.1, 0.0, 1);
}

#[test]
fn extremes_of_each_integer_type_keep_their_order() {
    assert_everywhere(whole(Op::ArgAbsMax, 3), &[i64::MAX, i64::MIN, 0], Values::I32(vec![1]));
    assert_everywhere(whole(Op::ArgAbsMin, 3), &[i32::MIN, -2, 3], Values::I32(vec![1]));
    assert_everywhere(whole(Op::Min, 2), &[u64::MAX, 1 << 63], Values::U64(vec![1 << 63]));
    assert_everywhere(whole(Op::NanArgMax, 2), &[i32::MIN; 2], Values::I32(vec![0]));
    assert_everywhere(whole(Op::NanArgMin, 0), &[0i32; 0], Values::I32(vec![-1]));
    assert_everywhere(whole(Op::Sum, 40), &[i32::MAX; 40], Values::I64(vec![40 * i64::from(i32::MAX)]));
    assert_everywhere(whole(Op::Mean, 4), &[i64::MAX; 4], Values::F64(vec![i64::MAX as f64]));
    assert_everywhere(whole(Op::Sum, 100_000), &vec![u16::MAX; 100_000], Values::I64(vec![6_553_500_000]));
}

#[test]
fn large_values_do_not_overflow_or_cancel_on_the_way() {
    let huge = 2f32.powi(100);
    assert_everywhere(whole(Op::Norm2, 2), &[3.0 * huge, 4.0 * huge], Values::F32(vec![5.0 * huge]));
    assert_everywhere(whole(Op::LogSumExp, 40), &[f32::MAX; 40], Values::F32(vec![f32::MAX]));
    assert_everywhere(whole(Op::Var, 4), &[1e15, 1e15 + 1.0, 1e15 + 1.0, 1e15], Values::F64(vec![0.25]));
}

#[test]
fn without_blocking_a_sum_stalls_in_its_own_type() {
    let sum = |data: Data<'_>, count: u64, off: Vec<Switch>| {
        let view = View::new(&[count], &[0], 0).unwrap();
        let job = Job::new(view, Axes::from_iter([0]), Op::Sum, data.dtype(), Params::default()).unwrap();
        crate::generate::run(&job, data, Target::Naive, &Tuning { off, ..Tuning::default() })
    };
    assert_eq!(sum((&[f16::ONE]).into(), 5000, vec![]), Values::F32(vec![5000.0]));
    assert_eq!(sum((&[f16::ONE]).into(), 5000, vec![Switch::BlockedSum]), Values::F32(vec![2048.0]));
    assert_eq!(sum((&[1f32]).into(), (1 << 24) + 64, vec![Switch::BlockedSum]), Values::F32(vec![16_777_216.0]));
}

#[test]
fn errors_hold_their_code_and_their_numbers() {
    use stridelab::ErrorCode::*;
    let run = |op, shape: &[u64], strides: &[i64], adjust: fn(Reduction) -> Reduction| -> Error {
        let reduction = View::new(shape, strides, 0).map(|view| adjust(Reduction::new(op, view)));
        reduction.and_then(|reduction| reduction.run(&[0f32; 6], Backend::Simd)).unwrap_err()
    };
    let table = [
        (run(Op::Sum, &[2, 3], &[3, 1], |it| it.axes(&[3])), AxisOutOfRange, "axis 3 does not exist in a rank-2 array"),
        (run(Op::Sum, &[2, 3], &[3, 1], |it| it.axes(&[1, -1])), DuplicateAxis, "axis 1 "),
        (run(Op::Sum, &[2, 3], &[12, 4], |it| it), OutOfBounds, "offset 20, but the buffer has only 6"),
        (run(Op::Sum, &[3], &[-1], |it| it), OutOfBounds, "an offset of at least 2"),
        (run(Op::Max, &[2, 0], &[1, 1], |it| it), EmptyReduction, "axis 1 has size 0"),
        (run(Op::Sum, &[2, 3], &[1], |it| it), InvalidArgument, "rank 2 but the strides have rank 1"),
        (run(Op::NormP, &[2], &[1], |it| it.p(-1.0)), InvalidArgument, "not -1"),
        (run(Op::Var, &[2], &[1], |it| it.ddof(f64::NAN)), InvalidArgument, "not NaN"),
        (run(Op::FirstWhere, &[2], &[1], |it| it), InvalidArgument, "condition"),
        (run(Op::Sum, &[1; 33], &[1; 33], |it| it), TooLarge, "rank 33"),
        (run(Op::Sum, &[1 << 27, 1 << 27], &[0, 0], |it| it), TooLarge, "134217728"),
        (run(Op::Sum, &[3], &[i64::MIN], |it| it), TooLarge, "18446744073709551616"),
        (run(Op::Sum, &[1 << 31], &[0], |it| it), TooLarge, "2147483648 elements"),
        (run(Op::Sum, &[1 << 29, 0], &[0, 0], |it| it.axes(&[1])), TooLarge, "2147483648 bytes"),
        ("f33".parse::<DType>().unwrap_err(), InvalidArgument, "\"f33\"; choose from f16"),
    ];
    for (error, code, part) in table {
        assert!(error.code() == code && error.to_string().contains(part), "{error:?} should be {code:?} with {part:?}");
    }
}

#[test]
fn what_lies_in_the_gaps_of_a_view_never_counts() {
    // The colours of pixels whose fourth channel is NaN. The buffer ends with the last colour.
    let pixels = 5001;
    let channel = |at: usize| if at % 4 == 3 { f32::NAN } else { f32::from(at / 4 == 1000 * (at % 4 + 3)) };
    let data: Vec<f32> = (0..4 * pixels - 1).map(channel).collect();
    let colours = |op| Reduction::new(op, View::new(&[pixels as u64, 3], &[4, 1], 0).unwrap());
    assert_everywhere(colours(Op::ArgMax).axes(&[0]), &data, Values::I32(vec![3000, 4000, 5000]));
    assert_everywhere(colours(Op::ArgMax), &data, Values::I32(vec![9000]));
    assert_everywhere(colours(Op::Sum), &data, Values::F32(vec![3.0]));
}

#[test]
fn a_row_left_over_from_the_fours_is_added_in_blocks_too() {
    let reduction = Reduction::new(Op::Sum, View::contiguous(&[129, 65_536]).unwrap()).axes(&[1]);
    let Values::F32(sums) = reduction.run(&vec![0.1f32; 129 * 65_536], Backend::Simd).unwrap().values else {
        panic!("the sums are not f32")
    };
    assert!(sums.iter().all(|sum| (sum / 6553.6 - 1.0).abs() < 5e-6), "{sums:?}");
}
