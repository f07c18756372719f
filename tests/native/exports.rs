//! Exported code is run, and must give the library's own answers.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use stridelab::code::Library;
use stridelab::job::{Contents, Fill, Job, Params, Uninterrupted, finish_now};
use stridelab::layout::Axes;
use stridelab::ops::Number;
use stridelab::plan::{Target, Tuning};
use stridelab::{DType, Op, View};
use stridelab_lab::export::{BUFFER_FILE, Export, npy_header, wgsl};

use crate::cases::stored;
use crate::generate::{samples, seeded};

/// Runs each script in its own folder, and leaves its result there.
pub const RUN_ALL: &str = "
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
    job: Job,
    contents: Contents,
    keepdims: bool,
    folder: PathBuf,
}

pub fn fresh_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Values that cancel or overflow if they are reduced in the plainest way.
fn awkward_cases(name: &str) -> impl Iterator<Item = Case> {
    let cancelling = [16_777_216.0, 1.0, 1.0, -16_777_216.0];
    let overflowing = [[1e30; 20].as_slice(), &[0.0]].concat();
    let table = [
        (Op::Sum, &cancelling[..]),
        (Op::Mean, &cancelling),
        (Op::NormP, &[1.0, 2.0, 100.0]),
        (Op::Prod, &overflowing),
    ];
    let case = |(op, values): (Op, &[f64])| {
        let (view, params) =
            (View::contiguous(&[values.len() as u64]).unwrap(), Params { p: Some(200.0), ..Params::default() });
        let typed = (0..).zip(values.iter().map(|&value| Number::Float(value))).collect();
        Case {
            job: Job::new(view, Axes::from_iter([0]), op, DType::F32, params).unwrap(),
            contents: Contents { typed, ..Contents::new(Fill::Random, 0, DType::F32) },
            keepdims: false,
            folder: fresh_folder(&format!("{name}/{op}")),
        }
    };
    table.map(case).into_iter()
}

/// Every op in turn, on every type, source of values and kind of layout, with empty arrays among them.
fn cases(name: &str, count: usize) -> Vec<Case> {
    let (mut runner, strategy) = (TestRunner::new(seeded(0)), samples(DType::ALL, 1500));
    let case = |number: usize| {
        let mut sample = strategy.new_tree(&mut runner).unwrap().current();
        let Job { mut view, axes, dtype, params, .. } = sample.job;
        if number.is_multiple_of(23) && view.rank() > 0 {
            view = View::new(&[&[0], &view.shape()[1..]].concat(), view.strides(), view.offset()).unwrap();
        }
        sample.job = Job::new(view, axes, Op::ALL[number % Op::ALL.len()], dtype, params).unwrap();
        let mut contents = Contents::new(Fill::ALL[number / 3 % 4], number as u32, dtype);
        contents.typed.push((1, Number::Int(1)));
        // A long product of the fills overflows, in a way that depends on its order.
        if !number.is_multiple_of(3) || sample.job.op() == Some(Op::Prod) {
            contents.given = Some(Arc::new(sample.buffer()));
        }
        let folder = fresh_folder(&format!("{name}/{number}"));
        Case { job: sample.job, contents, keepdims: number.is_multiple_of(2), folder }
    };
    (0..count).map(case).filter(|case| case.job.check_answerable().is_ok()).collect()
}

impl Case {
    fn export(&self) -> Export<'_> {
        Export {
            job: &self.job,
            contents: &self.contents,
            keepdims: self.keepdims,
            has_own_values: self.contents.given.is_some(),
        }
    }

    fn write(&self, name: &str, code: &str) {
        std::fs::write(self.folder.join(name), code).unwrap();
        if let Some(dtype) = self.export().saved_buffer() {
            let length = self.job.view.buffer_length();
            let buffer = stored(dtype, length as usize, |at| self.contents.at(at as i64));
            std::fs::write(
                self.folder.join(BUFFER_FILE),
                [&npy_header(&[length], dtype).unwrap(), buffer.bytes()].concat(),
            )
            .unwrap();
        }
    }

    fn assert_printed<'a>(&self, printed: impl Iterator<Item = &'a str>) {
        let buffer = finish_now(self.contents.store(self.job.view.buffer_length(), &Uninterrupted)).unwrap();
        let tuning = Tuning::default();
        let expected = crate::generate::run(&self.job, (&*buffer).into(), Target::Naive, &tuning);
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
    let suits = |case: &Case| library == Library::NumPy || case.job.dtype != DType::U64;
    let results: Vec<Case> =
        cases(library.name(), 1400).into_iter().filter(suits).chain(awkward_cases(library.name())).collect();
    results.iter().for_each(|case| case.write("script.py", &case.export().python(library).unwrap()));
    run_scripts(&results);
    for case in results {
        let result = std::fs::read_to_string(case.folder.join("result.txt")).unwrap();
        assert_eq!(
            result.lines().next().unwrap(),
            format!("{:?}", case.job.result_shape(case.keepdims)),
            "{:?}",
            case.folder
        );
        case.assert_printed(result.lines().skip(1));
    }

    let timed: Vec<Case> = cases(&format!("timing-{library}"), 280).into_iter().filter(suits).collect();
    timed.iter().for_each(|case| case.write("script.py", &case.export().timing_script(library).unwrap()));
    run_scripts(&timed);
    for case in timed.iter().filter(|case| case.job.op() != Some(Op::Prod)) {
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
    for case in cases("c", 245).into_iter().chain(awkward_cases("c")) {
        case.write("reduce.c", &case.export().c(&Tuning::default()).unwrap());
        output(Command::new("cc").args(["-std=c11", "-Wall", "-Werror", "reduce.c", "-lm"]).current_dir(&case.folder));
        case.assert_printed(output(Command::new(case.folder.join("a.out")).current_dir(&case.folder)).lines());
    }
}

#[test]
fn exported_wgsl_is_valid() {
    let shaders = cases("wgsl", 140).into_iter().filter_map(|case| wgsl(&case.job, &Tuning::default()).ok());
    let modules: Vec<String> = shaders
        .flat_map(|text| text.split("\n// ---- ").map(|part| format!("// {part}")).collect::<Vec<_>>())
        .collect();
    assert!(modules.len() > 20);
    modules.iter().for_each(|source| drop(naga::front::wgsl::parse_str(source).unwrap()));
}
