//! Compiled loops, run by wasmi, against the same loops stepped.

use stridelab::code::Program;
use stridelab::code::routine::{Compiled, Compiling, IMPORTS};
use wasmi::{Engine, Linker, Module, Store};

use super::loops::generated;
use crate::cases::rows;

fn run(Compiled { module, image, .. }: Compiled<'_>) -> i32 {
    let engine = Engine::default();
    let (mut store, mut linker) = (Store::new(&engine, ()), Linker::new(&engine));
    for (name, operator) in IMPORTS {
        linker.func_wrap("env", name, move |a: f64, b: f64| operator.on_floats(a, b)).unwrap();
    }
    let instance = linker.instantiate_and_start(&mut store, &Module::new(&engine, module).unwrap()).unwrap();
    let memory = instance.get_memory(&store, "memory").unwrap();
    memory.write(&mut store, 0, image).unwrap();
    let ending = instance.get_typed_func::<(), i32>(&store, "run").unwrap().call(&mut store, ()).unwrap();
    memory.read(&store, 0, image).unwrap();
    ending
}

fn assert_alike(code: &str) {
    let left = |program: Program| {
        let stops: Vec<_> =
            program.stops().map(|(statement, stop)| (statement.line_of(stop), stop.error.to_string())).collect();
        // Compiled code that stops at a fault leaves its variables behind.
        let is_array = |id: &&usize| stops.is_empty() || program.arrays[**id].view.rank() > 0;
        (Vec::from_iter(program.names.values().filter(is_array).map(|&id| program.values(id, 4096))), stops)
    };
    let compiled = Program::read_on(code, &mut Compiling::new(10_000, |compiled: Compiled<'_>| Ok(run(compiled))));
    assert_eq!(left(compiled.unwrap()), left(Program::read(code).unwrap()), "{code}");
}

#[test]
fn seeded_loops_give_the_same_stepped_and_compiled() {
    let programs = generated(1500) + include_str!("../../cases/loops.jsonl");
    rows(&programs).for_each(|row| assert_alike(row["code"].as_str().unwrap()));
}

#[test]
fn so_do_the_edges_of_every_type_and_operator() {
    let edges = [0, 1, -1, 3, -7, 255, 1 << 31, -(1 << 31) - 1, 3_037_000_500, i64::MAX, -i64::MAX];
    let numbers: Vec<String> = edges
        .iter()
        .map(i64::to_string)
        .chain(["-(2 ** 62) * 2", "2.5", "-0.0", "np.nan", "1e30"].map(String::from))
        .collect();
    for (a, b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
        for operator in ["+", "-", "*", "/", "//", "%", "**", "<", ">="] {
            assert_alike(&format!(
                "for i in range(1):\n  a = {a}\n  b = {b}\n  c = a {operator} b\nout = np.array([c])"
            ));
        }
    }
    for dtype in ["bool_", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "float32", "float64"] {
        for a in &numbers {
            assert_alike(&format!(
                "x = np.zeros(2, np.{dtype})\ny = np.zeros(1)\nfor i in range(1):\n  x[1] = {a}\n  y[0] = x[1]"
            ));
        }
    }
    assert_alike("i = 0\nwhile True:\n  i = 1");
}
