//! The four types that kernels compute in, each with a vector of four lanes.

use std::ops::{Add, BitAnd, BitXor, Mul, Sub};

use bytemuck::{Pod, cast};
use wide::{f32x4, f64x4, i32x4, i32x8, i64x4};

use crate::ops::Number;

pub const LANES: usize = 4;

pub type Vector<T> = <T as Lane>::Vector;

pub trait Lane: Pod + PartialOrd + Send + Sync {
    /// Integer arithmetic wraps.
    type Vector: Pod
        + Send
        + Add<Output = Self::Vector>
        + Sub<Output = Self::Vector>
        + Mul<Output = Self::Vector>
        + BitXor<Output = Self::Vector>;
    /// An i32 for each lane, laid out like the vector. In 64-bit lanes it is the lower half.
    type Indices: Indices;
    /// What totals are kept in.
    type Wide: Lane;

    const LOWEST: Self;
    const ONE: Self;
    /// An exclusive or with this turns the order round.
    const REVERSER: Self;
    /// Whether `cpu/lines` has a format whose lanes are of this type.
    const COMES_IN_LINES: bool = size_of::<Self>() == 4 || cfg!(target_arch = "x86_64");

    fn widen(self) -> Self::Wide;
    fn number(self) -> Number;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;

    /// The larger of each pair. `best` stays on a tie, and a NaN on either side stays for good.
    fn larger(best: Self::Vector, x: Self::Vector) -> Self::Vector;
    fn equal_lanes(a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn nan_lanes(x: Self::Vector) -> Self::Vector;
    /// A mask of the lanes that have the same bits.
    fn same_lanes(a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// An index kept in a lane's bits, so that keys and indices can be shuffled together.
    fn from_index(index: i32) -> Self;
    fn to_index(self) -> i32;
    fn indices(indices: [i32; LANES]) -> Self::Indices;

    #[inline(always)]
    fn load(items: [Self; LANES]) -> Self::Vector {
        cast(items)
    }

    #[inline(always)]
    fn unload(vector: Self::Vector) -> [Self; LANES] {
        cast(vector)
    }

    #[inline(always)]
    fn splat(self) -> Self::Vector {
        Self::load([self; LANES])
    }

    #[inline(always)]
    #[expect(clippy::eq_op, reason = "the test for NaN in any type")]
    fn is_nan(self) -> bool {
        self != self
    }
}

pub trait Float: Lane<Wide = f64> {
    /// A signed integer of the same width.
    type Key: Lane;

    fn narrow(value: f64) -> Self;
    fn magnitude(self) -> Self;
    /// An integer that sorts as the floats do, with both zeros alike and NaN lowest of all.
    fn key(self) -> Self::Key;
    fn from_key(key: Self::Key) -> Self;
    /// e to the minus |x|, and 1 where x is NaN. It bottoms out at a negligible normal number.
    fn decay(x: Self::Vector) -> Self::Vector;
    fn where_greater(a: Self::Vector, b: Self::Vector, then: Self::Vector, otherwise: Self::Vector) -> Self::Vector;
    fn where_nan(x: Self::Vector, then: Self::Vector, otherwise: Self::Vector) -> Self::Vector;

    #[inline(always)]
    fn widened(x: Self::Vector) -> f64x4 {
        let [a, b, c, d] = Self::unload(x);
        f64x4::from_array([a.widen(), b.widen(), c.widen(), d.widen()])
    }
}

pub trait Indices:
    Pod + Send + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + BitAnd<Output = Self>
{
    fn all(index: i32) -> Self;
    fn lower(self, other: Self) -> Self;
    fn higher(self, other: Self) -> Self;
    /// `self` is the mask.
    fn choose(self, then: Self, otherwise: Self) -> Self;
}

macro_rules! indices {
    ($($vector:ident),+) => {$(
        impl Indices for $vector {
            #[inline(always)]
            fn all(index: i32) -> Self {
                Self::splat(index)
            }

            #[inline(always)]
            fn lower(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline(always)]
            fn higher(self, other: Self) -> Self {
                self.max(other)
            }

            #[inline(always)]
            fn choose(self, then: Self, otherwise: Self) -> Self {
                self.select(then, otherwise)
            }
        }
    )+};
}

indices!(i32x4, i32x8);

/// What a lane type does with its bits, given the integer and the vectors of the same width.
macro_rules! bitwise {
    ($bits:ident, $vector:ident, $indices:ident) => {
        type Indices = $indices;

        #[inline(always)]
        fn xor(self, other: Self) -> Self {
            cast(cast::<_, $bits>(self) ^ cast::<_, $bits>(other))
        }

        #[inline(always)]
        fn same_lanes(a: Self::Vector, b: Self::Vector) -> Self::Vector {
            cast(cast::<_, $vector>(a).simd_eq(cast::<_, $vector>(b)))
        }

        #[inline(always)]
        fn from_index(index: i32) -> Self {
            cast($bits::from(index))
        }

        #[inline(always)]
        fn to_index(self) -> i32 {
            cast::<_, $bits>(self) as i32
        }

        #[inline(always)]
        fn indices([a, b, c, d]: [i32; LANES]) -> $indices {
            cast([$bits::from(a), b.into(), c.into(), d.into()])
        }
    };
}

macro_rules! float_lane {
    ($float:ident, $vector:ident, $key:ident, $bits:ident, $indices:ident, $smallest_exponent:literal) => {
        impl Lane for $float {
            type Vector = $vector;
            type Wide = f64;
            bitwise!($key, $bits, $indices);

            const LOWEST: Self = Self::NEG_INFINITY;
            const ONE: Self = 1.0;
            const REVERSER: Self = -0.0;

            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn number(self) -> Number {
                Number::Float(self.into())
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }

            #[inline(always)]
            fn larger(best: $vector, x: $vector) -> $vector {
                // On a tie or a NaN, wasm's `pmax` keeps its first operand and SSE's `max` its second.
                let larger = if cfg!(target_feature = "simd128") {
                    best.fast_max(x)
                } else if cfg!(target_feature = "sse2") {
                    x.fast_max(best)
                } else {
                    x.simd_gt(best).select(x, best)
                };
                larger | x.is_nan()
            }

            #[inline(always)]
            fn equal_lanes(a: $vector, b: $vector) -> $vector {
                a.simd_eq(b)
            }

            #[inline(always)]
            fn nan_lanes(x: $vector) -> $vector {
                x.is_nan()
            }
        }

        impl Float for $float {
            type Key = $key;

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn magnitude(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn key(self) -> $key {
                let magnitude = self.abs().to_bits() as $key;
                let signed = if self < 0.0 { -magnitude } else { magnitude };
                if self.is_nan() { $key::MIN } else { signed }
            }

            fn from_key(key: $key) -> Self {
                let magnitude = Self::from_bits(key.unsigned_abs());
                match key {
                    $key::MIN => Self::NAN,
                    ..0 => -magnitude,
                    _ => magnitude,
                }
            }

            #[inline(always)]
            fn decay(x: $vector) -> $vector {
                (-(x.abs() & !x.is_nan())).fast_max($vector::splat($smallest_exponent)).exp()
            }

            #[inline(always)]
            fn where_greater(a: $vector, b: $vector, then: $vector, otherwise: $vector) -> $vector {
                a.simd_gt(b).select(then, otherwise)
            }

            #[inline(always)]
            fn where_nan(x: $vector, then: $vector, otherwise: $vector) -> $vector {
                x.is_nan().select(then, otherwise)
            }
        }
    };
}

macro_rules! integer_lane {
    ($integer:ident, $vector:ident, $indices:ident) => {
        impl Lane for $integer {
            type Vector = $vector;
            type Wide = i64;
            bitwise!($integer, $vector, $indices);

            const LOWEST: Self = Self::MIN;
            const ONE: Self = 1;
            const REVERSER: Self = -1;

            #[inline(always)]
            fn widen(self) -> i64 {
                self.into()
            }

            #[inline(always)]
            fn number(self) -> Number {
                Number::Int(self.into())
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn larger(best: $vector, x: $vector) -> $vector {
                best.max(x)
            }

            #[inline(always)]
            fn equal_lanes(a: $vector, b: $vector) -> $vector {
                a.simd_eq(b)
            }

            #[inline(always)]
            fn nan_lanes(_: $vector) -> $vector {
                $vector::splat(0)
            }
        }
    };
}

float_lane!(f32, f32x4, i32, i32x4, i32x4, -60.0);
float_lane!(f64, f64x4, i64, i64x4, i32x8, -600.0);
integer_lane!(i32, i32x4, i32x4);
integer_lane!(i64, i64x4, i32x8);

/// `array::map` for four lanes, which the optimiser always sees through.
#[inline(always)]
pub fn each_lane<T>(make: impl Fn(usize) -> T) -> [T; LANES] {
    [make(0), make(1), make(2), make(3)]
}
