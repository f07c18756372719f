use std::marker::PhantomData;

use bytemuck::Zeroable;

use super::fold::{Fold, Join, Rows};
use crate::cpu::lanes::{Float, LANES, Vector, each_lane};
use crate::ops::Number;
use crate::walk::Running;

/// Keeps Σ eˣ as `sum × e^max`, and rescales the sum whenever the maximum rises. One pass, and no overflow.
#[derive(Clone, Copy)]
pub struct LogSumExp<T>(PhantomData<T>);

impl<T> LogSumExp<T> {
    pub const NEW: Self = Self(PhantomData);
}

#[derive(Clone, Copy)]
pub struct Scaled<T> {
    pub max: T,
    pub sum: T,
}

impl<T: Float> Fold for LogSumExp<T> {
    type Item = T;
    type Accumulator = Scaled<f64>;
    type Lanes = Scaled<Vector<T>>;

    const UNROLLED: bool = false;

    fn empty(&self) -> Scaled<f64> {
        Scaled { max: f64::NEG_INFINITY, sum: 0.0 }
    }

    #[inline(always)]
    fn see(&self, acc: &mut Scaled<f64>, x: T, _: i64) {
        *acc = self.merge(*acc, Scaled { max: x.widen(), sum: 1.0 });
    }

    fn merge(&self, a: Scaled<f64>, b: Scaled<f64>) -> Scaled<f64> {
        let (high, low) = if b.max > a.max || b.max.is_nan() { (b, a) } else { (a, b) };
        // Two equal infinities must not be subtracted.
        let scale = if low.max == high.max { 1.0 } else { (low.max - high.max).exp() };
        Scaled { max: high.max, sum: high.sum + low.sum * scale }
    }

    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Self::Lanes {
        Scaled { max: T::LOWEST.splat(), sum: Zeroable::zeroed() }
    }

    #[inline(always)]
    fn absorb(&self, lanes: Self::Lanes, x: Vector<T>) -> Self::Lanes {
        self.join(lanes, Scaled { max: x, sum: T::ONE.splat() })
    }

    #[inline(always)]
    fn spill(&self, lanes: Self::Lanes, _: Rows) -> [Scaled<f64>; LANES] {
        each_lane(|lane| Scaled { max: T::unload(lanes.max)[lane].widen(), sum: T::unload(lanes.sum)[lane].widen() })
    }

    fn value(&self, acc: Scaled<f64>) -> Number {
        Number::Float(acc.max + acc.sum.ln())
    }

    fn show(&self, acc: Scaled<f64>) -> Running {
        Running::LogSumExp { max: acc.max, sum: acc.sum }
    }
}

impl<T: Float> Join for LogSumExp<T> {
    #[inline]
    fn join(&self, a: Self::Lanes, b: Self::Lanes) -> Self::Lanes {
        let scale = T::decay(a.max - b.max);
        let sum = T::where_greater(b.max, a.max, a.sum * scale + b.sum, a.sum + b.sum * scale);
        Scaled { max: T::larger(a.max, b.max), sum }
    }
}
