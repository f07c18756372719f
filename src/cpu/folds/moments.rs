use std::marker::PhantomData;

use wide::f64x4;

use super::fold::{Fold, Join, Rows};
use crate::cpu::lanes::{Float, LANES, Vector, each_lane};
use crate::ops::Number;
use crate::walk::Running;

/// The mean, and the sum of squared distances from it, without the cancellation of Σx² − (Σx)²/n.
#[derive(Clone, Copy)]
pub struct Moments<T>(PhantomData<T>);

impl<T> Moments<T> {
    pub const NEW: Self = Self(PhantomData);
}

#[derive(Clone, Copy)]
pub struct Spread {
    pub count: f64,
    /// The mean is `pivot + mean`. The pivot is one of the elements, which keeps a large mean's low bits.
    pub pivot: f64,
    pub mean: f64,
    pub squares: f64,
}

impl Spread {
    #[inline(always)]
    fn from_sums(count: f64, pivot: f64, sum: f64, sum_of_squares: f64) -> Self {
        let mean = sum * count.recip();
        let squares = sum_of_squares - sum * mean;
        Self { count, pivot, mean, squares: if squares < 0.0 { 0.0 } else { squares } }
    }
}

/// Sums of the distances from a pivot and of their squares, which take no division for each element.
#[derive(Clone, Copy)]
pub struct Sums {
    pivot: f64x4,
    distances: f64x4,
    squares: f64x4,
}

impl<T: Float> Fold for Moments<T> {
    type Item = T;
    type Accumulator = Spread;
    type Lanes = Sums;

    #[inline(always)]
    fn empty(&self) -> Spread {
        Spread { count: 0.0, pivot: 0.0, mean: 0.0, squares: 0.0 }
    }

    #[inline(always)]
    fn see(&self, acc: &mut Spread, x: T, _: i64) {
        let x = x.widen();
        // `x × 0` is NaN for an infinity, as the variance must be.
        *acc = self.merge(*acc, Spread { count: 1.0, pivot: x, mean: 0.0, squares: x * 0.0 });
    }

    /// The pairwise update of Chan, Golub and LeVeque.
    #[inline(always)]
    fn merge(&self, a: Spread, b: Spread) -> Spread {
        if a.count == 0.0 || b.count == 0.0 {
            return if a.count == 0.0 { b } else { a };
        }
        let count = a.count + b.count;
        let gap = (b.pivot - a.pivot) + (b.mean - a.mean);
        let shift = gap * (b.count / count);
        Spread { count, pivot: a.pivot, mean: a.mean + shift, squares: a.squares + b.squares + gap * shift * a.count }
    }

    #[inline(always)]
    fn start(&self, sample: Vector<T>) -> Sums {
        Sums { pivot: T::widened(sample), distances: f64x4::splat(0.0), squares: f64x4::splat(0.0) }
    }

    #[inline(always)]
    fn absorb(&self, lanes: Sums, x: Vector<T>) -> Sums {
        let distance = T::widened(x) - lanes.pivot;
        Sums { distances: lanes.distances + distance, squares: lanes.squares + distance * distance, ..lanes }
    }

    #[inline(always)]
    fn spill(&self, lanes: Sums, rows: Rows) -> [Spread; LANES] {
        let [pivots, distances, squares] =
            [lanes.pivot.to_array(), lanes.distances.to_array(), lanes.squares.to_array()];
        each_lane(|lane| Spread::from_sums(rows.count as f64, pivots[lane], distances[lane], squares[lane]))
    }

    #[inline(always)]
    fn value(&self, acc: Spread) -> Number {
        Number::Float(acc.squares)
    }

    fn show(&self, acc: Spread) -> Running {
        Running::Moments { count: acc.count, mean: acc.pivot + acc.mean, squares: acc.squares }
    }
}

impl<T: Float> Join for Moments<T> {
    #[inline(always)]
    fn join(&self, a: Sums, b: Sums) -> Sums {
        Sums { distances: a.distances + b.distances, squares: a.squares + b.squares, ..a }
    }

    #[inline(always)]
    fn collapse(&self, lanes: Sums, count: usize) -> Spread {
        let Sums { pivot, distances, squares } = lanes;
        Spread::from_sums((count * LANES) as f64, pivot.to_array()[0], distances.reduce_add(), squares.reduce_add())
    }
}
