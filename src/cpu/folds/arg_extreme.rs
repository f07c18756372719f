//! The index of the extreme key.

use std::marker::PhantomData;

use bytemuck::cast;

use super::extreme::Extreme;
use super::fold::{Fold, Rows};
use super::winner::Winner;
use crate::cpu::lanes::{Indices, LANES, Lane, Vector, each_lane};
use crate::ops::Number;
use crate::walk::Running;

#[derive(Clone, Copy)]
pub struct ArgExtreme<T, W> {
    pub extreme: Extreme<T>,
    /// The key of an element that does not count. If it wins, the answer is −1.
    nothing: Option<T>,
    winner: PhantomData<W>,
}

impl<T, W> ArgExtreme<T, W> {
    pub fn new(extreme: Extreme<T>, nothing: Option<T>) -> Self {
        Self { extreme, nothing, winner: PhantomData }
    }
}

impl<T: Lane, W: Winner<T>> Fold for ArgExtreme<T, W> {
    type Item = T;
    type Accumulator = W;
    /// The best keys, and how many rows ago each was found. Ages take fewer instructions to keep than indices.
    type Lanes = (Vector<T>, T::Indices);

    const TAKES_LINES: bool = T::COMES_IN_LINES;

    #[inline(always)]
    fn empty(&self) -> W {
        W::new(T::LOWEST, W::NO_INDEX)
    }

    #[inline(always)]
    fn see(&self, acc: &mut W, x: T, index: i64) {
        *acc = self.merge(*acc, W::new(x.xor(self.extreme.flip), index));
    }

    #[inline(always)]
    fn merge(&self, a: W, b: W) -> W {
        a.better(b)
    }

    /// If the first row holds the lowest key, it changes nothing, and its age comes out as zero all the same.
    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Self::Lanes {
        (T::LOWEST.splat(), Indices::all(-1))
    }

    #[inline(always)]
    fn start_with(&self, row: Vector<T>) -> Self::Lanes {
        (self.extreme.start_with(row), Indices::all(0))
    }

    #[inline(always)]
    fn absorb(&self, lanes: Self::Lanes, x: Vector<T>) -> Self::Lanes {
        self.absorb_rows(lanes, [x])
    }

    /// A lane's age is the number of these rows before which its best was already what it ends as.
    #[inline(always)]
    fn absorb_rows<const ROWS: usize>(&self, (mut best, ages): Self::Lanes, rows: [Vector<T>; ROWS]) -> Self::Lanes {
        let mut before = rows;
        for (before, &x) in before.iter_mut().zip(&rows) {
            (*before, best) = (best, self.extreme.absorb(best, x));
        }
        // A mask is −1, so subtracting it adds one.
        let unbeaten = |row: usize| cast::<_, T::Indices>(T::same_lanes(before[row], best));
        (best, (0..ROWS).fold(ages & unbeaten(0), |ages, row| ages - unbeaten(row)))
    }

    #[inline(always)]
    fn as_constant(&self) -> Option<Self> {
        let seeks_maximum = size_of::<T>() == 4 && self.extreme.flip.to_index() == 0;
        seeks_maximum.then_some(Self { extreme: Extreme { flip: T::zeroed() }, ..*self })
    }

    #[inline(always)]
    fn resume(&self, x: Vector<T>, ages: [i32; LANES]) -> Self::Lanes {
        (self.extreme.start_with(x), T::indices(ages))
    }

    #[inline(always)]
    fn spill(&self, (best, ages): Self::Lanes, rows: Rows) -> [W; LANES] {
        W::from_ages(best, ages, rows)
    }

    #[inline(always)]
    fn merge_four(&self, accs: [W; LANES], spilled: [W; LANES]) -> [W; LANES] {
        W::better_four(accs, spilled)
    }

    #[inline(always)]
    fn moved(&self, acc: W, by: i64) -> W {
        W::new(acc.key(), acc.index() + by)
    }

    #[inline(always)]
    fn moved_four(&self, accs: [W; LANES], by: i64) -> [W; LANES] {
        W::moved_four(accs, by)
    }

    #[inline(always)]
    fn value(&self, acc: W) -> Number {
        Number::Int(acc.answer(self.nothing))
    }

    #[inline(always)]
    fn four_values(&self, accs: [W; LANES]) -> [Number; LANES] {
        let answers = W::four_answers(accs, self.nothing);
        each_lane(|lane| Number::Int(answers[lane]))
    }

    fn show(&self, acc: W) -> Running {
        if acc.index() == W::NO_INDEX || acc.answer(self.nothing) < 0 {
            return Running::Empty;
        }
        Running::Winner { value: self.extreme.value(acc.key()), index: acc.index() }
    }
}
