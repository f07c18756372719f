//! Types that are folded in lines, and the cut of large jobs.

use proptest::prelude::*;
use stridelab::job::{Job, Params};
use stridelab::layout::Axes;
use stridelab::plan::Tuning;
use stridelab::{Backend, DType, Op, Reduction, Storage, View};

use crate::generate::{seeded, vector_method};

const LINED: &[DType] =
    &[DType::Bool, DType::I8, DType::U8, DType::I16, DType::U16, DType::F16, DType::BF16, DType::F32, DType::F64];
/// Both ends of each type, both zeros, both infinities, and NaN with either sign.
const EDGES: &[u16] = &[
    0, 1, 0x7f, 0x80, 0xff, 0x7c00, 0x7c01, 0x7f80, 0x7f81, 0x7ff0, 0x7fff, 0x8000, 0xfc00, 0xfc01, 0xff80, 0xff81,
    0xfff0, 0xffff,
];

/// A few patterns of bits, so that there are ties, of which one is rare.
fn filled(dtype: DType, length: u64, palette: &[u16], seed: u64) -> Storage {
    let mut storage = Storage::zeroed(dtype, length).unwrap();
    for (at, bytes) in (seed..).zip(storage.bytes_mut().chunks_exact_mut(dtype.size())) {
        let random = (at.wrapping_mul(at).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        let place = if random.is_multiple_of(200) { 0 } else { 1 + random % (palette.len() - 1) };
        // A wide type has the pattern in its top bits.
        let pattern = &palette[place].to_le_bytes()[..dtype.size().min(2)];
        bytes[dtype.size() - pattern.len()..].copy_from_slice(pattern);
    }
    storage
}

fn shapes() -> impl Strategy<Value = Vec<u64>> {
    prop_oneof![
        4 => (1..4u64, 1..40u64, 14..90u64).prop_map(|(a, b, c)| vec![a, b, c]),
        3 => (16..70u64, 2..20u64, 1..20u64).prop_map(|(a, b, c)| vec![a, b, c]),
        1 => (1..3u64, 120..400u64, 16..40u64).prop_map(|(a, b, c)| vec![a, b, c]),
        1 => (4000..4400u64, 16..19u64).prop_map(|(a, b)| vec![1, a, b]),
        1 => (1..7u64, 4000..4400u64).prop_map(|(a, b)| vec![1, a, b]),
    ]
}

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn lines_agree_with_naive_on_any_bits(
        dtype in prop::sample::select(LINED),
        palette in prop::collection::vec(prop_oneof![any::<u16>(), prop::sample::select(EDGES)], 2..5),
        (shape, axes, seed) in (shapes(), 1..8usize, 0..1000u64),
        signs in prop::array::uniform3(prop::sample::select(&[1, 1, -1i64][..])),
        is_turned in any::<bool>(),
    ) {
        let dense = View::contiguous(&shape).unwrap();
        let strides: Vec<_> = dense.strides().iter().zip(signs).map(|(stride, sign)| stride * sign).collect();
        let order = if is_turned { [0, 2, 1] } else { [0, 1, 2] };
        let view = View::new(&order.map(|axis| shape[axis]), &order.map(|axis| strides[axis]), 0).unwrap().at_lowest_offset();
        let (data, axes) = (filled(dtype, view.count(), &palette, seed), (0..3).filter(|axis| axes >> axis & 1 == 1));
        let sums = if dtype.is_float() { &[][..] } else { &[Op::Sum, Op::Mean] };
        for &op in [Op::Max, Op::Min, Op::ArgMax, Op::ArgMin].iter().chain(sums) {
            let reduction = Reduction::new(op, view.clone()).axes(&axes.clone().collect::<Vec<_>>());
            let [own, plain] = [Backend::Simd, Backend::Naive].map(|backend| reduction.run(&data, backend).unwrap().values);
            for (own, plain) in own.numbers().zip(plain.numbers()).map(|(a, b)| (a.to_f64(), b.to_f64())) {
                prop_assert!(own == plain || (own.is_nan() && plain.is_nan()), "{op}: {own} for {plain}");
            }
        }
    }

    #[test]
    fn every_half_float_is_added_as_its_own_value(bits in any::<u16>(), edge in prop::sample::select(EDGES), axis in 0..2i64) {
        for (dtype, bits) in [(DType::F16, bits), (DType::F16, edge), (DType::BF16, bits), (DType::BF16, edge)] {
            let mut data = Storage::zeroed(dtype, 70 * 70).unwrap();
            data.bytes_mut()[..2].copy_from_slice(&bits.to_le_bytes());
            let sums = Reduction::new(Op::Sum, View::contiguous(&[70, 70]).unwrap()).axes(&[axis]).run(&data, Backend::Simd);
            let (sum, value) = (sums.unwrap().values.numbers().next().unwrap().to_f64(), data.get(0).to_f64());
            prop_assert!(sum == value || (sum.is_nan() && value.is_nan()), "{dtype}: {sum} for {value}");
        }
    }

    #[test]
    fn a_large_job_has_work_for_32_threads(
        sizes in prop::collection::vec(prop::sample::select(&[2, 3, 7, 21, 64, 300, 1024, 4096u64][..]), 1..3),
        (place, axes) in (0..3usize, 1..8usize),
        op in prop::sample::select(&[Op::Sum, Op::ArgMax][..]),
        dtype in prop::sample::select(&[DType::F32, DType::U8][..]),
    ) {
        let mut shape = sizes.clone();
        shape.insert(place.min(sizes.len()), (1u64 << 24).div_ceil(sizes.iter().product()));
        let axes = Axes::from_iter((0..shape.len()).filter(|axis| axes >> axis & 1 == 1));
        let job = Job::new(View::contiguous(&shape).unwrap(), axes, op, dtype, Params::default()).unwrap();
        let [few, many] = [2, 32].map(|threads| vector_method(&job, &Tuning::timed(threads)).1.grid);
        prop_assert!(many.chunks >= 32 && few == many, "{shape:?} has {} chunks", many.chunks);
    }
}
