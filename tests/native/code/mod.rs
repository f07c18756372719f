//! The reader of NumPy and PyTorch code.

mod compiled;
mod lines;
mod loops;
mod real;

use proptest::prelude::*;
use serde_json::{Value, json};
use stridelab::code::{Outcome, Program};

use crate::cases::rows;
use crate::generate::{mangled, seeded};

const RECORDED: [&str; 3] = [
    include_str!("../../cases/code.jsonl"),
    include_str!("../../cases/loops.jsonl"),
    include_str!("../../cases/reported_code.jsonl"),
];

/// A null stands for a value with no meaning, such as the stride of an axis of size 1.
pub fn fits(got: &Value, expected: &Value) -> bool {
    match (got, expected) {
        (Value::Array(got), Value::Array(all)) => {
            got.len() == all.len() && got.iter().zip(all).all(|(a, b)| fits(a, b))
        }
        _ => expected.is_null() || got == expected,
    }
}

fn is_close(got: f64, expected: &Value, tolerance: f64) -> bool {
    let wanted = expected.as_f64().unwrap_or_else(|| expected.as_str().unwrap().parse().unwrap());
    got == wanted || (got.is_nan() && wanted.is_nan()) || (got - wanted).abs() <= tolerance * (1.0 + wanted.abs())
}

/// What is wrong with the reading of a row, if anything.
fn difference(program: &Program, expected: &Value) -> Option<String> {
    let raised = program.raised().map(|(statement, stop)| (statement.line_of(stop) as u64, &stop.error));
    if raised.map(|it| it.0) != expected["raises"].as_u64() {
        return Some(format!("it raises {raised:?}, not at {}", expected["raises"]));
    }
    let all = expected["arrays"].as_object().unwrap();
    for (name, wanted) in all {
        let Some(&id) = program.names.get(name) else {
            return Some(format!("{name} is missing: {:?}", program.stops().next().map(|(_, stop)| &stop.error)));
        };
        let (array, view) = (&program.arrays[id], &program.arrays[id].view);
        let got = json!({ "shape": view.shape(), "strides": view.strides(), "offset": view.offset(), "dtype": array.dtype.name() });
        let shares_alike = |(other, its): (&String, &Value)| {
            let shares = program.names.get(other).is_some_and(|&other| program.arrays[other].buffer == array.buffer);
            wanted["storage"].is_null() || its["storage"].is_null() || shares == (its["storage"] == wanted["storage"])
        };
        if !got.as_object().unwrap().iter().all(|(key, got)| fits(got, &wanted[key])) || !all.iter().all(shares_alike) {
            return Some(format!("{name} is {got} in buffer {}, not {wanted}", array.buffer));
        }
        let (values, tolerance) = (program.values(id, 4096).unwrap_or_default(), expected["tolerance"].as_f64());
        let tolerance = tolerance.unwrap_or(if array.dtype.size() == 2 { 1e-2 } else { 1e-5 });
        let is_right =
            |(at, wanted): (usize, &Value)| values.get(at).is_some_and(|got| is_close(got.to_f64(), wanted, tolerance));
        if !wanted["values"].as_array().into_iter().flatten().enumerate().all(is_right) {
            return Some(format!(
                "{name} holds {:?}, not {}",
                values.iter().map(|it| it.to_f64()).collect::<Vec<_>>(),
                wanted["values"]
            ));
        }
    }
    None
}

fn assert_all_read(rows: impl Iterator<Item = Value>) {
    let wrong = rows.filter_map(|row| {
        let code = row["code"].as_str().unwrap();
        difference(&Program::read(code).unwrap(), &row["expected"])
            .map(|difference| format!("{code}\n=> {difference:.400}\n"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "{} programs are misread:\n{}", wrong.len(), wrong[..wrong.len().min(30)].join("\n"));
}

#[test]
fn recorded_programs_leave_their_arrays() {
    assert_all_read(RECORDED.into_iter().flat_map(rows));
}

fn programs() -> Vec<Vec<u8>> {
    RECORDED.into_iter().flat_map(rows).map(|row| row["code"].as_str().unwrap().into()).collect()
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn damaged_code_keeps_its_arrays_in_their_buffers(bytes in mangled(programs())) {
        let text = String::from_utf8_lossy(&bytes);
        let Ok(program) = Program::read(&text) else { return Ok(()) };
        for (id, array) in program.arrays.iter().enumerate() {
            prop_assert!(array.view.check_inside(program.buffers[array.buffer].length).is_ok());
            prop_assert!(text.get(array.place.whole.clone()).and(text.get(array.place.call.clone())).is_some());
            prop_assert!(program.values(id, 64).is_none_or(|values| values.len() as u64 == array.view.count()));
        }
        for statement in &program.statements {
            prop_assert!(text.get(statement.span.clone()).is_some());
            if let Outcome::Stopped(stop) = &statement.outcome {
                prop_assert!(text.get(stop.span.clone()).is_some());
            }
        }
    }
}
