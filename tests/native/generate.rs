//! Seeded random jobs, and the plumbing to run them.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use stridelab::job::{Job, Params, Uninterrupted, finish_now};
use stridelab::layout::{Axes, Order};
use stridelab::measure::Reference;
use stridelab::ops::Number;
use stridelab::plan::{
    ChunkTuning, GpuTuning, MixedTuning, Plan, Repartition, Rung, Switch, Target, Tuning, VectorMethod, VectorTuning,
};
use stridelab::{Condition, DType, Data, Op, Storage, Values, View, cpu};

use crate::cases::stored;
use crate::oracle::{self, Parameters, Value};

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    }
}

/// Permuted, stepped, reversed, broadcast and overlapping views, with some axes to reduce.
pub fn layouts(most_elements: u64) -> impl Strategy<Value = (View, Axes)> {
    let size = prop_oneof![1 => Just(1u64), 8 => 2..6u64, 4 => 6..70u64, 2 => Just(8), 1 => 70..3000u64];
    let step = prop_oneof![12 => Just(1i64), 3 => Just(-1), 1 => Just(2), 1 => Just(-3), 1 => Just(0)];
    let axis = (size, step, any::<bool>(), any::<u8>(), prop::bool::weighted(0.05));
    (prop::collection::vec(axis, 0..6), any::<bool>(), 0..3i64).prop_map(move |(axes, permuted, padding)| {
        let mut order: Vec<usize> = (0..axes.len()).rev().collect();
        if permuted {
            order.sort_by_key(|&axis| axes[axis].3);
        }
        let (mut shape, mut strides, mut span) = (vec![1; axes.len()], vec![0; axes.len()], 1);
        for axis in order {
            let (size, step, _, _, overlaps) = axes[axis];
            shape[axis] = size.min(most_elements / shape.iter().product::<u64>());
            strides[axis] = if overlaps { step } else { step * span };
            span = span.max(strides[axis].abs() * shape[axis] as i64);
        }
        let lowest = View::new(&shape, &strides, 0).unwrap().at_lowest_offset().offset();
        (
            View::new(&shape, &strides, lowest + padding / 2).unwrap(),
            (0..axes.len()).filter(|&axis| axes[axis].2).collect(),
        )
    })
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub job: Job,
    seed: u64,
    /// One element in this many is NaN, infinite or −0, or an integer type's extreme.
    rarity: u64,
}

/// Arrays whose short fastest axis lies inside long ones, in any order and direction, and now and then with gaps.
pub fn narrow_layouts(most_elements: u64) -> impl Strategy<Value = (View, Axes)> {
    let gap = || prop_oneof![4 => Just(0), 1 => 1..3u64];
    let axis = |sizes| (sizes, gap(), any::<bool>(), prop::bool::weighted(0.15), any::<u8>());
    let fastest = prop_oneof![3 => axis(2..18u64), 1 => axis(18..70)];
    (fastest, prop::collection::vec(axis(2..400u64), 1..4)).prop_map(move |(fastest, others)| {
        let (mut axes, mut span) = (Vec::new(), 1);
        for (size, gap, reduced, backwards, place) in std::iter::once(fastest).chain(others) {
            span += gap;
            let size = size.min(most_elements / span).max(1);
            axes.push((place, size, if backwards { -(span as i64) } else { span as i64 }, reduced));
            span *= size;
        }
        axes.sort_unstable();
        let (shape, strides): (Vec<_>, Vec<_>) = axes.iter().map(|axis| (axis.1, axis.2)).unzip();
        (View::new(&shape, &strides, 0).unwrap().at_lowest_offset(), (0..axes.len()).filter(|&at| axes[at].3).collect())
    })
}

pub fn samples(dtypes: &'static [DType], most_elements: u64) -> impl Strategy<Value = Sample> {
    samples_on(dtypes, layouts(most_elements))
}

