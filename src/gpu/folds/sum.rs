use super::fold::{ShaderFold, State, double, float};
use crate::ops::Number;
use crate::walk::Running;

pub struct SumShader;

impl ShaderFold for SumShader {
    fn source(&self) -> String {
        include_str!("../../../shaders/folds/sum.wgsl").into()
    }

    fn words(&self) -> usize {
        1
    }

    fn empty(&self) -> State {
        State::default()
    }

    fn lift(&self, bits: u32, _: i64) -> State {
        [bits, 0, 0, 0]
    }

    fn join(&self, a: State, b: State) -> State {
        [(float(a[0]) + float(b[0])).to_bits(), 0, 0, 0]
    }

    fn show(&self, state: State) -> Running {
        Running::Sum(self.value(state))
    }

    fn value(&self, state: State) -> Number {
        Number::Float(double(state[0]))
    }
}
