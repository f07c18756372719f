//! The folds that pass over NaN.

use std::marker::PhantomData;

use bytemuck::Zeroable;

use super::extreme::Extreme;
use super::fold::{Fold, Join, Rows};
use crate::cpu::lanes::{Float, LANES, Vector, each_lane};
use crate::ops::{Finish, Number};
use crate::walk::Running;

/// A sum and the number of its terms. A block is short enough to count in the lanes' own type.
#[derive(Clone, Copy)]
pub struct NanSum<T> {
    gives_mean: bool,
    lanes: PhantomData<T>,
}

impl<T> NanSum<T> {
    pub fn new(finish: Finish) -> Self {
        Self { gives_mean: finish == Finish::Mean, lanes: PhantomData }
    }
}

impl<T: Float> Fold for NanSum<T> {
    type Item = T;
    type Accumulator = [f64; 2];
    type Lanes = [Vector<T>; 2];

    const UNROLLED: bool = false;

    #[inline(always)]
    fn empty(&self) -> [f64; 2] {
        [0.0; 2]
    }

    #[inline(always)]
    fn see(&self, acc: &mut [f64; 2], x: T, _: i64) {
        if !x.is_nan() {
            *acc = self.merge(*acc, [x.widen(), 1.0]);
        }
    }

    #[inline(always)]
    fn merge(&self, a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
        [a[0] + b[0], a[1] + b[1]]
    }

    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Self::Lanes {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn absorb(&self, lanes: Self::Lanes, x: Vector<T>) -> Self::Lanes {
        let zero = Zeroable::zeroed();
        self.join(lanes, [T::where_nan(x, zero, x), T::where_nan(x, zero, T::ONE.splat())])
    }

    #[inline(always)]
    fn spill(&self, [sums, terms]: Self::Lanes, _: Rows) -> [[f64; 2]; LANES] {
        each_lane(|lane| [T::unload(sums)[lane].widen(), T::unload(terms)[lane].widen()])
    }

    #[inline(always)]
    fn value(&self, [sum, terms]: [f64; 2]) -> Number {
        Number::Float(if self.gives_mean { sum / terms } else { sum })
    }

    fn show(&self, [sum, _]: [f64; 2]) -> Running {
        Running::Sum(Number::Float(sum))
    }
}

impl<T: Float> Join for NanSum<T> {
    #[inline(always)]
    fn join(&self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes {
        [a[0] + b[0], a[1] + b[1]]
    }
}

/// The largest key that is a number. It holds NaN until it meets one.
#[derive(Clone, Copy)]
pub struct NanExtreme<T>(pub Extreme<T>);

impl<T: Float> Fold for NanExtreme<T> {
    type Item = T;
    type Accumulator = T;
    type Lanes = Vector<T>;

    const UNROLLED: bool = false;

    #[inline(always)]
    fn empty(&self) -> T {
        T::narrow(f64::NAN)
    }

    #[inline(always)]
    fn see(&self, acc: &mut T, x: T, _: i64) {
        *acc = self.merge(*acc, x.xor(self.0.flip));
    }

    #[inline(always)]
    fn merge(&self, a: T, b: T) -> T {
        if b > a || a.is_nan() { b } else { a }
    }

    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Vector<T> {
        self.empty().splat()
    }

    #[inline(always)]
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>) -> Vector<T> {
        self.join(lanes, self.0.keys(x))
    }

    #[inline(always)]
    fn spill(&self, lanes: Vector<T>, _: Rows) -> [T; LANES] {
        T::unload(lanes)
    }

    #[inline(always)]
    fn value(&self, acc: T) -> Number {
        self.0.value(acc)
    }

    fn show(&self, acc: T) -> Running {
        if acc.is_nan() { Running::Empty } else { self.0.show(acc) }
    }
}

impl<T: Float> Join for NanExtreme<T> {
    #[inline(always)]
    fn join(&self, a: Vector<T>, b: Vector<T>) -> Vector<T> {
        T::where_nan(a, b, T::where_greater(b, a, b, a))
    }
}
