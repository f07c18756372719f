use std::marker::PhantomData;

use bytemuck::Zeroable;
use wide::i32x4;

use super::fold::{Fold, Join, Rows};
use crate::cpu::lanes::{Float, LANES, Lane, Vector, each_lane};
use crate::ops::{DType, Number};
use crate::walk::Running;

/// Adds a block in the lanes' own type, and the blocks in 64 bits, so that error does not grow with length.
#[derive(Clone, Copy)]
pub struct Sum<T>(PhantomData<T>);

impl<T> Sum<T> {
    pub const NEW: Self = Self(PhantomData);
}

impl<T: Lane> Fold for Sum<T> {
    type Item = T;
    type Accumulator = T::Wide;
    type Lanes = Vector<T>;

    const ONLY_ADDS: bool = true;
    const TAKES_LINES: bool = T::COMES_IN_LINES;

    #[inline(always)]
    fn empty(&self) -> T::Wide {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn see(&self, acc: &mut T::Wide, x: T, _: i64) {
        *acc = acc.plus(x.widen());
    }

    #[inline(always)]
    fn merge(&self, a: T::Wide, b: T::Wide) -> T::Wide {
        a.plus(b)
    }

    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Vector<T> {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>) -> Vector<T> {
        lanes + x
    }

    #[inline(always)]
    fn spill(&self, lanes: Vector<T>, _: Rows) -> [T::Wide; LANES] {
        each_lane(|lane| T::unload(lanes)[lane].widen())
    }

    #[inline(always)]
    fn value(&self, acc: T::Wide) -> Number {
        acc.number()
    }

    fn show(&self, acc: T::Wide) -> Running {
        Running::Sum(acc.number())
    }
}

impl<T: Lane> Join for Sum<T> {
    #[inline(always)]
    fn join(&self, a: Vector<T>, b: Vector<T>) -> Vector<T> {
        a + b
    }
}

/// The exact sum of any i32 values without widening them: the lanes keep the wrapped sum and the sum of the upper
/// halves, and a block's lower halves are too small to wrap the difference.
#[derive(Clone, Copy)]
pub struct WideSum;

impl Fold for WideSum {
    type Item = i32;
    type Accumulator = i64;
    type Lanes = [i32x4; 2];

    fn empty(&self) -> i64 {
        0
    }

    #[inline(always)]
    fn see(&self, acc: &mut i64, x: i32, _: i64) {
        *acc += i64::from(x);
    }

    #[inline(always)]
    fn merge(&self, a: i64, b: i64) -> i64 {
        a + b
    }

    #[inline(always)]
    fn start(&self, _: i32x4) -> Self::Lanes {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn absorb(&self, lanes: Self::Lanes, x: i32x4) -> Self::Lanes {
        self.join(lanes, [x, x >> 16])
    }

    #[inline(always)]
    fn spill(&self, [wrapped, upper]: Self::Lanes, _: Rows) -> [i64; LANES] {
        let lower: i32x4 = wrapped - (upper << 16);
        each_lane(|lane| (i64::from(upper.to_array()[lane]) << 16) + i64::from(lower.to_array()[lane]))
    }

    #[inline(always)]
    fn value(&self, acc: i64) -> Number {
        Number::Int(acc)
    }

    fn show(&self, acc: i64) -> Running {
        Running::Sum(Number::Int(acc))
    }
}

impl Join for WideSum {
    #[inline(always)]
    fn join(&self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes {
        [a[0] + b[0], a[1] + b[1]]
    }
}

/// The product of integers, which wraps.
#[derive(Clone, Copy)]
pub struct Product<T>(PhantomData<T>);

impl<T> Product<T> {
    pub const NEW: Self = Self(PhantomData);
}

impl<T: Lane> Fold for Product<T> {
    type Item = T;
    type Accumulator = T;
    type Lanes = Vector<T>;

    const UNROLLED: bool = false;

    #[inline(always)]
    fn empty(&self) -> T {
        T::ONE
    }

    #[inline(always)]
    fn see(&self, acc: &mut T, x: T, _: i64) {
        *acc = acc.times(x);
    }

    #[inline(always)]
    fn merge(&self, a: T, b: T) -> T {
        a.times(b)
    }

    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Vector<T> {
        T::ONE.splat()
    }

    #[inline(always)]
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>) -> Vector<T> {
        lanes * x
    }

    #[inline(always)]
    fn spill(&self, lanes: Vector<T>, _: Rows) -> [T; LANES] {
        T::unload(lanes)
    }

    #[inline(always)]
    fn value(&self, acc: T) -> Number {
        acc.number()
    }

    fn show(&self, acc: T) -> Running {
        Running::Product(acc.number())
    }
}

impl<T: Lane> Join for Product<T> {
    #[inline(always)]
    fn join(&self, a: Vector<T>, b: Vector<T>) -> Vector<T> {
        a * b
    }
}

/// The sum with blocking switched off: every addition rounds to the element's own type, and nothing spills
/// before a chunk ends. An accumulator is four lanes, so that a run can carry on where the last one stopped.
#[derive(Clone, Copy)]
pub struct UnblockedSum<T> {
    dtype: DType,
    lanes: PhantomData<T>,
}

impl<T: Float> UnblockedSum<T> {
    pub fn new(dtype: DType) -> Self {
        Self { dtype, lanes: PhantomData }
    }

    #[inline(always)]
    fn rounded(&self, x: T) -> T {
        if self.dtype.size() == size_of::<T>() { x } else { T::narrow(self.dtype.round(x.widen())) }
    }

    fn total(&self, acc: [T; LANES]) -> Number {
        acc.into_iter().fold(T::zeroed(), |total, x| self.rounded(total.plus(x))).number()
    }
}

impl<T: Float> Fold for UnblockedSum<T> {
    type Item = T;
    type Accumulator = [T; LANES];
    type Lanes = Vector<T>;

    const UNROLLED: bool = false;

    fn empty(&self) -> Self::Accumulator {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn see(&self, acc: &mut Self::Accumulator, x: T, _: i64) {
        acc[0] = self.rounded(acc[0].plus(x));
    }

    fn merge(&self, a: Self::Accumulator, b: Self::Accumulator) -> Self::Accumulator {
        T::unload(self.absorb(T::load(a), T::load(b)))
    }

    fn start(&self, _: Vector<T>) -> Vector<T> {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>) -> Vector<T> {
        let sums = T::unload(lanes + x);
        T::load(if self.dtype.size() == size_of::<T>() { sums } else { sums.map(|sum| self.rounded(sum)) })
    }

    fn spill(&self, lanes: Vector<T>, _: Rows) -> [Self::Accumulator; LANES] {
        each_lane(|lane| [T::unload(lanes)[lane], T::zeroed(), T::zeroed(), T::zeroed()])
    }

    fn value(&self, acc: Self::Accumulator) -> Number {
        self.total(acc)
    }

    fn show(&self, acc: Self::Accumulator) -> Running {
        Running::Sum(self.total(acc))
    }
}
