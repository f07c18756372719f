//! Answers and plans that were recorded from NumPy and PyTorch.

use pollster::block_on;
use serde_json::{Value, json};
use stridelab::job::{Job, Operand};
use stridelab::plan::{Planner, Tuning};
use stridelab::{Backend, Binary, DType, ErrorCode};

use crate::cases::{rows, view_of};
use crate::gpu::GPU;
use crate::zip_cases::zips;

#[test]
fn recorded_zips() {
    let mut on_gpu = 0;
    for case in zips() {
        Backend::ALL.iter().for_each(|&backend| case.check(backend.name(), case.run(backend)));
        match block_on(case.run_on(&GPU)) {
            Err(error) if error.code() == ErrorCode::Unsupported => assert!(!case.suits_the_gpu(), "{error}"),
            outcome => {
                case.check("webgpu", outcome);
                on_gpu += 1;
            }
        }
    }
    assert!(on_gpu > 250, "only {on_gpu} ran on the GPU");
}

/// A null stands for a stride with no meaning.
fn matches(got: &Value, expected: &Value) -> bool {
    match (got, expected) {
        (Value::Array(got), Value::Array(all)) => {
            got.len() == all.len() && got.iter().zip(all).all(|(a, b)| matches(a, b))
        }
        _ => expected.is_null() || got == expected,
    }
}

#[test]
fn recorded_plans_of_two_inputs() {
    for row in rows(include_str!("../../cases/plans_zip.jsonl")) {
        let (request, expected) = (&row["zipPlan"], &row["expected"]);
        let [x, y] = ["x", "y"].map(|name| view_of(&request[name]).unwrap().unwrap());
        let job = Job::combine(Binary::Add, [&x, &y], [DType::F32; 2], None).unwrap();
        let planner: Planner = request["planner"].as_str().unwrap().parse().unwrap();
        let plan = planner.repartition(&job, &Tuning::default()).unwrap();
        let loops = plan
            .loops
            .iter()
            .map(|it| json!([it.size, it.stride(), it.strides[Operand::Second], it.strides[Operand::Output]]));
        assert!(matches(&loops.collect(), &expected["loops"]), "{row}: {:?}", plan.loops);
        let strides = plan.stages[0].loops.iter().map(|axis| axis.strides[Operand::Output]);
        assert!(matches(&strides.collect(), &expected["outStrides"]), "{row}");
    }
}
