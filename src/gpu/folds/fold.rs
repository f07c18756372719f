use crate::ops::Number;
use crate::walk::Running;

/// A fold's running state, as in `common.wgsl`. Floats are held as their bits.
pub type State = [u32; 4];

pub trait ShaderFold {
    /// The WGSL that defines `empty`, `lift`, `join` and `value`.
    fn source(&self) -> String;
    /// The words of a state that are stored.
    fn words(&self) -> usize;

    fn empty(&self) -> State;
    /// The state of one mapped element.
    fn lift(&self, bits: u32, index: i64) -> State;
    fn join(&self, a: State, b: State) -> State;

    fn show(&self, state: State) -> Running;
    /// What the op's finish starts from.
    fn value(&self, state: State) -> Number;
}

pub fn float(bits: u32) -> f32 {
    f32::from_bits(bits)
}

pub fn double(bits: u32) -> f64 {
    float(bits).into()
}
