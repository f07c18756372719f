use super::fold::{ShaderFold, State, double, float};
use crate::ops::Number;
use crate::walk::Running;

pub struct MomentsShader;

impl ShaderFold for MomentsShader {
    fn source(&self) -> String {
        include_str!("../../../shaders/folds/moments.wgsl").into()
    }

    fn words(&self) -> usize {
        4
    }

    fn empty(&self) -> State {
        State::default()
    }

    fn lift(&self, bits: u32, _: i64) -> State {
        if float(bits).is_finite() { [1, bits, 0, 0] } else { [1, 0, 0, f32::NAN.to_bits()] }
    }

    fn join(&self, a: State, b: State) -> State {
        if a[0] == 0 || float(b[3]).is_nan() {
            return b;
        }
        if b[0] == 0 || float(a[3]).is_nan() {
            return a;
        }
        let count = a[0].wrapping_add(b[0]);
        let gap = (float(b[1]) - float(a[1])) + (float(b[2]) - float(a[2]));
        let shift = gap * (b[0] as f32 / count as f32);
        let squares = float(a[3]) + float(b[3]) + gap * shift * a[0] as f32;
        [count, a[1], (float(a[2]) + shift).to_bits(), squares.to_bits()]
    }

    fn show(&self, [count, pivot, mean, squares]: State) -> Running {
        Running::Moments { count: count.into(), mean: double(pivot) + double(mean), squares: double(squares) }
    }

    fn value(&self, state: State) -> Number {
        Number::Float(double(state[3]))
    }
}
