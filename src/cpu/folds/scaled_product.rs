use std::marker::PhantomData;

use bytemuck::cast;
use wide::{f64x4, u64x4};

use super::fold::{Fold, Join, Rows};
use crate::cpu::lanes::{Float, LANES, Vector, each_lane};
use crate::ops::Number;
use crate::walk::Running;

/// The product of floats, with its power of two kept apart. No partial product overflows or vanishes, so the order of
/// the factors changes only the rounding.
#[derive(Clone, Copy)]
pub struct ScaledProduct<T>(PhantomData<T>);

impl<T> ScaledProduct<T> {
    pub const NEW: Self = Self(PhantomData);
}

/// `fraction × 2^exponent`.
#[derive(Clone, Copy)]
pub struct Factor {
    pub fraction: f64,
    pub exponent: i64,
}

impl Factor {
    #[cold]
    fn normalised(self) -> Self {
        let (fraction, exponent) = libm::frexp(self.fraction);
        Self { fraction, exponent: self.exponent + i64::from(exponent) }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self { fraction: self.fraction * other.fraction, exponent: self.exponent + other.exponent }
    }
}

/// A `Factor` in each lane.
#[derive(Clone, Copy)]
pub struct Factors {
    fractions: f64x4,
    /// These wrap round below zero.
    exponents: u64x4,
    /// The multiplications since the fractions were last brought near 1.
    drift: u32,
}

impl Factors {
    /// Fractions from 1 to 4, or down to 2⁻⁵² for a subnormal. A zero, an infinity or NaN stays as it is.
    #[inline(always)]
    fn of(x: f64x4) -> Self {
        const DIGITS: u32 = f64::MANTISSA_DIGITS - 1;
        const BIAS: u64 = f64::MAX_EXP as u64 - 1;
        // The exponent's bits alone, kept to where their reciprocal is a normal number too.
        let power = (x & f64x4::splat(f64::INFINITY)).fast_max(f64x4::splat(f64::MIN_POSITIVE));
        let power: u64x4 = cast(power.fast_min(f64x4::splat(f64::MIN_POSITIVE.recip())));
        let reciprocal: f64x4 = cast(u64x4::splat((2 * BIAS) << DIGITS) - power);
        Self { fractions: x * reciprocal, exponents: (power >> DIGITS) - u64x4::splat(BIAS), drift: 0 }
    }

    #[inline(always)]
    fn normalised(self) -> Self {
        let split = Self::of(self.fractions);
        Self { exponents: self.exponents + split.exponents, ..split }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        let (fractions, exponents) = (self.fractions * other.fractions, self.exponents + other.exponents);
        Self { fractions, exponents, drift: self.drift + 1 }
    }
}

impl<T: Float> Fold for ScaledProduct<T> {
    type Item = T;
    type Accumulator = Factor;
    type Lanes = Factors;

    const UNROLLED: bool = false;

    #[inline(always)]
    fn empty(&self) -> Factor {
        Factor { fraction: 1.0, exponent: 0 }
    }

    #[inline(always)]
    fn see(&self, acc: &mut Factor, x: T, _: i64) {
        *acc = self.merge(*acc, Factor { fraction: x.widen(), exponent: 0 });
    }

    #[inline(always)]
    fn merge(&self, a: Factor, b: Factor) -> Factor {
        let product = a.times(b);
        let is_exact = product.fraction.is_normal() || a.fraction == 0.0 || product.fraction.is_nan();
        if is_exact { product } else { a.normalised().times(b.normalised()) }
    }

    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Self::Lanes {
        Factors { fractions: f64x4::splat(1.0), exponents: u64x4::splat(0), drift: 0 }
    }

    /// An f64 has room for the product of any six f32 values, or of sixteen fractions of f64 values.
    #[inline(always)]
    fn absorb(&self, lanes: Factors, x: Vector<T>) -> Factors {
        let (lanes, room) = if size_of::<T>() == size_of::<f32>() {
            (Factors { fractions: lanes.fractions * T::widened(x), drift: lanes.drift + 1, ..lanes }, 6)
        } else {
            (lanes.times(Factors::of(T::widened(x))), 16)
        };
        if lanes.drift == room { lanes.normalised() } else { lanes }
    }

    #[inline(always)]
    fn spill(&self, lanes: Factors, _: Rows) -> [Factor; LANES] {
        let (fractions, exponents) = (lanes.fractions.to_array(), lanes.exponents.to_array());
        each_lane(|lane| Factor { fraction: fractions[lane], exponent: exponents[lane] as i64 })
    }

    #[inline(always)]
    fn value(&self, acc: Factor) -> Number {
        let exponent = acc.exponent.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        Number::Float(if exponent == 0 { acc.fraction } else { libm::scalbn(acc.fraction, exponent) })
    }

    fn show(&self, acc: Factor) -> Running {
        Running::Product(self.value(acc))
    }
}

impl<T: Float> Join for ScaledProduct<T> {
    fn join(&self, a: Factors, b: Factors) -> Factors {
        a.normalised().times(b.normalised())
    }

    #[inline(always)]
    fn collapse(&self, lanes: Factors, count: usize) -> Factor {
        let [a, b, c, d] = self.spill(lanes.normalised(), Rows { count, first: 0, step: 0 });
        a.times(c).times(b.times(d))
    }
}
