use super::fold::{ShaderFold, State, double, float};
use crate::ops::Number;
use crate::walk::Running;

pub struct LogSumExpShader;

impl ShaderFold for LogSumExpShader {
    fn source(&self) -> String {
        include_str!("../../../shaders/folds/log_sum_exp.wgsl").into()
    }

    fn words(&self) -> usize {
        2
    }

    fn empty(&self) -> State {
        [f32::NEG_INFINITY.to_bits(), 0, 0, 0]
    }

    fn lift(&self, bits: u32, _: i64) -> State {
        [bits, 1f32.to_bits(), 0, 0]
    }

    fn join(&self, a: State, b: State) -> State {
        let is_higher = float(b[0]) > float(a[0]) || (float(b[0]).is_nan() && !float(a[0]).is_nan());
        let (high, low) = if is_higher { (b, a) } else { (a, b) };
        if !float(high[0]).is_finite() || !float(low[0]).is_finite() {
            return high;
        }
        let distance = 2.0 * (0.5 * float(low[0]) - 0.5 * float(high[0])).max(-40.0);
        [high[0], (float(high[1]) + float(low[1]) * distance.exp()).to_bits(), 0, 0]
    }

    fn show(&self, state: State) -> Running {
        Running::LogSumExp { max: double(state[0]), sum: double(state[1]) }
    }

    fn value(&self, state: State) -> Number {
        Number::Float(double(state[0]) + double(state[1]).ln())
    }
}
