use super::fold::{ShaderFold, State, double, float};
use crate::ops::Number;
use crate::walk::Running;

pub struct NanSumShader {
    /// Only the fold knows how many elements it took.
    pub gives_mean: bool,
}

impl ShaderFold for NanSumShader {
    fn source(&self) -> String {
        format!("const GIVES_MEAN = {};\n{}", self.gives_mean, include_str!("../../../shaders/folds/nan_sum.wgsl"))
    }

    fn words(&self) -> usize {
        2
    }

    fn empty(&self) -> State {
        State::default()
    }

    fn lift(&self, bits: u32, _: i64) -> State {
        if float(bits).is_nan() { self.empty() } else { [bits, 1, 0, 0] }
    }

    fn join(&self, a: State, b: State) -> State {
        [(float(a[0]) + float(b[0])).to_bits(), a[1].wrapping_add(b[1]), 0, 0]
    }

    fn show(&self, state: State) -> Running {
        Running::Sum(Number::Float(double(state[0])))
    }

    fn value(&self, state: State) -> Number {
        Number::Float(double(state[0]) / if self.gives_mean { state[1].into() } else { 1.0 })
    }
}
