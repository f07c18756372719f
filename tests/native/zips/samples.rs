//! Seeded random zips, and what the oracle makes of them.

use proptest::prelude::*;
use proptest::sample::select;
use stridelab::job::{Inputs, Job, Params};
use stridelab::layout::Axes;
use stridelab::ops::Number;
use stridelab::plan::{Tuning, ZipTuning};
use stridelab::{Binary, Condition, DType, Data, Op, Storage, View};

use crate::cases::stored;
use crate::generate::tunings;
use crate::oracle::{self, Parameters, Value};

#[derive(Clone, Debug)]
pub struct Zip {
    pub job: Job,
    seed: u64,
}

/// How one array lies: for each axis its step, its place in the order, and whether it has a size of its own.
type Lie = Vec<(i64, u8, bool)>;

fn lies() -> impl Strategy<Value = Lie> {
    let step =
        prop_oneof![20 => Just(1i64), 2 => Just(-1), 1 => Just(2), 1 => Just(-3), 1 => Just(0), 1 => Just(OVERLAPS)];
    let axes = prop::collection::vec((step, any::<u8>(), prop::bool::weighted(0.75)), 5);
    (axes, prop::bool::weighted(0.6)).prop_map(|(axes, is_permuted)| {
        axes.into_iter().map(|(step, place, is_own)| (step, if is_permuted { place } else { 0 }, is_own)).collect()
    })
}

/// A step that stands for a stride of 1, whatever lies inside the axis.
const OVERLAPS: i64 = 7;

fn view(shape: &[u64], lie: &Lie) -> View {
    let mut order: Vec<usize> = (0..shape.len()).rev().collect();
    order.sort_by_key(|&axis| lie[axis].1);
    let (mut strides, mut span) = (vec![0; shape.len()], 1);
    for axis in order {
        strides[axis] = if lie[axis].0 == OVERLAPS { 1 } else { lie[axis].0 * span };
        span = span.max(strides[axis].abs() * shape[axis] as i64);
    }
    View::new(shape, &strides, 0).unwrap().at_lowest_offset()
}

/// With sizes around the edges of vectors and tiles.
fn shapes(most_elements: u64) -> impl Strategy<Value = Vec<u64>> {
    let edge = (select(&[4u64, 8, 16, 32, 64, 128, 256][..]), 0..3u64).prop_map(|(edge, past)| edge + past - 1);
    let size = prop_oneof![1 => Just(1u64), 6 => 2..8u64, 3 => 8..40u64, 6 => edge, 1 => 300..3000u64];
    prop::collection::vec(size, 0..5).prop_map(move |sizes| {
        let fit = |count: &mut u64, size: u64| Some(size.min(most_elements / *count)).inspect(|size| *count *= size);
        sizes.into_iter().scan(1, fit).collect()
    })
}

pub fn zips(dtypes: &'static [DType], most_elements: u64) -> impl Strategy<Value = Zip> {
    let layouts = (shapes(most_elements), lies(), lies(), prop::option::weighted(0.3, lies()), 0..3usize);
    let fold = prop_oneof![select(Op::ALL), select(&[Op::Sum, Op::ArgMax, Op::LastWhere][..])];
    let work =
        (0..3, select(dtypes), prop::option::weighted(0.3, select(dtypes)), select(Binary::ALL), fold, any::<u8>());
    (layouts, work, any::<u64>()).prop_map(|((shape, x, y, z, dropped), (kind, dtype, to, op, fold, axes), seed)| {
        let own = |lie: &Lie| -> Vec<u64> {
            shape.iter().zip(lie).map(|(&size, lie)| if lie.2 { size } else { 1 }).collect()
        };
        let y = view(&own(&y)[(dropped / 2).min(shape.len())..], &y);
        let x = view(&if kind > 0 && dropped == 0 { own(&x) } else { shape.clone() }, &x);
        let strides = |shape: &[u64]| {
            let apart: Lie =
                z.clone()?.into_iter().map(|(step, place, _)| (step.abs() % OVERLAPS / 2 + 1, place, true)).collect();
            Some(view(shape, &apart).strides().to_vec())
        };
        if kind == 0 || dtype == DType::Bool {
            return Zip {
                job: Job::copy(x.clone(), dtype, to.unwrap_or(dtype), strides(x.shape()).as_deref()).unwrap(),
                seed,
            };
        }
        // A product, and a logarithm of quotients, would depend on the order of the terms.
        let fold = if matches!(fold, Op::Prod | Op::LogSumExp | Op::LogEntropy) { Op::Var } else { fold };
        let op = if kind == 2 && op == Binary::Divide && fold.recipe().fold.end().is_none() { Binary::Add } else { op };
        let plain = Job::combine(op, [&x, &y], [dtype; 2], None).unwrap();
        let params =
            Params { p: Some(3.0), ddof: Some(0.0), condition: Some(Condition::Gt), value: Some(1.0), eps: Some(1.0) };
        let job = match kind {
            1 => Job::combine(op, [&x, &y], [dtype; 2], strides(plain.view.shape()).as_deref()),
            _ => plain.reduced(
                Axes::from_iter((0..plain.view.rank()).filter(|axis| axes >> axis & 1 == 1)),
                fold,
                params,
            ),
        };
        Zip { job: job.unwrap(), seed }
    })
}

