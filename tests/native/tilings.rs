//! The kernel that each kind of layout gets at full size. `./dev bench shapes` times such layouts.

use stridelab::job::{Job, Params};
use stridelab::layout::Axes;
use stridelab::plan::{Kernel, Tuning};
use stridelab::{DType, Op, View};

use crate::generate::vector_method;

fn kernel(op: Op, view: View, axes: &[usize]) -> &'static str {
    let job = Job::new(view, axes.iter().copied().collect(), op, DType::F32, Params::default()).unwrap();
    let (_, method) = vector_method(&job, &Tuning::default().in_a_browser());
    match method.kernel.value {
        Kernel::Mixed(_) => "mixed",
        Kernel::Bundled(_) => "bundled",
        Kernel::Interleaved(_) => "interleaved",
        _ if method.tile.lane_stride != 1 => "gathered",
        Kernel::Along(_) => "along",
        Kernel::Across(_) => "across",
    }
}

fn width(op: Op, dtype: DType, shape: &[u64], axis: usize) -> u64 {
    let job = Job::new(dense(shape), Axes::from_iter([axis]), op, dtype, Params::default()).unwrap();
    let (repartition, method) = vector_method(&job, &Tuning::default().in_a_browser());
    method.tile.width(&repartition.loops)
}

fn dense(shape: &[u64]) -> View {
    View::contiguous(shape).unwrap()
}

#[test]
fn short_rows_are_transposed_in_registers() {
    let rows = |op, length| kernel(op, dense(&[500_000, length]), &[1]);
    assert_eq!(
        [3, 21, 64, 65].map(|length| rows(Op::ArgMax, length)),
        ["interleaved", "interleaved", "interleaved", "along"]
    );
    assert_eq!([21, 33].map(|length| rows(Op::Sum, length)), ["interleaved", "along"]);
}

#[test]
fn a_narrow_loop_mixes_lanes_even_over_few_rows() {
    for depth in [4, 8, 30, 32] {
        assert_eq!(kernel(Op::Sum, dense(&[100, depth, 60, 7, 7]), &[1, 3]), "mixed", "{depth} rows");
    }
    assert_eq!(kernel(Op::Sum, dense(&[100, 4, 60, 3, 200]), &[1, 3]), "across");
}

#[test]
fn small_blocks_are_bundled_unless_mixed_lanes_can_go_down_many() {
    let middle = |shape: [u64; 3]| kernel(Op::Sum, dense(&shape), &[1]);
    assert_eq!([[90_000, 8, 17], [20_000, 96, 7], [500_000, 4, 4]].map(middle), ["bundled"; 3]);
    assert_eq!([[2000, 1000, 7], [2000, 8, 1000]].map(middle), ["mixed", "across"]);
    assert_eq!(kernel(Op::Sum, dense(&[1000, 100, 8, 17]), &[0, 2]), "mixed");
}

#[test]
fn a_few_channels_mix_lanes_and_many_do_not() {
    assert_eq!([8, 64].map(|channels| kernel(Op::Sum, dense(&[1000, channels, 256]), &[0, 2])), ["mixed", "along"]);
}

#[test]
fn mixed_lanes_read_over_small_gaps_only() {
    let colours = |pitch| kernel(Op::Sum, View::new(&[1_000_000, 3], &[pitch, 1], 0).unwrap(), &[0]);
    assert_eq!([4, 9, 10].map(colours), ["mixed", "mixed", "gathered"]);
    let columns = |pitch| kernel(Op::Sum, View::new(&[10_000, 100], &[pitch, 1], 0).unwrap(), &[0]);
    assert_eq!([116, 117].map(columns), ["mixed", "across"]);
}

#[test]
fn an_index_op_trades_rows_for_a_page_of_lanes() {
    assert_eq!([Op::ArgMax, Op::Sum].map(|op| width(op, DType::F32, &[100, 64, 256], 1)), [1024, 512]);
    assert_eq!(width(Op::ArgMax, DType::F32, &[100, 64, 128], 1), 256, "eight rows are too few");
}

#[test]
fn only_a_large_array_that_is_read_in_place_gets_wider_tiles() {
    assert_eq!([256, 64].map(|rows| width(Op::ArgMax, DType::F32, &[rows, 50_257], 1)), [50_257, 4096]);
    assert_eq!(width(Op::Sum, DType::F32, &[256, 40_000], 0), 4096, "wider chunks would be too few to share");
    let columns = |(op, dtype)| width(op, dtype, &[21, 1 << 20], 0);
    assert_eq!([(Op::Sum, DType::F32), (Op::Sum, DType::F64)].map(columns), [16_384, 8192]);
    assert_eq!([(Op::Sum, DType::U8), (Op::Norm2, DType::F32)].map(columns), [16_384, 4096]);
}

#[test]
fn a_transposed_result_does_not_make_a_chunk_too_long_to_cancel() {
    let view = View::new(&[4096, 64, 512], &[1, 4096, 64 * 4096], 0).unwrap();
    let job = Job::new(view, Axes::from_iter([2]), Op::Sum, DType::F32, Params::default()).unwrap();
    assert_eq!(vector_method(&job, &Tuning::default().in_a_browser()).1.grid.chunk_shape, [16, 32, 4096]);
}
