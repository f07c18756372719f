//! The promised interface: its refusals, and buffers that stay on the GPU.

use half::f16;
use pollster::block_on;
use stridelab::{Backend, Binary, Combination, Copying, DType, Error, ErrorCode, Op, Reduction, View};

use crate::gpu::{CRAMPED, GPU};

fn repeated(shape: &[u64]) -> View {
    View::new(shape, &vec![0; shape.len()], 0).unwrap()
}

fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, code: ErrorCode, part: &str) {
    let error = outcome.unwrap_err();
    assert!(error.code() == code && error.to_string().contains(part), "{error:?}");
}

#[test]
fn a_mistake_is_named_with_its_numbers() {
    let add = |x: &[u64], y: &[u64]| Combination::new(Binary::Add, repeated(x), repeated(y));
    let run = |combination: Combination| combination.run(&[1f32], &[1f32], Backend::Simd);
    assert_refused(run(add(&[2, 30, 4], &[3, 4])), ErrorCode::ShapeMismatch, "axis 1, where x has 30 and y has 3");
    assert_refused(run(add(&[2, 30, 4], &[3, 4])), ErrorCode::ShapeMismatch, "\nx 2 30 4\ny –  3 4");
    assert_refused(run(add(&[1_000_000, 1], &[1_000_000])), ErrorCode::TooLarge, "[1000000, 1000000]");
    assert_refused(run(add(&[30_000, 1], &[30_000])), ErrorCode::TooLarge, "[30000, 30000]");
    assert_refused(run(add(&[2, 3], &[3]).out_strides(&[2, 1])), ErrorCode::InvalidArgument, "at least 3");
    assert_refused(add(&[2], &[2]).run(&[1f32], &[1f64], Backend::Simd), ErrorCode::InvalidArgument, "copy one");
    assert_refused(add(&[2], &[2]).run(&[true], &[true], Backend::Simd), ErrorCode::InvalidArgument, "bool");
    let mut sum = run(add(&[2], &[])).unwrap().buffer;
    assert_refused(sum.write(1, &[5f32, 6.0]), ErrorCode::OutOfBounds, "2 elements from offset 1");
    assert_refused(sum.as_slice::<i32>(), ErrorCode::InvalidArgument, "f32");
    sum.write(1, &[5f32]).unwrap();
    assert_eq!(sum.as_slice::<f32>().unwrap(), [2.0, 5.0]);
}

#[test]
fn a_fused_sum_that_overflows_on_the_way_is_done_again() {
    let x = [3e38f32, 3e38, 3e38, 3e38, 3e38, 3e38, 3e38, 3e38, 0.0];
    let halved = Combination::new(Binary::Multiply, View::contiguous(&[9]).unwrap(), repeated(&[]));
    for &backend in Backend::ALL {
        let mean = halved.reduce(&x, &[0.9f32], &Reduction::of(Op::Mean), backend).unwrap().into_vec::<f32>().unwrap();
        assert!((mean[0] / 2.4e38 - 1.0).abs() < 1e-6, "{backend}: {mean:?}");
    }
}

#[test]
fn results_stay_on_the_gpu_until_they_are_read() {
    let values: Vec<f32> = (0..3003).map(|at| (at % 100) as f32).collect();
    for gpu in [&*GPU, &*CRAMPED] {
        let copying = Copying::new(View::new(&[77, 39], &[1, 77], 0).unwrap()).dtype(DType::F16);
        let mut copy = block_on(gpu.copy(&block_on(gpu.upload(&values)).unwrap(), &copying)).unwrap();
        let mut expected = copying.run(&values, Backend::Naive).unwrap().buffer;
        // These start and end in the middle of a word, and the second crosses a segment.
        for (offset, length) in [(1, 2), (1021, 6), (3002, 1), (8, 1)] {
            let patch = vec![f16::from_f32(0.5); length];
            block_on(gpu.write(&mut copy.buffer, offset, &patch)).unwrap();
            expected.write(offset, &patch).unwrap();
        }
        assert_eq!(block_on(gpu.read(&copy.buffer)).unwrap(), expected);
        let (squares, largest) =
            (Combination::new(Binary::Multiply, copy.view.clone(), copy.view), Reduction::of(Op::Max).axes(&[1]));
        let fused = block_on(gpu.combine_and_reduce(&copy.buffer, &copy.buffer, &squares, &largest)).unwrap();
        assert_eq!(fused, squares.reduce(&expected, &expected, &largest, Backend::Naive).unwrap());
    }
}
