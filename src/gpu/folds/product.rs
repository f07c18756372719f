use super::fold::{ShaderFold, State, double, float};
use crate::ops::Number;
use crate::walk::Running;

const EXPONENT_LIMIT: i32 = 1 << 29;

pub struct ProductShader;

impl ShaderFold for ProductShader {
    fn source(&self) -> String {
        include_str!("../../../shaders/folds/product.wgsl").into()
    }

    fn words(&self) -> usize {
        2
    }

    fn empty(&self) -> State {
        [1f32.to_bits(), 0, 0, 0]
    }

    fn lift(&self, bits: u32, _: i64) -> State {
        scaled(float(bits), 0)
    }

    fn join(&self, a: State, b: State) -> State {
        scaled(float(a[0]) * float(b[0]), a[1] as i32 + b[1] as i32)
    }

    fn show(&self, state: State) -> Running {
        Running::Product(self.value(state))
    }

    fn value(&self, state: State) -> Number {
        Number::Float(libm::scalbn(double(state[0]), state[1] as i32))
    }
}

fn scaled(x: f32, exponent: i32) -> State {
    if !x.is_finite() || x == 0.0 {
        return [x.to_bits(), 0, 0, 0];
    }
    let (fraction, own) = libm::frexpf(x);
    [fraction.to_bits(), (exponent + own).clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT) as u32, 0, 0]
}