pub fn samples_on(
    dtypes: &'static [DType],
    layouts: impl Strategy<Value = (View, Axes)>,
) -> impl Strategy<Value = Sample> {
    let favourites = [Op::ArgMax, Op::ArgMin, Op::LastWhere, Op::Sum].as_slice();
    let op = prop_oneof![prop::sample::select(Op::ALL), prop::sample::select(favourites)];
    let params =
        (prop::sample::select(Condition::ALL), -2..3i32, 0..2i32).prop_map(|(condition, value, ddof)| Params {
            p: Some(3.0),
            ddof: Some(ddof.into()),
            condition: Some(condition),
            value: Some(value.into()),
            eps: Some(1.0),
        });
    let rarity = prop::sample::select([u64::MAX, 400, 20].as_slice());
    (layouts, op, prop::sample::select(dtypes), params, any::<u64>(), rarity).prop_map(
        |((view, axes), op, dtype, params, seed, rarity)| Sample {
            job: Job::new(view, axes, op, dtype, params).unwrap(),
            seed,
            rarity,
        },
    )
}

impl Sample {
    /// Few distinct small integers: ties are everywhere, and sums are exact in any order.
    pub fn value_at(&self, offset: i64) -> Number {
        let (op, dtype) = (self.job.op().unwrap(), self.job.dtype);
        let noise = (offset as u64 ^ self.seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let noise = (noise ^ noise >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16;
        let exact =
            !dtype.is_float() && !self.job.result_type().is_float() && op != Op::Prod && !op.recipe().tests_elements()
                || op.recipe().fold.is_indexed();
        dtype.store(match dtype.integer_range() {
            None if noise.is_multiple_of(self.rarity) => {
                Number::Float([f64::NAN, f64::INFINITY, -f64::INFINITY, -0.0][(noise >> 40) as usize % 4])
            }
            Some((least, most)) if exact && noise.is_multiple_of(self.rarity) => {
                Number::Int([least, most][(noise >> 40) as usize % 2] as i64)
            }
            _ if op == Op::Prod => {
                Number::Int(if dtype.is_float() { [1, -1][noise as usize % 2] } else { 1 + 2 * (noise % 2) as i64 })
            }
            Some((0, _)) => Number::Int((noise % 7) as i64),
            _ if matches!(op, Op::Entropy | Op::ShannonEntropy | Op::LogEntropy) => Number::Int((noise % 7) as i64),
            _ => Number::Int((noise % 7) as i64 - 3),
        })
    }

    pub fn buffer(&self) -> Storage {
        stored(self.job.dtype, self.job.view.buffer_length() as usize, |at| self.value_at(at as i64))
    }

    pub fn run(&self, buffer: &Storage, target: Target, tuning: &Tuning) -> Values {
        run(&self.job, buffer.into(), target, tuning)
    }

    fn expected(&self) -> Vec<Value> {
        let Job { view, axes, params, .. } = &self.job;
        let parameters = Parameters {
            p: params.p.unwrap(),
            ddof: params.ddof.unwrap(),
            condition: params.condition.unwrap().name(),
            value: params.value.unwrap(),
            eps: params.eps.unwrap(),
        };
        let element = |&offset: &i64| match self.value_at(offset) {
            Number::Float(x) => Value::Float(x),
            Number::Int(x) => Value::Whole(x.into()),
            Number::Unsigned(x) => Value::Whole(x.into()),
        };
        let outputs = oracle::offsets(view.shape(), view.strides(), view.offset(), |axis| axes.contains(axis));
        outputs
            .iter()
            .map(|offsets| {
                oracle::reduce(self.job.name(), &offsets.iter().map(element).collect::<Vec<_>>(), parameters)
            })
            .collect()
    }

    pub fn assert_right(&self, buffer: &Storage, values: &Values, who: &str) {
        let expected = self.expected();
        assert!(are_close(values, &expected), "{who} gives {values:?}, but the oracle gives {expected:?}");
        let reference = self.run(buffer, Target::Naive, &Tuning::default());
        let race = finish_now(Reference::new(reference, &self.job, buffer.into(), &Uninterrupted)).unwrap();
        assert!(race.compare(values).agrees, "Race would cross out {who}: {:?}", race.compare(values));
    }
}

pub fn are_close(values: &Values, expected: &[Value]) -> bool {
    let tolerance = if matches!(values, Values::F32(_)) { 2e-4 } else { 1e-9 };
    let is_close = |(got, &wanted): (Number, &Value)| match (got, wanted) {
        (Number::Float(got), Value::Float(wanted)) if wanted.is_finite() => {
            (got - wanted).abs() <= tolerance * wanted.abs().max(1.0)
        }
        (Number::Float(_), Value::Float(wanted)) => got == Number::Float(wanted),
        (Number::Int(_) | Number::Unsigned(_), Value::Whole(wanted)) => got.to_i64() == wanted as i64,
        _ => false,
    };
    values.numbers().len() == expected.len() && values.numbers().zip(expected).all(is_close)
}

pub fn run(job: &Job, data: Data<'_>, target: Target, tuning: &Tuning) -> Values {
    finish_now(cpu::run(&Plan::new(job, target, tuning), data, &Uninterrupted)).unwrap()
}

/// The real thresholds or shrunken ones, with any of the switches that keep results exact turned off.
pub fn tunings() -> impl Strategy<Value = Tuning> {
    let switches = [Switch::Squash, Switch::PlainRun, Switch::Block4, Switch::Reorder, Switch::Tiling].as_slice();
    let off = prop_oneof![Just(Vec::new()), prop::sample::subsequence(switches, 0..=5)];
    let order = prop::option::of(prop::sample::select(Order::ALL));
    let rungs = prop_oneof![Just(Rung::Stridelab), prop::sample::select(Rung::ALL)];
    (0..3u64, off, order, 1..6u64, 1..=12u32, rungs).prop_map(|(scale, off, order, threads, workgroup, rung)| {
        let mut tuning = match scale {
            0 if threads % 2 == 0 => Tuning::timed(threads).in_a_browser(),
            0 => Tuning::timed(threads),
            1 if threads % 2 == 0 => Tuning::walk_v1(100, threads).with_mixed_lanes(),
            1 if threads == 3 => Tuning::walk_v1(100, threads).with_bundled_runs(),
            1 => Tuning::walk_v1(100, threads),
            _ => middling(threads),
        };
        if scale == 1 {
            tuning.gpu.workgroup = workgroup;
        }
        (tuning.off, tuning.libnd4j.order) = (off, order);
        tuning.on_rung(rung)
    })
}

fn middling(threads: u64) -> Tuning {
    let timed = Tuning::timed(threads);
    let chunk = ChunkTuning { elements: 1024, large_elements: 2048, outputs: 256, thread_share: 1024, ample: 8 };
    let mixed = MixedTuning { rows: 3, ..timed.vector.mixed };
    Tuning {
        vector: VectorTuning { tile: 256, across: 64, block: 32, mixed, chunk, ..timed.vector },
        gpu: GpuTuning { workgroup: 96, busy_workgroups: 16, narrow: 16, block: 32, ..timed.gpu },
        ..timed
    }
}

/// One of `originals`, with a few stretches cut out, repeated or replaced.
pub fn mangled(originals: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    const SCRAPS: [&str; 16] = [
        "",
        "(",
        ")",
        "[",
        "]",
        ",",
        ":",
        "-",
        "0",
        "-1",
        "7",
        ".",
        "'",
        "é",
        "9007199254740992",
        "\u{7f}\u{7f}\u{7f}\u{7f}",
    ];
    let edit =
        (any::<prop::sample::Index>(), 0..4usize, prop::option::weighted(0.8, prop::sample::select(&SCRAPS[..])));
    (prop::sample::select(originals), prop::collection::vec(edit, 1..4)).prop_map(|(mut bytes, edits)| {
        for (place, length, scrap) in edits {
            let start = place.index(bytes.len() + 1);
            let stretch = start..bytes.len().min(start + length);
            let replacement = scrap.map_or_else(|| bytes[stretch.clone()].repeat(2), |scrap| scrap.into());
            bytes.splice(stretch, replacement);
        }
        bytes
    })
}

pub fn vector_method(job: &Job, tuning: &Tuning) -> (Repartition, VectorMethod) {
    stridelab::plan::vector::plan(job, true, tuning)
}

pub fn mixes_lanes(job: &Job, tuning: &Tuning) -> bool {
    vector_method(job, tuning).1.kernel.value.is_mixed()
}
