//! The rows of the table, and their data.

use std::ops::Add;

use half::f16;
use serde_json::Value;
use stridelab::{DType, Op, Scalar};

#[derive(Clone)]
pub struct Job {
    pub name: String,
    pub op: Op,
    pub dtype: DType,
    pub layout: Layout,
    pub axes: Vec<usize>,
    length: usize,
    rising: bool,
}

#[derive(Clone, PartialEq)]
pub struct Layout {
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
}

impl Layout {
    pub fn dense(shape: Vec<usize>) -> Self {
        let strides = (1..=shape.len()).map(|next| shape[next..].iter().product()).collect();
        Self { shape, strides }
    }

    /// Only these axes, in this order.
    pub fn pick(&self, axes: &[usize]) -> Self {
        let (shape, strides) = axes.iter().map(|&axis| (self.shape[axis], self.strides[axis])).unzip();
        Self { shape, strides }
    }

    pub fn others(&self, axes: &[usize]) -> Vec<usize> {
        (0..self.shape.len()).filter(|axis| !axes.contains(axis)).collect()
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn is_dense(&self) -> bool {
        *self == Self::dense(self.shape.clone())
    }

    /// Where the element with this C-order position lies.
    pub fn offset(&self, flat: usize) -> usize {
        let places = Self::dense(self.shape.clone()).strides;
        (0..places.len()).map(|axis| flat / places[axis] % self.shape[axis] * self.strides[axis]).sum()
    }
}

/// No peer has an argmax over several axes, so each reshapes `source` to `shape` and reduces `axis` of that.
pub struct Folding {
    pub source: Layout,
    pub shape: Vec<usize>,
    pub axis: usize,
}

impl Job {
    pub fn kept(&self) -> Vec<usize> {
        self.layout.others(&self.axes)
    }

    /// Adjacent axes are joined where they are, and others are first moved last.
    pub fn folding(&self) -> Folding {
        let kept = self.kept();
        let adjacent = self.axes.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        let axis = if adjacent { self.axes[0] } else { kept.len() };
        let mut shape = self.layout.pick(&kept).shape;
        shape.insert(axis, self.layout.pick(&self.axes).count());
        Folding { source: self.layout.pick(&[&kept[..axis], &self.axes, &kept[axis..]].concat()), shape, axis }
    }

    /// The same numbers as the browser's benchmark has.
    pub fn data<T: Element>(&self) -> Vec<T> {
        let mut state = 2463534242u32;
        let element = |place| {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            T::from_fraction(if self.rising { place as f32 } else { (state >> 8) as f32 / (1 << 24) as f32 })
        };
        (0..self.length).map(element).collect()
    }
}

pub trait Element: Scalar + PartialOrd + Send {
    /// The narrowest type that holds a sum, which is the quickest for a peer.
    type Sum: Copy + Default + Add<Output = Self::Sum> + From<Self> + Into<f64> + Send + Sync;

    fn from_fraction(fraction: f32) -> Self;
}

impl Element for f32 {
    type Sum = f32;

    fn from_fraction(fraction: f32) -> Self {
        fraction
    }
}

impl Element for f16 {
    type Sum = f32;

    fn from_fraction(fraction: f32) -> Self {
        Self::from_f32(fraction)
    }
}

impl Element for u8 {
    type Sum = u32;

    fn from_fraction(fraction: f32) -> Self {
        (fraction * 256.0) as u8
    }
}

fn numbers(list: &Value) -> Option<Vec<usize>> {
    serde_json::from_value(list.clone()).ok()
}

/// Halves the longest axis each time, so that short axes such as colours keep their size.
fn shrink(mut shape: Vec<usize>, divisor: usize) -> Vec<usize> {
    for _ in 0..divisor.ilog2() {
        let longest = shape.iter_mut().max().expect("a workload has an axis");
        *longest = longest.div_ceil(2);
    }
    shape
}

/// A workload's view is `base[..., ::step].transpose(perm)`.
fn jobs_of(line: &str, divisor: usize) -> Vec<Job> {
    let row: Value = serde_json::from_str(line).expect("each line is JSON");
    let mut layout = Layout::dense(shrink(numbers(&row["base"]).expect("a workload has a base"), divisor));
    let (length, last) = (layout.count(), layout.shape.len() - 1);
    let step = row["step"].as_u64().unwrap_or(1) as usize;
    (layout.shape[last], layout.strides[last]) = (layout.shape[last].div_ceil(step), step);
    let layout = layout.pick(&numbers(&row["perm"]).unwrap_or_else(|| (0..=last).collect()));
    let job = |op: &str| Job {
        name: row["name"].as_str().unwrap_or_default().into(),
        op: op.parse().expect("the op exists"),
        dtype: DType::F32,
        layout: layout.clone(),
        axes: numbers(&row["axes"]).expect("a workload has axes"),
        length,
        rising: row["fill"] == "rising",
    };
    row["ops"].as_array().into_iter().flatten().filter_map(Value::as_str).map(job).collect()
}

/// Every workload in f32, then the rows and the columns in the short types.
pub fn all(divisor: usize) -> Vec<Job> {
    let mut jobs: Vec<_> = include_str!("../workloads.jsonl").lines().flat_map(|line| jobs_of(line, divisor)).collect();
    let square: Vec<_> = jobs.iter().filter(|job| ["rows", "columns"].contains(&&*job.name)).cloned().collect();
    for dtype in [DType::U8, DType::F16] {
        jobs.extend(square.iter().map(|job| Job { name: format!("{dtype} {}", job.name), dtype, ..job.clone() }));
    }
    jobs
}
