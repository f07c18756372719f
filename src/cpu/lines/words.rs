//! Elements travel as signed integers of their own size.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{i8x16, i16x16, i32x16, i64x8};

use crate::plan::vector::line_length;

pub type Keys<S, W> = <W as Word>::Keys<S>;

pub trait Word: Pod + Sync + SimdIntElement + Into<i64> + TryFrom<i64> {
    /// A line in memory, and in registers.
    type Line: Pod;
    type Keys<S: Simd>: SimdInt<S, Element = Self, Mask: SimdMask<S, Ints = Self::Keys<S>>>;

    const LINE: usize = line_length(size_of::<Self>());
    const SIGN_BIT: u32 = 8 * size_of::<Self>() as u32 - 1;
    const LOWEST: i64 = -1 << Self::SIGN_BIT;
    const HIGHEST: i64 = !Self::LOWEST;

    /// Stores small numbers as i32.
    fn store_ages<S: Simd>(ages: Self::Keys<S>, to: &mut [i32]);

    #[inline(always)]
    fn all<S: Simd>(simd: S, value: i64) -> Self::Keys<S> {
        SimdBase::splat(simd, Self::try_from(value).unwrap_or(Self::zeroed()))
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, line: &Self::Line) -> Self::Keys<S> {
        SimdBase::from_slice(simd, cast_slice(std::slice::from_ref(line)))
    }

    #[inline(always)]
    fn store<S: Simd>(keys: Self::Keys<S>, line: &mut Self::Line) {
        keys.store_slice(cast_slice_mut(std::slice::from_mut(line)));
    }

    /// The whole lines at the front of a row.
    #[inline(always)]
    fn lines(row: &[Self], count: usize) -> &[Self::Line] {
        &cast_slice(&row[..count * Self::LINE])[..count]
    }

    #[inline(always)]
    fn last_line<S: Simd>(simd: S, row: &[Self]) -> Self::Keys<S> {
        SimdBase::from_slice(simd, &row[row.len() - Self::LINE..])
    }
}

macro_rules! word {
    ($word:ident, $keys:ident, |$ages:ident| $widened:expr) => {
        impl Word for $word {
            type Line = [Self; line_length(size_of::<Self>())];
            type Keys<S: Simd> = $keys<S>;

            #[inline(always)]
            fn store_ages<S: Simd>($ages: $keys<S>, to: &mut [i32]) {
                $widened.store_slice(to);
            }
        }
    };
}

word!(i8, i8x16, |ages| widened(widened(ages)));
word!(i16, i16x16, |ages| widened(ages));
word!(i32, i32x16, |ages| ages);
word!(i64, i64x8, |ages| ages.split().0.narrow(ages.split().1));

/// The same lanes, each twice as wide.
#[inline(always)]
pub fn widened<S: Simd, V: SimdWiden<S, Widened: SimdCombine<S>>>(x: V) -> <V::Widened as SimdCombine<S>>::Combined {
    let (low, high) = x.widen();
    low.combine(high)
}

/// A loop over one stream or four, written out. Left to itself the compiler keeps it, and so keeps the lines in memory.
macro_rules! streams {
    (for $stream:ident in $count:ident => $body:block) => {
        streams!($stream, $count, $body, 0 1 2 3)
    };
    ($stream:ident, $count:ident, $body:block, $($each:literal)+) => {$(
        if const { $each < $count } {
            let $stream: usize = std::convert::identity($each);
            $body
        }
    )+};
}
pub(super) use streams;
