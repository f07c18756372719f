//! A loop, and the test for merging two of them.

use crate::job::{Operand, PerOperand};

/// An axis inside a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub axis: usize,
    pub size: u64,
    /// Whether the loop walks the axis from its end.
    pub flipped: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub size: u64,
    pub strides: PerOperand,
    pub reduced: bool,
    /// The axes that were merged into this loop, slowest first.
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Merged,
    /// One loop is kept and the other reduced.
    KindsDiffer,
    /// The first operand whose outer stride is not the inner size × stride.
    StrideDiffers(Operand),
}

impl Loop {
    /// The input's stride, which is the one that memory feels.
    pub fn stride(&self) -> i64 {
        self.strides[Operand::Input]
    }

    /// As `PerOperand::paired`. A loop that never steps may have any strides, and those need not fit.
    pub fn paired_stride(&self) -> i64 {
        if self.size > 1 { self.strides.paired() } else { self.stride() }
    }

    /// The strides that a loop just outside this one needs in order to continue it.
    pub fn span(&self) -> PerOperand {
        self.strides * self.size as i64
    }

    /// Whether this loop and the one inside it can be one, as far as these operands go.
    pub fn merges_with(&self, inner: &Self, operands: &[Operand]) -> Verdict {
        if self.reduced != inner.reduced {
            return Verdict::KindsDiffer;
        }
        let misfit = operands.iter().find(|&&operand| self.strides[operand] != inner.span()[operand]);
        misfit.map_or(Verdict::Merged, |&operand| Verdict::StrideDiffers(operand))
    }

    /// Whether it goes on in this operand where `inner` ends, whatever their kinds.
    pub fn follows(&self, inner: &Self, operand: Operand) -> bool {
        self.strides[operand] == inner.span()[operand]
    }

    /// Whether it goes on in memory where `inner` ends, and is of the same kind.
    pub fn continues(&self, inner: &Self) -> bool {
        self.merges_with(inner, &[Operand::Input]) == Verdict::Merged
    }
}
