//! Seeded programs, and states made of them.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use regex::Regex;
use stridelab_lab::state::{State, escaped};
use stridelab_lab::words::format::listed;

pub fn opened(code: &str) -> State {
    State::from_address(&format!("v=2&code={}", escaped(code))).unwrap()
}

pub fn text_of(state: &State) -> &str {
    state.code.as_ref().map_or("", |code| &code.script.text)
}

pub fn numbers_in(text: &str) -> Vec<i64> {
    let text = Regex::new(r",(\d{3})").unwrap().replace_all(text, "$1").replace('−', "-");
    Regex::new(r"-?\d+").unwrap().find_iter(&text).map(|found| found.as_str().parse().unwrap()).collect()
}

pub fn drawn<T: std::fmt::Debug>(count: usize, strategy: impl Strategy<Value = T>) -> Vec<T> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// Each makes `x`, whose values are their own slots, and then a view or two.
pub fn views(count: usize) -> Vec<String> {
    let step = select(
        &[
            ".T",
            "[::2]",
            "[::-1]",
            "[None]",
            "[..., 1:]",
            "[..., ::-2]",
            ".swapaxes(0, -1)",
            ".reshape(-1)",
            "[0]",
            "[:0]",
            ".copy()",
            "[..., None]",
        ][..],
    );
    let program = (prop::collection::vec(select(&[1u64, 2, 3, 4, 7, 40][..]), 1..5), prop::collection::vec(step, 1..4));
    let write = |(shape, steps): (Vec<u64>, Vec<&str>)| {
        format!("x = np.arange({}).reshape({})\ny = x{}", shape.iter().product::<u64>(), listed(&shape), steps.concat())
    };
    drawn(count, program.prop_map(write))
}
