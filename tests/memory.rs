//! No CPU backend copies its input.

use peak_alloc::PeakAlloc;
use stridelab::{Backend, Data, Op, Reduction, View};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

#[test]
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
