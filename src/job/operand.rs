//! What moves as a job's loops turn.

use std::ops::{Add, Index, IndexMut, Mul};

/// Something that has a stride along every axis. Planners treat all of them alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Input,
    /// The other input of a combination. In any other job its strides are 0.
    Second,
    /// Its stride is 0 along a reduced axis.
    Output,
    /// The position among an output's elements. Its stride is 0 along a kept axis, and wherever the op gives no index.
    Index,
}

impl Operand {
    pub const ALL: [Self; 4] = [Self::Input, Self::Second, Self::Output, Self::Index];
    pub const INPUTS: [Self; 2] = [Self::Input, Self::Second];
}

/// A stride or an offset for each operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerOperand([i64; Operand::ALL.len()]);

impl PerOperand {
    pub fn from_fn(each: impl FnMut(Operand) -> i64) -> Self {
        Self(Operand::ALL.map(each))
    }

    /// Both inputs in the halves of one number, so that one addition moves both. With one input it is that input's.
    pub fn paired(self) -> i64 {
        self[Operand::Input] + (self[Operand::Second] << 32)
    }
}

/// The offsets that `PerOperand::paired` has put together.
pub fn unpaired(paired: i64) -> [i64; 2] {
    [paired & 0xffff_ffff, paired >> 32]
}

impl Index<Operand> for PerOperand {
    type Output = i64;

    fn index(&self, operand: Operand) -> &i64 {
        &self.0[operand as usize]
    }
}

impl IndexMut<Operand> for PerOperand {
    fn index_mut(&mut self, operand: Operand) -> &mut i64 {
        &mut self.0[operand as usize]
    }
}

impl Add for PerOperand {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::from_fn(|operand| self[operand] + other[operand])
    }
}

impl Mul<i64> for PerOperand {
    type Output = Self;

    fn mul(self, times: i64) -> Self {
        Self(self.0.map(|each| each * times))
    }
}
