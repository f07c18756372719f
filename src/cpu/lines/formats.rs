//! How the lines of each type are added and widened.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i8x16, i16x16, i32x8, u8x16, u16x16};

use super::words::{Keys, Word, widened};
use crate::cpu::lanes::Lane;

/// What decides the order of a type's bits.
#[derive(Clone, Copy)]
pub enum Kind {
    Signed,
    Unsigned,
    Float { infinity: i64 },
}

pub trait Format: 'static {
    type Word: Word;
    type Lane: Lane;
    /// Half of a line, in the kernel's lane type.
    type Terms<S: Simd>: SimdBase<S, Element = Self::Lane>;

    const KIND: Kind;
    /// What terms must be multiplied by to give values.
    const SCALE: Self::Lane = Lane::ONE;

    /// The sum of up to four lines, lane by lane.
    fn terms<S: Simd>(lines: &[Keys<S, Self::Word>]) -> [Self::Terms<S>; 2];

    /// Terms whose sum is that of the line.
    #[inline(always)]
    fn pairs<S: Simd>(line: Keys<S, Self::Word>) -> Self::Terms<S> {
        let [low, high] = Self::terms::<S>(&[line]);
        low + high
    }

    /// Gives one pattern of bits to elements that have several.
    #[inline(always)]
    fn canonical<S: Simd>(line: Keys<S, Self::Word>) -> Keys<S, Self::Word> {
        line
    }
}

/// Four lines of bytes are added in 16 bits before they are widened any further.
macro_rules! bytes {
    ($name:ident, $kind:ident, $vector:ident $(, at most $most:literal)?) => {
        pub struct $name;

        impl Format for $name {
            type Word = i8;
            type Lane = i32;
            type Terms<S: Simd> = i32x8<S>;

            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn terms<S: Simd>(lines: &[i8x16<S>]) -> [i32x8<S>; 2] {
                let mut sum = widened(Self::canonical(lines[0]).bitcast::<$vector<S>>());
                for &line in &lines[1..] {
                    sum += widened(Self::canonical(line).bitcast::<$vector<S>>());
                }
                let (low, high) = sum.widen();
                [low.bitcast(), high.bitcast()]
            }

            #[inline(always)]
            fn pairs<S: Simd>(line: i8x16<S>) -> i32x8<S> {
                widened(Self::canonical(line).bitcast::<$vector<S>>().pairwise_widening_add()).bitcast()
            }

            $(
                #[inline(always)]
                fn canonical<S: Simd>(line: i8x16<S>) -> i8x16<S> {
                    line.bitcast::<$vector<S>>().min($most).bitcast()
                }
            )?
        }
    };
}

bytes!(I8, Signed, i8x16);
bytes!(U8, Unsigned, u8x16);
bytes!(Boolean, Signed, u8x16, at most 1);

/// `halves` widens one line. `more` overrides the defaults.
macro_rules! widening {
    ($name:ident, $word:ident, $lane:ident, $terms:ident, $kind:expr, |$line:ident| $halves:expr, $($more:item)*) => {
        pub struct $name;

        impl Format for $name {
            type Word = $word;
            type Lane = $lane;
            type Terms<S: Simd> = $terms<S>;

            const KIND: Kind = $kind;

            #[inline(always)]
            fn terms<S: Simd>(lines: &[Keys<S, $word>]) -> [$terms<S>; 2] {
                #[inline(always)]
                fn halves<S: Simd>($line: Keys<S, $word>) -> [$terms<S>; 2] {
                    let (low, high) = $halves;
                    [low.bitcast(), high.bitcast()]
                }
                let mut sum = halves::<S>(lines[0]);
                for &line in &lines[1..] {
                    let [low, high] = halves::<S>(line);
                    sum = [sum[0] + low, sum[1] + high];
                }
                sum
            }

            $($more)*
        }
    };
}

widening! { I16, i16, i32, i32x8, Kind::Signed, |line| line.widen(),
    #[inline(always)]
    fn pairs<S: Simd>(line: i16x16<S>) -> i32x8<S> {
        line.pairwise_widening_add()
    }
}

widening! { U16, i16, i32, i32x8, Kind::Unsigned, |line| line.bitcast::<u16x16<S>>().widen(), }

widening! { Bf16, i16, f32, f32x8, Kind::Float { infinity: 0x7f80 }, |line| i16x16::splat(line.token(), 0).interleave(line), }

widening! { F16, i16, f32, f32x8, Kind::Float { infinity: 0x7c00 }, |line| fields_moved(line),
    // 2¹¹² takes the exponent from f16's bias to f32's.
    const SCALE: f32 = f32::from_bits((127 + 112) << 23);
}

/// Moves an f16's fields to where an f32 has them. An exponent of all ones stays all ones.
#[inline(always)]
fn fields_moved<S: Simd>(line: i16x16<S>) -> (i16x16<S>, i16x16<S>) {
    const EXPONENT: i16 = 0x7c00;
    // The carry out of such an exponent is shifted into the three bits that an f32's has more.
    let special = ((line & EXPONENT) + 0x0400) >> 3 & 0x7000;
    (line << 13).interleave(line >> 3 & !0x7000 | special)
}

#[cfg(target_arch = "x86_64")]
use fearless_simd::f64x4;

#[cfg(target_arch = "x86_64")]
widening! { F32, i32, f32, f32x8, Kind::Float { infinity: 0xff << 23 }, |line| line.split(), }

#[cfg(target_arch = "x86_64")]
widening! { F64, i64, f64, f64x4, Kind::Float { infinity: 0x7ff << 52 }, |line| line.split(), }

/// Stores the values of a line's terms.
#[inline(always)]
pub fn store_values<S: Simd, F: Format>([low, high]: [F::Terms<S>; 2], to: &mut [F::Lane]) {
    let (first, second) = to.split_at_mut(F::Word::LINE / 2);
    (low * F::SCALE).store_slice(first);
    (high * F::SCALE).store_slice(second);
}
