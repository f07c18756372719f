//! Exported code is run, and must give the library's own answers.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use stridelab::internals::{
    BUFFER_FILE, Contents, Export, Fill, Library, Number, Problem, Tuning, Uninterrupted, finish_now, npy_header,
    run_on_cpu,
};
use stridelab::{Backend, DType, Op, View};

use crate::cases::stored;
use crate::generate::{samples, seeded};

/// Runs each script in its own folder, and leaves its result there.
const RUN_ALL: &str = "
import contextlib, os, runpy, sys, warnings
warnings.simplefilter('ignore')
for folder in sys.argv[1:]:
    os.chdir(folder)
    with open('printed.txt', 'w') as printed, contextlib.redirect_stdout(printed):
        result = runpy.run_path('script.py').get('result')
    if result is not None:
        values = [value + 0 for value in result.reshape(-1).tolist()]
        print(list(result.shape), *values, sep='\\n', file=open('result.txt', 'w'), flush=True)
";

struct Case {
    problem: Problem,
    contents: Contents,
    keepdims: bool,
    folder: PathBuf,
}

/// Every op in turn, on every type, source of values and kind of layout, with empty arrays among them.
fn cases(name: &str, count: usize) -> Vec<Case> {
    let (mut runner, strategy) = (TestRunner::new(seeded(0)), samples(DType::ALL, 1500));
    let case = |number: usize| {
        let mut sample = strategy.new_tree(&mut runner).unwrap().current();
        let Problem { mut view, axes, dtype, params, .. } = sample.problem;
        if number.is_multiple_of(23) && view.rank() > 0 {
            view = View::new(&[&[0], &view.shape()[1..]].concat(), view.strides(), view.offset()).unwrap();
        }
        sample.problem = Problem::new(view, axes, Op::ALL[number % Op::ALL.len()], dtype, params).unwrap();
        let mut contents = Contents::new(Fill::ALL[number / 3 % 4], number as u32, dtype);
        contents.typed.push((1, Number::Int(1)));
        // A long product of the fills overflows, in a way that depends on its order.
        if !number.is_multiple_of(3) || sample.problem.op == Op::Prod {
            contents.given = Some(Arc::new(sample.buffer()));
        }
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}/{number}"));
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        Case { problem: sample.problem, contents, keepdims: number.is_multiple_of(2), folder }
    };
    (0..count).map(case).filter(|case| case.problem.check_answerable().is_ok()).collect()
}

impl Case {
    fn export(&self) -> Export<'_> {
        Export {
            problem: &self.problem,
            contents: &self.contents,
            keepdims: self.keepdims,
            has_own_values: self.contents.given.is_some(),
        }
    }

    fn write(&self, name: &str, code: &str) {
        std::fs::write(self.folder.join(name), code).unwrap();
        if let Some(dtype) = self.export().saved_buffer() {
            let length = self.problem.view.buffer_length();
            let buffer = stored(dtype, length as usize, |at| self.contents.at(at as i64));
            std::fs::write(
                self.folder.join(BUFFER_FILE),
                [&npy_header(&[length], dtype).unwrap(), buffer.bytes()].concat(),
            )
            .unwrap();
        }
    }

    fn assert_printed<'a>(&self, printed: impl Iterator<Item = &'a str>) {
        let buffer = finish_now(self.contents.store(self.problem.view.buffer_length(), &Uninterrupted)).unwrap();
        let tuning = Tuning::default();
        let expected =
            finish_now(run_on_cpu(&self.problem, (&*buffer).into(), Backend::Naive, &tuning, &Uninterrupted)).unwrap();
        let printed: Vec<&str> = printed.collect();
        assert_eq!(printed.len(), expected.numbers().len(), "{:?}", self.folder);
        for (text, expected) in printed.into_iter().zip(expected.numbers()) {
            let agrees = match (expected, text.parse::<f64>().unwrap()) {
                (Number::Float(expected), got) if expected.is_finite() => {
                    (got - expected).abs() <= 2e-5 * expected.abs().max(1.0)
                }
                (Number::Float(_), got) => expected == Number::Float(got),
                _ => text == expected.to_string(),
            };
            assert!(agrees, "{:?} gives {text}, not {expected}", self.folder);
        }
    }
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{:?} in {:?}: {}",
        command.get_program(),
        command.get_current_dir(),
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn run_scripts(cases: &[Case]) {
    output(Command::new("python3").args(["-c", RUN_ALL]).args(cases.iter().map(|case| &case.folder)));
}

fn check_python(library: Library) {
    // PyTorch cannot reduce the upper half of u64.
    let suits = |case: &Case| library == Library::NumPy || case.problem.dtype != DType::U64;
    let results: Vec<Case> = cases(library.name(), 1400).into_iter().filter(suits).collect();
    results.iter().for_each(|case| case.write("script.py", &case.export().python(library).unwrap()));
    run_scripts(&results);
    for case in results {
        let result = std::fs::read_to_string(case.folder.join("result.txt")).unwrap();
        assert_eq!(
            result.lines().next().unwrap(),
            format!("{:?}", case.problem.result_shape(case.keepdims)),
            "{:?}",
            case.folder
        );
        case.assert_printed(result.lines().skip(1));
    }

    let timed: Vec<Case> = cases(&format!("timing-{library}"), 280).into_iter().filter(suits).collect();
    timed.iter().for_each(|case| case.write("script.py", &case.export().timing_script(library).unwrap()));
    run_scripts(&timed);
    for case in timed.iter().filter(|case| case.problem.op != Op::Prod) {
        let printed = std::fs::read_to_string(case.folder.join("printed.txt")).unwrap();
        assert!(
            printed.contains("ms  as it is") && !printed.contains("another result"),
            "{:?}: {printed}",
            case.folder
        );
    }
}

#[test]
fn exported_numpy_gives_the_same_results() {
    check_python(Library::NumPy);
}

#[test]
#[ignore = "PyTorch is several gigabytes, so ./dev does not install it"]
fn exported_pytorch_gives_the_same_results() {
    check_python(Library::PyTorch);
}

#[test]
fn exported_c_gives_the_same_results() {
    for case in cases("c", 245) {
        case.write("reduce.c", &case.export().c(&Tuning::default()).unwrap());
        output(Command::new("cc").args(["-std=c11", "-Wall", "-Werror", "reduce.c", "-lm"]).current_dir(&case.folder));
        case.assert_printed(output(Command::new(case.folder.join("a.out")).current_dir(&case.folder)).lines());
    }
}

#[test]
fn exported_wgsl_is_valid() {
    let shaders = cases("wgsl", 140).into_iter().filter_map(|case| case.export().wgsl(&Tuning::default()).ok());
    let modules: Vec<String> = shaders
        .flat_map(|text| text.split("\n// ---- ").map(|part| format!("// {part}")).collect::<Vec<_>>())
        .collect();
    assert!(modules.len() > 20);
    modules.iter().for_each(|source| drop(naga::front::wgsl::parse_str(source).unwrap()));
}
