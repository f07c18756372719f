use super::fold::{ShaderFold, State, float};
use crate::cpu::lanes::Float;
use crate::ops::{End, Number};
use crate::walk::Running;

pub struct ExtremeShader {
    pub end: End,
    pub indexed: bool,
    pub skips_nan: bool,
    /// Whether the elements are the ones and zeros of a test.
    pub tests: bool,
}

impl ExtremeShader {
    /// The key with which it finds no element, if it can fail to.
    fn nothing(&self) -> Option<i32> {
        if self.skips_nan { Some(i32::MIN) } else { self.tests.then_some(0) }
    }
}

impl ShaderFold for ExtremeShader {
    fn source(&self) -> String {
        let (minimum, body) = (self.end == End::Min, include_str!("../../../shaders/folds/extreme.wgsl"));
        let (skips_nan, nothing) = (self.skips_nan, self.nothing().unwrap_or(i32::MIN));
        format!(
            "const SEEKS_MINIMUM = {minimum};\nconst SKIPS_NAN = {skips_nan};\nconst NOTHING = i32({nothing});\n{body}"
        )
    }

    fn words(&self) -> usize {
        1 + usize::from(self.indexed)
    }

    fn empty(&self) -> State {
        with_index(i32::MIN, i64::MAX)
    }

    fn lift(&self, bits: u32, index: i64) -> State {
        let x = float(bits);
        let key = match () {
            () if x.is_nan() && !self.skips_nan => i32::MAX,
            () if self.end == End::Min => (-x).key(),
            () => x.key(),
        };
        with_index(key, index)
    }

    fn join(&self, a: State, b: State) -> State {
        let is_earlier = self.indexed && b[0] == a[0] && index_in(b) < index_in(a);
        if b[0] as i32 > a[0] as i32 || is_earlier { b } else { a }
    }

    fn show(&self, state: State) -> Running {
        let key = state[0] as i32;
        let value = if self.tests { Number::Int(key.into()) } else { Number::Float(value_of(key, self.end).into()) };
        match () {
            () if index_in(state) == i64::MAX || self.nothing().is_some_and(|nothing| key <= nothing) => Running::Empty,
            () if self.indexed => Running::Winner { value, index: index_in(state) },
            () => Running::Extreme(value),
        }
    }

    fn value(&self, state: State) -> Number {
        match self.show(state) {
            Running::Winner { index, .. } => Number::Int(index.abs()),
            Running::Extreme(value) => value,
            _ if self.indexed => Number::Int(-1),
            _ => Number::Float(f64::NAN),
        }
    }
}

/// The twin keeps an index's upper half in a word that the shader leaves empty, since it walks layouts too large to run.
fn with_index(key: i32, index: i64) -> State {
    [key as u32, index as u32, (index >> 32) as u32, 0]
}

fn index_in(state: State) -> i64 {
    (u64::from(state[2]) << 32 | u64::from(state[1])) as i64
}

fn value_of(key: i32, end: End) -> f32 {
    f32::from_key(if end == End::Min { key.wrapping_neg() } else { key })
}
