use super::fold::{ShaderFold, State};
use crate::ops::Number;
use crate::walk::Running;

pub struct CountShader;

impl ShaderFold for CountShader {
    fn source(&self) -> String {
        include_str!("../../../shaders/folds/count.wgsl").into()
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
        [a[0].wrapping_add(b[0]), 0, 0, 0]
    }

    fn show(&self, state: State) -> Running {
        Running::Sum(self.value(state))
    }

    fn value(&self, state: State) -> Number {
        Number::Int(state[0].into())
    }
}
