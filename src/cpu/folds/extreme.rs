//! Both folds seek the largest key, where a key is the element under an exclusive or: that turns a minimum into a
//! maximum and an unsigned order into a signed one. NaN beats every number.

use bytemuck::Zeroable;

use super::{Fold, Join, Rows, each_lane};
use crate::cpu::lanes::{LANES, Lane, Vector};
use crate::ops::Number;
use crate::walk::Running;

#[derive(Clone, Copy)]
pub struct Extreme<T> {
    pub flip: T,
}

impl<T: Lane> Extreme<T> {
    #[inline(always)]
    pub fn keys(&self, x: Vector<T>) -> Vector<T> {
        x ^ self.flip.splat()
    }
}

impl<T: Lane> Fold for Extreme<T> {
    type Item = T;
    type Cell = T;
    type Lanes = Vector<T>;

    #[inline(always)]
    fn empty(&self) -> T {
        T::LOWEST
    }

    #[inline(always)]
    fn see(&self, cell: &mut T, x: T, _: i32) {
        *cell = self.merge(*cell, x.xor(self.flip));
    }

    #[inline(always)]
    fn merge(&self, a: T, b: T) -> T {
        if b > a || b.is_nan() { b } else { a }
    }

    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Vector<T> {
        T::LOWEST.splat()
    }

    #[inline(always)]
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>, _: i32) -> Vector<T> {
        T::larger(lanes, self.keys(x))
    }

    #[inline(always)]
    fn spill(&self, lanes: Vector<T>, _: Rows) -> [T; LANES] {
        T::unload(lanes)
    }

    #[inline(always)]
    fn value(&self, cell: T) -> Number {
        cell.xor(self.flip).number()
    }

    fn show(&self, cell: T) -> Running {
        Running::Extreme(self.value(cell))
    }
}

impl<T: Lane> Join for Extreme<T> {
    #[inline(always)]
    fn join(&self, a: Vector<T>, b: Vector<T>) -> Vector<T> {
        T::larger(a, b)
    }

    #[inline(always)]
    fn collapse(&self, lanes: Vector<T>, _: usize) -> T {
        let turned = |vector: Vector<T>, by: usize| T::load(each_lane(|lane| T::unload(vector)[lane ^ by]));
        let halves = T::larger(lanes, turned(lanes, 2));
        T::unload(T::larger(halves, turned(halves, 1)))[0]
    }
}

#[derive(Clone, Copy)]
pub struct Winner<T> {
    pub key: T,
    pub index: i32,
}

impl<T: Lane> Winner<T> {
    /// A larger key wins, and between equal keys the lower index, so the order of visits does not matter.
    #[inline(always)]
    pub fn beats(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.key.is_nan(), other.key.is_nan());
        let tied = (self.key == other.key) | (ours & theirs);
        (self.key > other.key) | (ours & !theirs) | (tied & (self.index < other.index))
    }
}

#[derive(Clone, Copy)]
pub struct ArgExtreme<T> {
    pub extreme: Extreme<T>,
    /// The key of an element that does not count. If it wins, the answer is −1.
    pub nothing: Option<T>,
}

impl<T: Lane> Fold for ArgExtreme<T> {
    type Item = T;
    type Cell = Winner<T>;
    /// The best keys, and the rows that they came from.
    type Lanes = (Vector<T>, T::Tags);

    const BLOCKED: bool = false;

    #[inline(always)]
    fn empty(&self) -> Winner<T> {
        Winner { key: T::LOWEST, index: i32::MAX }
    }

    #[inline(always)]
    fn see(&self, cell: &mut Winner<T>, x: T, index: i32) {
        let key = x.xor(self.extreme.flip);
        // Nearly every element loses at this first, well-predicted test.
        if key < cell.key {
            return;
        }
        *cell = self.merge(*cell, Winner { key, index });
    }

    #[inline(always)]
    fn merge(&self, a: Winner<T>, b: Winner<T>) -> Winner<T> {
        std::hint::select_unpredictable(b.beats(&a), b, a)
    }

    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Self::Lanes {
        (T::LOWEST.splat(), Zeroable::zeroed())
    }

    #[inline(always)]
    fn absorb(&self, (best, rows): Self::Lanes, x: Vector<T>, row: i32) -> Self::Lanes {
        let larger = self.extreme.absorb(best, x, row);
        (larger, T::tag(rows, T::changed_lanes(best, larger), [row; LANES]))
    }

    #[inline(always)]
    fn spill(&self, (best, winning_rows): Self::Lanes, rows: Rows) -> [Winner<T>; LANES] {
        let (keys, winning_rows) = (T::unload(best), T::read_tags(winning_rows));
        each_lane(|lane| Winner { key: keys[lane], index: rows.index(winning_rows[lane]) })
    }

    #[inline(always)]
    fn value(&self, cell: Winner<T>) -> Number {
        let found = !self.nothing.is_some_and(|nothing| cell.key <= nothing);
        // Indices are negative when they count downwards.
        Number::Int(if found { cell.index.wrapping_abs().into() } else { -1 })
    }

    fn show(&self, cell: Winner<T>) -> Running {
        if cell.index == i32::MAX || self.value(cell) == Number::Int(-1) {
            return Running::Empty;
        }
        Running::Winner { value: self.extreme.value(cell.key), index: cell.index.into() }
    }
}
