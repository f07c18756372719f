//! Planners. Each turns a view and its reduced axes into a plain value that records every decision with its
//! reason. The kernels execute that value, and the playground draws it.

mod dispatch;
mod grid;
mod libnd4j;
mod mixed;
mod numpy;
mod pieces;
mod pytorch;
mod repartition;
mod stridelab;
mod tiling;
mod tuning;

pub use dispatch::{Dispatch, GpuLimits, GpuPlan, GpuShape, Pass};
pub use grid::{Grid, Region};
pub use libnd4j::{Kernel, KernelShape, Libnd4jPlan, Movement, squash};
pub use repartition::{Decision, Loop, Member, Repartition, Stage, Verdict};
pub use stridelab::{StridelabPlan, arrange};
pub use tiling::{Direction, Tiling};
pub use tuning::{Switch, Tuning};

use crate::error::Result;
use crate::layout::{Axes, View};
use crate::named_enum;

named_enum! {
    Planner, "planner" {
        Libnd4j = "libnd4j",
        NumPy = "numpy",
        PyTorch = "pytorch",
        Stridelab = "stridelab",
    }
}

impl Planner {
    /// How this planner orders and merges the loops. `indexed` says whether the op returns an index.
    pub fn repartition(self, view: &View, axes: Axes, indexed: bool, tuning: &Tuning) -> Result<Repartition> {
        match self {
            Self::Libnd4j => Ok(Libnd4jPlan::new(view, axes, tuning).repartition),
            Self::NumPy => Ok(numpy::repartition(view, axes)),
            Self::PyTorch => pytorch::repartition(view, axes),
            Self::Stridelab => Ok(arrange(view, axes, indexed, tuning)),
        }
    }
}

/// Something that a planner chose, and the rule that chose it.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice<T> {
    pub value: T,
    pub rule: String,
}

impl<T> Choice<T> {
    fn new(value: T, rule: impl Into<String>) -> Self {
        Self { value, rule: rule.into() }
    }
}
