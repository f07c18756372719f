//! The four types that kernels compute in, each with a vector of four lanes.

use std::ops::{Add, BitXor, Mul, Sub};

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
    /// A non-negative i32 for each lane, laid out like the vector's masks.
    type Tags: Pod + Send;
    /// What totals are kept in.
    type Wide: Lane;

    const LOWEST: Self;
    const ONE: Self;
    /// An exclusive or with this turns the order round.
    const REVERSER: Self;

    fn widen(self) -> Self::Wide;
    fn number(self) -> Number;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;

    /// The larger of each pair. `best` stays on a tie, and a NaN on either side stays for good.
    fn larger(best: Self::Vector, x: Self::Vector) -> Self::Vector;
    fn equal_lanes(a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn nan_lanes(x: Self::Vector) -> Self::Vector;
    fn changed_lanes(before: Self::Vector, after: Self::Vector) -> Self::Vector;
    /// Raises each masked lane's tag to the new one. This is cheaper than a select, and as good while tags rise.
    fn tag(tags: Self::Tags, mask: Self::Vector, new: [i32; LANES]) -> Self::Tags;
    fn read_tags(tags: Self::Tags) -> [i32; LANES];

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
    /// e to the minus |x|, and 1 where x is NaN. It bottoms out at a negligible normal number.
    fn decay(x: Self::Vector) -> Self::Vector;
    fn where_greater(a: Self::Vector, b: Self::Vector, then: Self::Vector, otherwise: Self::Vector) -> Self::Vector;
}

macro_rules! tags {
    (i32x4) => {
        type Tags = i32x4;

        #[inline(always)]
        fn tag(tags: i32x4, mask: Self::Vector, new: [i32; LANES]) -> i32x4 {
            tags.max(cast::<_, i32x4>(mask) & i32x4::from_array(new))
        }

        #[inline(always)]
        fn read_tags(tags: i32x4) -> [i32; LANES] {
            tags.to_array()
        }
    };
    (i64x4) => {
        // There is no 64-bit maximum, but the upper halves are zero.
        type Tags = i32x8;

        #[inline(always)]
        fn tag(tags: i32x8, mask: Self::Vector, [a, b, c, d]: [i32; LANES]) -> i32x8 {
            let new = i64x4::from_array([a.into(), b.into(), c.into(), d.into()]);
            tags.max(cast(cast::<_, i64x4>(mask) & new))
        }

        #[inline(always)]
        fn read_tags(tags: i32x8) -> [i32; LANES] {
            let [a, b, c, d]: [i64; LANES] = cast(tags);
            [a as i32, b as i32, c as i32, d as i32]
        }
    };
}

macro_rules! float_lane {
    ($float:ident, $vector:ident, $key:ident, $bits:ident, $smallest_exponent:literal) => {
        impl Lane for $float {
            type Vector = $vector;
            type Wide = f64;
            tags!($bits);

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
            fn xor(self, other: Self) -> Self {
                Self::from_bits(self.to_bits() ^ other.to_bits())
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

            #[inline(always)]
            fn changed_lanes(before: $vector, after: $vector) -> $vector {
                cast(!cast::<_, $bits>(before).simd_eq(cast::<_, $bits>(after)))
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

            #[inline(always)]
            fn decay(x: $vector) -> $vector {
                (-(x.abs() & !x.is_nan())).fast_max($vector::splat($smallest_exponent)).exp()
            }

            #[inline(always)]
            fn where_greater(a: $vector, b: $vector, then: $vector, otherwise: $vector) -> $vector {
                a.simd_gt(b).select(then, otherwise)
            }
        }
    };
}

macro_rules! integer_lane {
    ($integer:ident, $vector:ident) => {
        impl Lane for $integer {
            type Vector = $vector;
            type Wide = i64;
            tags!($vector);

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
            fn xor(self, other: Self) -> Self {
                self ^ other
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

            #[inline(always)]
            fn changed_lanes(before: $vector, after: $vector) -> $vector {
                after.simd_gt(before)
            }
        }
    };
}

float_lane!(f32, f32x4, i32, i32x4, -60.0);
float_lane!(f64, f64x4, i64, i64x4, -600.0);
integer_lane!(i32, i32x4);
integer_lane!(i64, i64x4);
