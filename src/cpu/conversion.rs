//! Turns elements into lanes. The compiler vectorises a plain function well enough, except from 8 and 16 bits.

use bytemuck::{Pod, cast};
use wide::{f32x4, i32x4, u8x16, u16x8};

use super::lanes::Lane;

pub trait Conversion<A: Copy, B>: Sync + Copy {
    fn one(self, x: A) -> B;

    #[inline(always)]
    fn run(self, from: &[A], to: &mut [B]) {
        to.iter_mut().zip(from).for_each(|(item, &x)| *item = self.one(x));
    }
}

impl<A: Copy, B, G: Fn(A) -> B + Sync + Copy> Conversion<A, B> for G {
    #[inline(always)]
    fn one(self, x: A) -> B {
        self(x)
    }
}

/// Two forms of one conversion: one function for an element, and one for a vector of 32-bit lanes that hold
/// the elements in their top bits, or else in their bottom bits.
#[derive(Clone, Copy)]
struct Widening<const TOP: bool, G, H>(G, H);

impl<const TOP: bool, G, H: Fn(i32x4) -> i32x4> Widening<TOP, G, H> {
    #[inline(always)]
    fn sixteen<A: Pod>(self, line: [A; 16]) -> [i32x4; 4] {
        // Interleaving with zeros doubles the width of each lane.
        macro_rules! doubled {
            ($vector:ident, $lanes:expr) => {{
                let (low, high) = if TOP { ($vector::splat(0), $lanes) } else { ($lanes, $vector::splat(0)) };
                [low.interleave_low(high), low.interleave_high(high)]
            }};
        }
        let [low, high]: [u16x8; 2] = if size_of::<A>() == 1 { cast(doubled!(u8x16, cast(line))) } else { cast(line) };
        let [a, b, c, d]: [i32x4; 4] = cast([doubled!(u16x8, low), doubled!(u16x8, high)]);
        [self.1(a), self.1(b), self.1(c), self.1(d)]
    }
}

impl<const TOP: bool, A: Pod, B: Lane, G: Fn(A) -> B + Sync + Copy, H: Fn(i32x4) -> i32x4 + Sync + Copy>
    Conversion<A, B> for Widening<TOP, G, H>
{
    #[inline(always)]
    fn one(self, x: A) -> B {
        self.0(x)
    }

    #[inline(always)]
    fn run(self, from: &[A], to: &mut [B]) {
        let ((lines, rest), (wide_lines, wide_rest)) = (from.as_chunks::<16>(), to.as_chunks_mut::<16>());
        lines.iter().zip(wide_lines).for_each(|(&line, wide)| *wide = cast(self.sixteen(line)));
        self.0.run(rest, wide_rest);
    }
}

pub fn signed<A: Pod + Into<i32>>() -> impl Conversion<A, i32> {
    Widening::<true, _, _>(A::into, |top: i32x4| top >> (32 - 8 * size_of::<A>() as u32))
}

pub fn unsigned<A: Pod + Into<i32>>() -> impl Conversion<A, i32> {
    Widening::<false, _, _>(A::into, |bottom| bottom)
}

/// Any byte but zero is true.
pub fn boolean() -> impl Conversion<u8, i32> {
    Widening::<true, _, _>(|byte| i32::from(byte != 0), |top: i32x4| top.simd_eq(i32x4::splat(0)) + i32x4::splat(1))
}

pub fn bf16() -> impl Conversion<u16, f32> {
    Widening::<true, _, _>(|bits| f32::from_bits(u32::from(bits) << 16), |top| top)
}

/// `half` has no vector path on wasm, so the fields are moved into place and the exponent is mended by a product.
pub fn f16() -> impl Conversion<u16, f32> {
    /// 2¹¹² takes the exponent from f16's bias to f32's, and makes a subnormal normal.
    const REBIAS: f32 = f32::from_bits((127 + 112) << 23);
    const FIELDS: i32 = 0x8fff_e000u32 as i32;
    /// An f16 exponent of all ones, once moved, and the f32 exponent that it must become.
    const SPECIAL: [i32; 2] = [0x0f80_0000, 0x7f80_0000];
    let one = |bits: u16| {
        let moved = (i32::from(bits as i16) << 13) & FIELDS;
        let special = if moved & SPECIAL[0] == SPECIAL[0] { SPECIAL[1] } else { 0 };
        cast(cast::<_, i32>(cast::<_, f32>(moved) * REBIAS) | special)
    };
    let four = |top: i32x4| {
        let moved: i32x4 = (top >> 3) & i32x4::splat(FIELDS);
        let special = (moved & i32x4::splat(SPECIAL[0])).simd_eq(i32x4::splat(SPECIAL[0])) & i32x4::splat(SPECIAL[1]);
        cast::<_, i32x4>(cast::<_, f32x4>(moved) * f32x4::splat(REBIAS)) | special
    };
    Widening::<true, _, _>(one, four)
}
