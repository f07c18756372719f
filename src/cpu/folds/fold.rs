use crate::cpu::lanes::{LANES, Lane, Vector, each_lane};
use crate::ops::Number;
use crate::walk::Running;

/// The rows that some lanes have absorbed: how many, and the index of row `n` as `first + n × step`.
#[derive(Clone, Copy)]
pub struct Rows {
    pub count: usize,
    pub first: i64,
    pub step: i64,
}

impl Rows {
    #[inline(always)]
    pub fn index(self, row: usize) -> i64 {
        self.first + row as i64 * self.step
    }
}

pub trait Fold: Copy + Send + Sync + 'static {
    type Item: Lane;
    /// The running state of one output, good for any number of elements in any order.
    type Accumulator: Copy + Send;
    /// Four running states in vector registers, good for one block of rows in the order of their indices.
    type Lanes: Copy + Send;

    /// Whether the fold is common enough, and light enough, that unrolled loops are worth their download.
    const UNROLLED: bool = true;
    /// Whether it is a plain sum, whose results are worth finishing four at a time.
    const ONLY_ADDS: bool = false;
    /// Whether a plan may have it take lines. The other folds go without that code.
    const TAKES_LINES: bool = false;

    fn empty(&self) -> Self::Accumulator;
    fn see(&self, acc: &mut Self::Accumulator, x: Self::Item, index: i64);
    fn merge(&self, a: Self::Accumulator, b: Self::Accumulator) -> Self::Accumulator;

    /// Lanes that hold nothing yet. `sample` is a vector of the elements to come.
    fn start(&self, sample: Vector<Self::Item>) -> Self::Lanes;
    fn absorb(&self, lanes: Self::Lanes, x: Vector<Self::Item>) -> Self::Lanes;
    fn spill(&self, lanes: Self::Lanes, rows: Rows) -> [Self::Accumulator; LANES];

    /// How much of the registers four running states take, which decides how many go side by side.
    #[inline(always)]
    fn lane_bytes(&self) -> usize {
        size_of::<Self::Lanes>()
    }

    /// The same as starting, and absorbing this row.
    #[inline(always)]
    fn start_with(&self, row: Vector<Self::Item>) -> Self::Lanes {
        self.absorb(self.start(row), row)
    }

    /// The same as absorbing the rows in turn.
    #[inline(always)]
    fn absorb_rows<const ROWS: usize>(&self, mut lanes: Self::Lanes, rows: [Vector<Self::Item>; ROWS]) -> Self::Lanes {
        for &x in &rows {
            lanes = self.absorb(lanes, x);
        }
        lanes
    }

    /// This fold again, if it is in its commonest setting, but with that setting known to the compiler.
    #[inline(always)]
    fn as_constant(&self) -> Option<Self> {
        None
    }

    /// The lanes after some rows that were folded in lines into `x`. An extreme was found `ages` rows before the last.
    #[inline(always)]
    fn resume(&self, x: Vector<Self::Item>, _ages: [i32; LANES]) -> Self::Lanes {
        self.start_with(x)
    }

    /// `merge`, four at a time and with no branch to mispredict.
    #[inline(always)]
    fn merge_four(
        &self,
        accs: [Self::Accumulator; LANES],
        spilled: [Self::Accumulator; LANES],
    ) -> [Self::Accumulator; LANES] {
        each_lane(|lane| self.merge(accs[lane], spilled[lane]))
    }

    /// The same state, had every index been `by` higher.
    #[inline(always)]
    fn moved(&self, acc: Self::Accumulator, _by: i64) -> Self::Accumulator {
        acc
    }

    #[inline(always)]
    fn moved_four(&self, accs: [Self::Accumulator; LANES], by: i64) -> [Self::Accumulator; LANES] {
        each_lane(|lane| self.moved(accs[lane], by))
    }

    /// What the op's finish starts from.
    fn value(&self, acc: Self::Accumulator) -> Number;
    fn show(&self, acc: Self::Accumulator) -> Running;

    #[inline(always)]
    fn four_values(&self, accs: [Self::Accumulator; LANES]) -> [Number; LANES] {
        each_lane(|lane| self.value(accs[lane]))
    }
}

/// A fold that needs no indices, so that its lanes can be combined in any order.
pub trait Join: Fold {
    /// Both sides were started from the same sample.
    fn join(&self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes;

    /// Folds four lanes, each of `count` elements and started from one repeated sample, into one accumulator.
    #[inline(always)]
    fn collapse(&self, lanes: Self::Lanes, count: usize) -> Self::Accumulator {
        let [a, b, c, d] = self.spill(lanes, Rows { count, first: 0, step: 0 });
        self.merge(self.merge(a, c), self.merge(b, d))
    }
}
