//! The folds. Each is written once, for single elements and for vectors, and every traversal uses it.

mod arithmetic;
mod extreme;
mod log_sum_exp;
mod moments;

pub use arithmetic::{Product, Sum, UnblockedSum, WideSum};
pub use extreme::{ArgExtreme, Extreme, Winner};
pub use log_sum_exp::LogSumExp;
pub use moments::Moments;
#[cfg(feature = "gpu")]
pub use {log_sum_exp::Scaled, moments::Spread};

use super::lanes::{LANES, Lane, Vector};
use crate::ops::Number;
use crate::walk::Running;

/// The rows that some lanes have absorbed: how many, and the index of row `n` as `first + n × step`.
#[derive(Clone, Copy)]
pub struct Rows {
    pub count: usize,
    pub first: i32,
    pub step: i32,
}

impl Rows {
    #[inline(always)]
    pub fn index(self, row: i32) -> i32 {
        self.first.wrapping_add(row.wrapping_mul(self.step))
    }
}

pub trait Fold: Copy + Send + Sync + 'static {
    type Item: Lane;
    /// The running state of one output, good for any number of elements in any order.
    type Cell: Copy + Send;
    /// Four running states in vector registers, good for one block of rows in the order of their indices.
    type Lanes: Copy + Send;

    /// Whether lanes lose accuracy or overflow unless they spill after each block of rows.
    const BLOCKED: bool = true;
    /// Whether the fold is common enough, and light enough, that unrolled loops are worth their download.
    const UNROLLED: bool = true;
    /// Whether a few elements' sum may stand in for them.
    const ONLY_ADDS: bool = false;

    fn empty(&self) -> Self::Cell;
    fn see(&self, cell: &mut Self::Cell, x: Self::Item, index: i32);
    fn merge(&self, a: Self::Cell, b: Self::Cell) -> Self::Cell;

    /// Lanes that hold nothing yet. `sample` is a vector of the elements to come.
    fn start(&self, sample: Vector<Self::Item>) -> Self::Lanes;
    fn absorb(&self, lanes: Self::Lanes, x: Vector<Self::Item>) -> Self::Lanes;
    fn spill(&self, lanes: Self::Lanes, rows: Rows) -> [Self::Cell; LANES];

    /// The same as starting, and absorbing this row.
    #[inline(always)]
    fn start_with(&self, row: Vector<Self::Item>) -> Self::Lanes {
        self.absorb(self.start(row), row)
    }

    /// The same as absorbing the rows in turn.
    #[inline(always)]
    fn absorb_rows<const ROWS: usize>(&self, mut lanes: Self::Lanes, rows: [Vector<Self::Item>; ROWS]) -> Self::Lanes {
        for x in rows {
            lanes = self.absorb(lanes, x);
        }
        lanes
    }

    /// This fold again, if it is in its commonest setting, but with that setting known to the compiler.
    #[inline(always)]
    fn as_constant(&self) -> Option<Self> {
        None
    }

    /// `merge`, four at a time and with no branch to mispredict.
    #[inline(always)]
    fn merge_four(&self, cells: [Self::Cell; LANES], spilled: [Self::Cell; LANES]) -> [Self::Cell; LANES] {
        each_lane(|lane| self.merge(cells[lane], spilled[lane]))
    }

    /// The same state, had every index been `by` higher.
    #[inline(always)]
    fn moved(&self, cell: Self::Cell, _by: i32) -> Self::Cell {
        cell
    }

    #[inline(always)]
    fn moved_four(&self, cells: [Self::Cell; LANES], by: i32) -> [Self::Cell; LANES] {
        each_lane(|lane| self.moved(cells[lane], by))
    }

    /// What the op's finish starts from.
    fn value(&self, cell: Self::Cell) -> Number;
    fn show(&self, cell: Self::Cell) -> Running;

    #[inline(always)]
    fn four_values(&self, cells: [Self::Cell; LANES]) -> [Number; LANES] {
        each_lane(|lane| self.value(cells[lane]))
    }
}

/// A fold that needs no indices, so that its lanes can be combined in any order.
pub trait Join: Fold {
    /// Both sides were started from the same sample.
    fn join(&self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes;

    /// Folds four lanes, each of `count` elements and started from one repeated sample, into one cell.
    #[inline(always)]
    fn collapse(&self, lanes: Self::Lanes, count: usize) -> Self::Cell {
        let [a, b, c, d] = self.spill(lanes, Rows { count, first: 0, step: 0 });
        self.merge(self.merge(a, c), self.merge(b, d))
    }
}

/// `array::map` for four lanes, which the optimiser always sees through.
#[inline(always)]
pub fn each_lane<T>(make: impl Fn(usize) -> T) -> [T; LANES] {
    [make(0), make(1), make(2), make(3)]
}