/// A run moves elements of their real size, in tiles of several sizes.
pub fn run_tunings() -> impl Strategy<Value = Tuning> {
    let tiles = (select(&[64, 1024, 16 << 10, 256 << 10][..]), select(&[4, 32, 128][..]), select(&[64, 512, 8192][..]));
    (tunings(), tiles, prop::bool::weighted(0.8)).prop_map(
        |(tuning, (tile_bytes, shortest_row, row_bytes), shuffles)| {
            let (element_size, staged, prefetch_from) = (None, tile_bytes / 4, 0);
            let zip = ZipTuning { element_size, tile_bytes, shortest_row, row_bytes, shuffles, staged, prefetch_from };
            Tuning { zip, ..tuning }
        },
    )
}

pub fn as_value(number: Number) -> Value {
    match number {
        Number::Float(x) => Value::Float(x),
        Number::Int(x) => Value::Whole(x.into()),
        Number::Unsigned(x) => Value::Whole(x.into()),
    }
}

pub fn inputs(buffers: &[Storage]) -> Inputs<'_> {
    Inputs::new((&buffers[0]).into(), buffers.get(1).map(Data::from))
}

impl Zip {
    /// What is stored has all kinds of values. What is folded has small ones, whose sums are exact in any order.
    pub fn value_at(&self, input: u64, offset: i64) -> Number {
        let noise = (offset as u64 ^ self.seed ^ input << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let noise = (noise ^ noise >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let (dtype, is_rare) =
            (self.job.input_type(), (noise >> 20).is_multiple_of(if self.job.is_fused() { 2003 } else { 23 }));
        dtype.store(match dtype.integer_range() {
            None if is_rare => {
                Number::Float([f64::NAN, f64::INFINITY, -f64::INFINITY, 0.0][(noise >> 50) as usize % 4])
            }
            Some((0, _)) if self.job.is_fused() => {
                Number::Int((noise >> 32) as i64 % 4 + if input == 0 { 4 } else { 0 })
            }
            _ if self.job.is_fused() => Number::Int((noise >> 32) as i64 % 7 - 3),
            None => Number::Float((noise as i64 >> 44) as f64 / 1000.0),
            Some(_) => Number::Int(noise as i64 >> (noise >> 8 & 31)),
        })
    }

    pub fn buffers(&self) -> Vec<Storage> {
        let buffer = |(view, input): (&View, u64)| {
            stored(self.job.input_type(), view.buffer_length() as usize, |at| self.value_at(input, at as i64))
        };
        self.job.inputs().zip(0..).map(buffer).collect()
    }

    fn offsets(&self, view: &View) -> Vec<Vec<i64>> {
        oracle::offsets(view.shape(), view.strides(), view.offset(), |axis| self.job.axes.contains(axis))
    }

    /// In C order.
    pub fn results(&self) -> Vec<Value> {
        let (job, x) = (&self.job, self.offsets(&self.job.view));
        let y = self.offsets(job.inputs().last().unwrap());
        let element = |(&x, &y): (&i64, &i64)| match (&job.second, as_value(self.value_at(0, x))) {
            (Some(second), x) => {
                oracle::combine(second.op.name(), x, as_value(self.value_at(1, y)), second.dtype.name())
            }
            (None, x) => oracle::cast(x, job.result_type().name()),
        };
        let parameters = Parameters { p: 3.0, ddof: 0.0, condition: "gt", value: 1.0, eps: 1.0 };
        let output = |(x, y): (&Vec<i64>, &Vec<i64>)| {
            let elements: Vec<_> = x.iter().zip(y).map(element).collect();
            job.op().map_or(elements[0], |op| oracle::reduce(op.name(), &elements, parameters))
        };
        x.iter().zip(&y).map(output).collect()
    }

    /// `slack` is relative.
    pub fn assert_stored(&self, buffer: &Storage, slack: f64, who: &str) {
        let mut expected =
            vec![oracle::cast(Value::Whole(0), buffer.dtype().name()); self.job.result_length() as usize];
        let places = self.offsets(&self.job.destination().unwrap().view);
        places.iter().zip(self.results()).for_each(|(at, value)| expected[at[0] as usize] = value);
        assert_eq!((buffer.dtype(), buffer.length()), (self.job.result_type(), expected.len() as u64), "{who}");
        for (at, wanted) in expected.into_iter().enumerate() {
            let got = as_value(buffer.get(at));
            assert!(is_same(got, wanted, slack), "{who} has {got:?} at {at}, but the oracle {wanted:?}");
        }
    }
}

pub fn is_same(got: Value, wanted: Value, slack: f64) -> bool {
    match (got, wanted) {
        (Value::Float(a), Value::Float(b)) if b.is_finite() => (a - b).abs() <= slack * b.abs(),
        (Value::Float(a), Value::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
        _ => got == wanted,
    }
}
