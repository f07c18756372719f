//! No CPU backend copies its input, and no file is taken at its word.

use std::io::Cursor;

use peak_alloc::PeakAlloc;
use stridelab::{ArrayFile, Backend, Binary, Combination, DType, Data, ErrorCode, Op, Reduction, View};
use stridelab_lab::export::npy_header;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// One test, because two would count each other's allocations.
#[test]
fn nothing_takes_more_memory_than_it_needs() {
    extra_memory_is_the_result_and_a_few_tiles();
    pairwise_distances_take_the_result_and_a_few_tiles();
    a_lying_header_is_refused_before_a_large_allocation();
}

fn extra_memory_is_the_result_and_a_few_tiles() {
    const SIDE: u64 = 2048;
    const ALLOWANCE: usize = 1 << 20;
    let (floats, halves) = (vec![1f32; (SIDE * SIDE) as usize], vec![half::f16::ONE; (SIDE * SIDE) as usize]);
    let views = [
        View::contiguous(&[SIDE, SIDE]),
        View::new(&[SIDE, SIDE], &[1, SIDE as i64], 0),
        View::new(&[SIDE, SIDE / 2], &[SIDE as i64, -2], SIDE as i64 - 1),
        View::contiguous(&[SIDE * SIDE / 4, 4]),
    ];
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    for (view, data) in
        views.iter().flatten().flat_map(|view| [(view, Data::from(&floats)), (view, Data::from(&halves))])
    {
        for (op, axes) in [(Op::ArgMax, &[0][..]), (Op::ArgMax, &[0, 1]), (Op::Var, &[0]), (Op::Sum, &[1])] {
            for &backend in Backend::ALL {
                ALLOCATOR.reset_peak_usage();
                let before = ALLOCATOR.current_usage();
                let result = pool.install(|| Reduction::new(op, view.clone()).axes(axes).run(data, backend)).unwrap();
                let extra = ALLOCATOR.peak_usage() - before - result.values.as_data().bytes().len();
                assert!(extra < ALLOWANCE, "{backend} took {extra} more bytes for {op} over {axes:?} of {view:?}");
            }
        }
    }
}

fn pairwise_distances_take_the_result_and_a_few_tiles() {
    const POINTS: usize = 2000;
    let points: Vec<f32> = (0..POINTS * 64).map(|at| (at / 64) as f32).collect();
    let [a, b] = [&[POINTS as u64, 1, 64][..], &[POINTS as u64, 64]].map(|shape| View::contiguous(shape).unwrap());
    let (differences, norms) = (Combination::new(Binary::Subtract, a, b), Reduction::of(Op::Norm2).axes(&[-1]));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    let distances = pool.install(|| differences.reduce(&points, &points, &norms, Backend::Threads)).unwrap();
    let extra = ALLOCATOR.peak_usage() - before - POINTS * POINTS * size_of::<f32>();
    assert!(extra < 2 << 20, "it took {extra} more bytes, where the temporary would take 1,024,000,000");
    let is_right = |(at, distance): (usize, f32)| distance == 8.0 * (at / POINTS).abs_diff(at % POINTS) as f32;
    assert!(distances.into_vec().unwrap().into_iter().enumerate().all(is_right));
}

fn a_lying_header_is_refused_before_a_large_allocation() {
    let claim = |shape: &[u64]| [npy_header(shape, DType::F64).unwrap(), vec![0; 64]].concat();
    let long_header = |start: &[u8]| [start, &[b'{'; 64]].concat();
    for file in
        [claim(&[1 << 26]), long_header(b"\x93NUMPY\x02\x00\x00\x00\x00\x7f"), long_header(b"\x00\x00\xf0\x00\0\0\0\0")]
    {
        ALLOCATOR.reset_peak_usage();
        let before = ALLOCATOR.current_usage();
        assert_eq!(ArrayFile::open(Cursor::new(file)).err().map(|error| error.code()), Some(ErrorCode::BadFile));
        assert!(ALLOCATOR.peak_usage() - before < 1 << 16);
    }
}
