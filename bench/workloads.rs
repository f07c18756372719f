//! The race's workloads, for the benchmark of advice.

use serde_json::Value;
use stridelab::error::Result;
use stridelab::job::{Job, Params};
use stridelab::layout::{Axes, Order, dense_strides};
use stridelab::{DType, View};

pub struct Workload {
    pub name: String,
    pub jobs: Vec<Job>,
    pub rising: bool,
}

fn numbers(list: &Value) -> Option<Vec<u64>> {
    list.as_array()?.iter().map(Value::as_u64).collect()
}

/// A workload's view is `base[..., ::step].transpose(perm)`.
fn view_of(row: &Value) -> Result<View> {
    let mut shape = numbers(&row["base"]).unwrap_or_default();
    let (mut strides, last) = (dense_strides(&shape, Order::C)?, shape.len() - 1);
    let step = row["step"].as_u64().unwrap_or(1);
    (shape[last], strides[last]) = (shape[last].div_ceil(step), step as i64);
    let order = numbers(&row["perm"]).unwrap_or_else(|| (0..=last as u64).collect());
    let (shape, strides): (Vec<_>, Vec<_>) =
        order.iter().map(|&axis| (shape[axis as usize], strides[axis as usize])).unzip();
    View::new(&shape, &strides, 0)
}

pub fn all() -> Result<Vec<Workload>> {
    let workload = |line| {
        let row: Value = serde_json::from_str(line).expect("each line is JSON");
        let axes: Axes = numbers(&row["axes"]).into_iter().flatten().map(|axis| axis as usize).collect();
        let ops = row["ops"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let jobs = ops.map(|op| Job::new(view_of(&row)?, axes, op.parse()?, DType::F32, Params::default()));
        let name = row["name"].as_str().unwrap_or_default().into();
        Ok(Workload { name, jobs: jobs.collect::<Result<_>>()?, rising: row["fill"] == "rising" })
    };
    include_str!("workloads.jsonl").lines().map(workload).collect()
}
