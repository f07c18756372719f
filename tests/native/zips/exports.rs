//! Exported code is run, and must give the library's own answers.

use std::path::{Path, PathBuf};
use std::process::Command;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use stridelab::code::Library;
use stridelab::job::{Job, Uninterrupted, finish_now};
use stridelab::ops::Number;
use stridelab::plan::{Plan, Target, Tuning};
use stridelab::{DType, Storage, cpu};
use stridelab_lab::export::{Advice, Exported, Finding, Form};
use stridelab_lab::state::State;
use stridelab_lab::words::format::separated;

use super::samples::{inputs, zips};
use crate::cases::stored;
use crate::exports::{RUN_ALL, fresh_folder};
use crate::generate::seeded;

/// The page's state for a job, with generated values.
fn address(job: &Job, number: usize) -> String {
    let list = |items: &[i64]| format!("({})", separated(items, ","));
    let shape = |shape: &[u64]| format!("({})", separated(shape, ","));
    let reduced: Vec<i64> =
        (0..job.view.rank()).filter(|&axis| job.axes.contains(axis)).map(|axis| axis as i64).collect();
    let mut keys = vec![
        format!("shape={}&strides={}&axes={}", shape(job.view.shape()), list(job.view.strides()), list(&reduced)),
        format!("dtype={}&data={}", job.input_type(), ["random", "nan", "ties"][number % 3]),
        format!(
            "kind={}",
            if job.is_fused() {
                "fused"
            } else if job.second.is_some() {
                "combine"
            } else {
                "copy"
            }
        ),
    ];
    keys.extend(job.op().map(|op| format!("op={op}")));
    keys.extend(
        job.second.iter().map(|y| {
            format!("combine={}&y_shape={}&y_strides={}", y.op, shape(y.view.shape()), list(y.view.strides()))
        }),
    );
    keys.extend(job.destination().map(|to| format!("to={}", to.dtype)));
    keys.extend(
        job.destination().filter(|to| to.is_given).map(|to| format!("out_strides={}", list(to.view.strides()))),
    );
    keys.join("&")
}

fn states(name: &str, count: usize) -> Vec<(State, PathBuf)> {
    let (mut runner, strategy) = (TestRunner::new(seeded(0)), zips(DType::ALL, 700));
    let random = (0..count).map(|number| address(&strategy.new_tree(&mut runner).unwrap().current().job, number));
    let chosen = [
        "shape=3,1,4&op=sum&axes=2&kind=fused&combine=multiply&y_shape=2,4",
        "shape=4&kind=copy&to=i8&cells=0:1e9,1:-1e9,2:nan,3:-2.7",
        "shape=4&kind=copy&to=u64&cells=0:1e9,1:-1e9,2:nan,3:2.7",
    ];
    let state = |(number, address): (usize, String)| {
        (State::from_address(&address).unwrap(), fresh_folder(&format!("{name}/{number}")))
    };
    chosen.map(String::from).into_iter().chain(random).enumerate().map(state).collect()
}

/// A destination's whole buffer, or else the results in C order.
fn expected(state: &State, whole_buffer: bool) -> Vec<f64> {
    let mut subject = state.subject.clone();
    subject.zip.out_strides.take_if(|_| !whole_buffer);
    let (job, contents) = (subject.job().unwrap(), subject.all_contents());
    let buffer = |(view, input): (&stridelab::View, usize)| {
        stored(job.input_type(), view.buffer_length() as usize, |at| contents[input].at(at as i64))
    };
    let (buffers, plan): (Vec<Storage>, _) =
        (job.inputs().zip(0..).map(buffer).collect(), Plan::new(&job, Target::Naive, &Tuning::default()));
    if job.is_fused() {
        return finish_now(cpu::run(&plan, inputs(&buffers), &Uninterrupted))
            .unwrap()
            .numbers()
            .map(Number::to_f64)
            .collect();
    }
    let result = finish_now(cpu::run_zip(&plan, inputs(&buffers), &Uninterrupted)).unwrap();
    (0..result.length() as usize).map(|at| result.get(at).to_f64()).collect()
}

fn assert_printed(state: &State, whole_buffer: bool, lines: &mut dyn Iterator<Item = &str>, folder: &Path) {
    let got: Vec<f64> = lines.map(|line| line.parse().unwrap()).collect();
    let (wanted, slack) = (expected(state, whole_buffer), if state.subject.kind.reduces() { 2e-4 } else { 1e-8 });
    let is_same =
        |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= slack * b.abs().max(1.0);
    assert!(
        got.len() == wanted.len() && got.iter().zip(&wanted).all(is_same),
        "{folder:?} gives {got:?}, not {wanted:?}"
    );
}

fn run_scripts(states: &[(State, PathBuf)], form: Form) {
    states.iter().for_each(|(state, folder)| {
        std::fs::write(folder.join("script.py"), Exported::new(state, form).unwrap().code).unwrap()
    });
    let run =
        Command::new("python3").args(["-c", RUN_ALL]).args(states.iter().map(|(_, folder)| folder)).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}

fn check_python(library: Library, states: &[(State, PathBuf)]) {
    run_scripts(states, Form::python(library));
    for (state, folder) in states {
        assert_printed(
            state,
            false,
            &mut std::fs::read_to_string(folder.join("result.txt")).unwrap().lines().skip(1),
            folder,
        );
    }
    run_scripts(&states[..30], Form::timing(library));
    assert!(
        std::fs::read_to_string(states[0].1.join("printed.txt")).unwrap().ends_with("by einsum, with no temporary\n")
    );
}

#[test]
fn exported_numpy_gives_the_same_results() {
    check_python(Library::NumPy, &states("zip-numpy", 300));
}

#[test]
#[ignore = "PyTorch is several gigabytes, so ./dev does not install it"]
fn exported_pytorch_gives_the_same_results() {
    let mut states = states("zip-pytorch", 300);
    // It holds u64 as int64.
    states.retain(|(state, _)| state.subject.dtype != DType::U64 && state.subject.zip.to != Some(DType::U64));
    check_python(Library::PyTorch, &states);
}

#[test]
fn exported_c_gives_the_same_results() {
    for (state, folder) in states("zip-c", 60) {
        std::fs::write(folder.join("main.c"), Exported::new(&state, Form::C).unwrap().code).unwrap();
        let run = Command::new("sh").args(["-c", "cc main.c -lm && ./a.out"]).current_dir(&folder).output().unwrap();
        assert!(run.status.success(), "{folder:?}: {}", String::from_utf8_lossy(&run.stderr));
        assert_printed(&state, true, &mut String::from_utf8_lossy(&run.stdout).lines(), &folder);
    }
}

#[test]
fn advice_names_what_is_slow() {
    for (address, finding, part) in [
        ("shape=999,500&strides=1,999&kind=copy", Finding::StridedInnerLoop, "reads the input with a stride of 999"),
        ("shape=99999,3&kind=combine", Finding::ShortInnerLoop, "only 3 long"),
        ("shape=999,500&strides=1,999&kind=combine", Finding::NothingAmiss, "runs of 999"),
        ("shape=2000,1,64&kind=fused&y_shape=2000,64&op=norm2&axes=2", Finding::Copies, "1024 MB"),
    ] {
        let advice = Advice::new(&State::from_address(address).unwrap().subject.job().unwrap(), Library::NumPy);
        assert!(advice.finding == finding && advice.text.contains(part), "{address}: {advice:?}");
    }
}
