//! The fold seeks the largest key, where a key is the element under an exclusive or: that turns a minimum into a
//! maximum and an unsigned order into a signed one. NaN beats every number.

use super::fold::{Fold, Join, Rows};
use crate::cpu::lanes::{LANES, Lane, Vector, each_lane};
use crate::ops::{End, Number};
use crate::walk::Running;

#[derive(Clone, Copy)]
pub struct Extreme<T> {
    pub flip: T,
}

impl<T: Lane> Extreme<T> {
    /// `bias` is what an exclusive or needs to put the elements in the order of `T`.
    pub fn new(end: End, bias: T) -> Self {
        Self { flip: if end == End::Min { bias.xor(T::REVERSER) } else { bias } }
    }

    #[inline(always)]
    pub fn keys(&self, x: Vector<T>) -> Vector<T> {
        x ^ self.flip.splat()
    }
}

impl<T: Lane> Fold for Extreme<T> {
    type Item = T;
    type Accumulator = T;
    type Lanes = Vector<T>;

    const TAKES_LINES: bool = T::COMES_IN_LINES;

    #[inline(always)]
    fn empty(&self) -> T {
        T::LOWEST
    }

    #[inline(always)]
    fn see(&self, acc: &mut T, x: T, _: i64) {
        *acc = self.merge(*acc, x.xor(self.flip));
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
    fn start_with(&self, row: Vector<T>) -> Vector<T> {
        T::larger(self.keys(row), self.keys(row))
    }

    #[inline(always)]
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>) -> Vector<T> {
        T::larger(lanes, self.keys(x))
    }

    #[inline(always)]
    fn spill(&self, lanes: Vector<T>, _: Rows) -> [T; LANES] {
        T::unload(lanes)
    }

    #[inline(always)]
    fn value(&self, acc: T) -> Number {
        acc.xor(self.flip).number()
    }

    fn show(&self, acc: T) -> Running {
        Running::Extreme(self.value(acc))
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
