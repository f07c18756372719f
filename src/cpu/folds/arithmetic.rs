use std::marker::PhantomData;

use bytemuck::Zeroable;

use super::{Fold, Join, Rows, each_lane};
use crate::cpu::lanes::{Float, LANES, Lane, Vector};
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
    type Cell = T::Wide;
    type Lanes = Vector<T>;

    #[inline(always)]
    fn empty(&self) -> T::Wide {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn see(&self, cell: &mut T::Wide, x: T, _: i32) {
        *cell = cell.plus(x.widen());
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
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>, _: i32) -> Vector<T> {
        lanes + x
    }

    #[inline(always)]
    fn spill(&self, lanes: Vector<T>, _: Rows) -> [T::Wide; LANES] {
        each_lane(|lane| T::unload(lanes)[lane].widen())
    }

    #[inline(always)]
    fn value(&self, cell: T::Wide) -> Number {
        cell.number()
    }

    fn show(&self, cell: T::Wide) -> Running {
        Running::Sum(cell.number())
    }
}

impl<T: Lane> Join for Sum<T> {
    #[inline(always)]
    fn join(&self, a: Vector<T>, b: Vector<T>) -> Vector<T> {
        a + b
    }
}

#[derive(Clone, Copy)]
pub struct Product<T>(PhantomData<T>);

impl<T> Product<T> {
    pub const NEW: Self = Self(PhantomData);
}

impl<T: Lane> Fold for Product<T> {
    type Item = T;
    type Cell = T;
    type Lanes = Vector<T>;

    #[inline(always)]
    fn empty(&self) -> T {
        T::ONE
    }

    #[inline(always)]
    fn see(&self, cell: &mut T, x: T, _: i32) {
        *cell = cell.times(x);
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
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>, _: i32) -> Vector<T> {
        lanes * x
    }

    #[inline(always)]
    fn spill(&self, lanes: Vector<T>, _: Rows) -> [T; LANES] {
        T::unload(lanes)
    }

    #[inline(always)]
    fn value(&self, cell: T) -> Number {
        cell.number()
    }

    fn show(&self, cell: T) -> Running {
        Running::Product(cell.number())
    }
}

impl<T: Lane> Join for Product<T> {
    #[inline(always)]
    fn join(&self, a: Vector<T>, b: Vector<T>) -> Vector<T> {
        a * b
    }
}

/// The sum with blocking switched off: every addition rounds to the element's own type, and nothing spills
/// before a piece ends. A cell is four lanes, so that a run can carry on where the last one stopped.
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

    fn total(&self, cell: [T; LANES]) -> Number {
        cell.into_iter().fold(T::zeroed(), |total, x| self.rounded(total.plus(x))).number()
    }
}

impl<T: Float> Fold for UnblockedSum<T> {
    type Item = T;
    type Cell = [T; LANES];
    type Lanes = Vector<T>;

    const BLOCKED: bool = false;

    fn empty(&self) -> Self::Cell {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn see(&self, cell: &mut Self::Cell, x: T, _: i32) {
        cell[0] = self.rounded(cell[0].plus(x));
    }

    fn merge(&self, a: Self::Cell, b: Self::Cell) -> Self::Cell {
        T::unload(self.absorb(T::load(a), T::load(b), 0))
    }

    fn start(&self, _: Vector<T>) -> Vector<T> {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>, _: i32) -> Vector<T> {
        let sums = T::unload(lanes + x);
        T::load(if self.dtype.size() == size_of::<T>() { sums } else { sums.map(|sum| self.rounded(sum)) })
    }

    fn spill(&self, lanes: Vector<T>, _: Rows) -> [Self::Cell; LANES] {
        each_lane(|lane| [T::unload(lanes)[lane], T::zeroed(), T::zeroed(), T::zeroed()])
    }

    fn value(&self, cell: Self::Cell) -> Number {
        self.total(cell)
    }

    fn show(&self, cell: Self::Cell) -> Running {
        Running::Sum(self.total(cell))
    }
}
