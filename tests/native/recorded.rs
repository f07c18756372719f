//! Answers recorded from NumPy, PyTorch and libnd4j.

use serde_json::{Value, json};
use stridelab::job::{Job, Params};
use stridelab::layout::{Axes, Order};
use stridelab::plan::{Loop, Planner, Tuning, squash};
use stridelab::{Backend, DType, Op};

use crate::cases::{list, reductions, rows, view_of};

#[test]
fn reductions_on_every_cpu_backend() {
    let mut count = 0;
    for case in reductions() {
        for &backend in Backend::ALL {
            case.check(backend.name(), case.reduction.clone().and_then(|it| it.run(&case.buffer, backend)));
        }
        count += 1;
    }
    assert!(count > 1000, "only {count} cases were read");
}

fn job_of(row: &Value) -> Job {
    let view = view_of(row).unwrap().unwrap();
    let axes = Axes::new(list(&row["axes"], Value::as_i64).as_deref(), view.rank()).unwrap();
    Job::new(view, axes, Op::Sum, DType::F32, Params::default()).unwrap()
}

fn listed(loops: &[Loop]) -> Value {
    loops.iter().map(|each| json!([each.size, each.stride(), if each.reduced { "R" } else { "K" }])).collect()
}

#[test]
fn libnd4j_plans() {
    for row in rows(include_str!("../cases/plans_libnd4j.jsonl")) {
        let mut tuning = Tuning::timed(row["threads"].as_u64().unwrap());
        tuning.libnd4j.order = row["order"].as_str().map(|order| order.parse().unwrap());
        let (repartition, plan) = stridelab::plan::libnd4j::plan(&job_of(&row), &tuning);
        let mut kernels: Vec<_> = plan.kernels().map(|kernel| kernel.value.to_string()).collect();
        kernels.sort();
        let (loops, movement) = (listed(&repartition.loops), plan.movement.value.to_string());
        let got = json!({ "loops": loops, "threads": plan.threads.value, "movement": movement, "kernels": kernels });
        assert_eq!(got, row["expected"], "{row}");
    }
}

#[test]
fn numpy_and_pytorch_plans() {
    for row in rows(include_str!("../cases/plans_numpy_pytorch.jsonl")) {
        let planner: Planner = row["planner"].as_str().unwrap().parse().unwrap();
        let plan = planner.repartition(&job_of(&row), &Tuning::default()).unwrap();
        assert_eq!(listed(&plan.loops), row["expected"]["loops"], "{row}");
    }
}

#[test]
fn split_and_squash_under_every_flag() {
    for row in rows(include_str!("../cases/repartition.jsonl")) {
        let order: Order = row["order"].as_str().unwrap().parse().unwrap();
        let flags = [row["squash_kept"] == true, row["squash_reduced"] == true];
        let plan = squash(&job_of(&row), order, flags);
        for (reduced, key) in [(false, "kept"), (true, "reduced")] {
            let mut side: Vec<_> =
                plan.loops[plan.side(reduced)].iter().map(|each| json!([each.size, each.stride()])).collect();
            if order == Order::F && flags[usize::from(reduced)] {
                side.reverse();
            }
            assert_eq!(Value::from(side), row[key], "{key} of {row}");
        }
    }
}
