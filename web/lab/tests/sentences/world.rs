//! Random scenes, and the facts about them that the oracle knows.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use stridelab::ops::Number;
use stridelab::plan::Target;
use stridelab::walk::Element;
use stridelab::{DType, Op};
use stridelab_lab::explore::Scene;
use stridelab_lab::state::State;
use stridelab_lab::words::format::separated;

use crate::oracle::{self, Parameters, Value};

pub fn scene_at(address: &str) -> Arc<Scene> {
    let State { subject, walk, .. } = State::from_address(address).unwrap();
    Arc::new(Scene::new(subject, walk, false))
}

/// Permuted, reversed, stepped and broadcast layouts of up to 200 elements.
fn layouts() -> impl Strategy<Value = String> {
    let axis = (
        select(&[1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12, 17, 33, 70][..]),
        select(&[1, 1, 1, 1, 1, 1, -1, 2, 0][..]),
        prop::bool::weighted(0.6),
        0..8usize,
    );
    prop::collection::vec(axis, 0..5).prop_map(|fastest_first| {
        let (mut axes, mut count, mut span) = (Vec::new(), 1i64, 1);
        for (size, step, reduced, place) in fastest_first {
            let size = size.min(200 / count);
            axes.insert(if place < 3 { place.min(axes.len()) } else { 0 }, (size, span * step, reduced));
            (count, span) = (count * size, span * size * i64::max(1, step));
        }
        let (shape, strides) =
            (separated(axes.iter().map(|axis| axis.0), ","), separated(axes.iter().map(|axis| axis.1), ","));
        format!("shape={shape}&strides={strides}&axes={}", separated((0..axes.len()).filter(|&axis| axes[axis].2), ","))
    })
}

fn addresses() -> impl Strategy<Value = String> {
    let op = prop_oneof![3 => select(Op::ALL), 1 => select(&[Op::Sum, Op::ArgMax][..])];
    let data = (select(&["f32", "f32", "f16", "f64", "i32", "u8"][..]), select(&["random", "ties", "nan"][..]));
    let off = prop_oneof![
        Just(Vec::new()),
        prop::sample::subsequence(&["squash", "plain_run", "block4", "reorder"][..], 0..3)
    ];
    let walk = (
        select(Target::ALL),
        off,
        1..5,
        select(&[4, 6, 8][..]),
        0..2,
        select(&["", "", "", "&order=f", "&output_step=3"][..]),
        select(&["stridelab", "stridelab", "thread_per_output", "block_per_output"][..]),
    );
    (layouts(), op, data, walk).prop_map(
        |(layout, op, (dtype, data), (walker, off, threads, workgroup, mix, extra, rung))| {
            // The oracle's plain product would overflow, and an f32 would round it.
            let data = if op == Op::Prod { "ties" } else { data };
            let walk = format!(
                "walker={walker}&off={}&threads={threads}&workgroup={workgroup}&gpu_kernel={rung}&mix={mix}{extra}",
                off.join(",")
            );
            format!("v={}&{layout}&op={op}&value=1&dtype={dtype}&data={data}&{walk}", 1 + threads % 2)
        },
    )
}

/// The same on every run. The first few say what random ones seldom or never do.
pub fn worlds(count: usize) -> impl Iterator<Item = World> {
    let chosen = [
        "shape=2,0&op=sum&axes=1",
        "shape=0,2&op=sum&axes=1",
        "shape=40,40&op=sum&threads=1",
        "shape=4,1100&axes=1&threads=1",
        "shape=16,3&axes=0&walker=simd&mix=1",
        "v=2&shape=17,3,3&axes=1&walker=simd&op=argmax",
        "v=2&shape=16,2,5&axes=1&walker=threads&op=sum&dtype=u8",
        "shape=6,16&axes=0&walker=simd&op=last_where",
        "shape=2,20&axes=1&walker=simd&op=first_where&value=1000",
    ];
    chosen.into_iter().map(String::from).chain(addresses_of(count)).map(World::new)
}

pub fn addresses_of(count: usize) -> impl Iterator<Item = String> {
    let (mut runner, strategy) = (TestRunner::deterministic(), addresses());
    (0..count).map(move |_| strategy.new_tree(&mut runner).unwrap().current())
}

pub struct World {
    pub address: String,
    pub scene: Arc<Scene>,
    /// By output and index.
    pub offsets: Vec<Vec<i64>>,
}

impl World {
    pub fn new(address: String) -> Self {
        let scene = scene_at(&address);
        let (view, axes) = (scene.subject.view().unwrap(), &scene.subject.axes);
        let offsets = oracle::offsets(view.shape(), view.strides(), view.offset(), |axis| axes[axis].reduced);
        Self { address, scene, offsets }
    }

    pub fn value(&self, offset: i64) -> Value {
        match self.scene.contents.at(offset) {
            Number::Int(x) if !self.scene.plan.job.dtype.is_float() => Value::Whole(x.into()),
            other => Value::Float(other.to_f64()),
        }
    }

    /// What an op gives for these offsets, as the page would hold it.
    pub fn reduce(&self, op: &str, offsets: impl IntoIterator<Item = i64>) -> f64 {
        let subject = &self.scene.subject;
        let parameters = Parameters {
            p: subject.p,
            ddof: subject.ddof,
            condition: subject.condition.name(),
            value: subject.value,
            eps: subject.eps,
        };
        match oracle::reduce(op, &offsets.into_iter().map(|offset| self.value(offset)).collect::<Vec<_>>(), parameters)
        {
            Value::Whole(x) => x as i64 as f64,
            Value::Float(x) => x,
        }
    }

    pub fn result(&self, output: u64) -> f64 {
        let exact = self.reduce(self.scene.subject.op.name(), self.offsets[output as usize].iter().copied());
        if self.scene.plan.job.result_type() == DType::F32 { f64::from(exact as f32) } else { exact }
    }

    pub fn is_placed(&self, element: &Element) -> bool {
        self.offsets[element.output as usize][element.index as usize] == element.offset
    }

    /// The sizes and strides of the reduced axes.
    pub fn reduced(&self) -> Vec<(i64, i64)> {
        self.scene.subject.axes.iter().filter(|axis| axis.reduced).map(|axis| (axis.size as i64, axis.stride)).collect()
    }

    /// The index that has these coordinates on the reduced axes.
    pub fn index_at(&self, coordinates: &[f64]) -> Option<usize> {
        let reduced = self.reduced();
        let is_inside = coordinates.len() == reduced.len()
            && coordinates.iter().zip(&reduced).all(|(&at, axis)| (at as i64) < axis.0);
        is_inside.then(|| {
            coordinates.iter().zip(&reduced).fold(0, |index, (&at, axis)| index * axis.0 as usize + at as usize)
        })
    }
}
