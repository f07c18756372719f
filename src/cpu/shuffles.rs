//! Turns vectors of neighbours into vectors of like elements. A browser takes three instructions for most shuffles of
//! two vectors, so these use only the kinds that take one, and leave no lane unused for the optimiser to change.

use bytemuck::{Pod, cast, cast_slice, pod_read_unaligned};
use wide::{u32x4, u64x2};

use super::lanes::each_lane;

/// `wide` has a transpose, but on wasm it moves one lane at a time.
#[inline(always)]
pub fn transposed<T: Pod>(rows: [[T; 4]; 4]) -> [[T; 4]; 4] {
    let Ok([a, b, c, d]) = bytemuck::try_cast::<_, [u32x4; 4]>(rows) else {
        return each_lane(|column| each_lane(|row| rows[row][column]));
    };
    let [ab_low, cd_low, ab_high, cd_high]: [u64x2; 4] =
        cast([a.interleave_low(b), c.interleave_low(d), a.interleave_high(b), c.interleave_high(d)]);
    cast([
        ab_low.interleave_low(cd_low),
        ab_low.interleave_high(cd_low),
        ab_high.interleave_low(cd_high),
        ab_high.interleave_high(cd_high),
    ])
}

/// The firsts and the seconds of four pairs of 32-bit elements.
#[inline(always)]
pub fn of_pairs<T: Pod>(pairs: &[T]) -> [[T; 4]; 2] {
    let [a, b]: [u32x4; 2] = pod_read_unaligned(cast_slice(&pairs[..8]));
    cast([two_of_each::<0, 2, 4, 6>(a, b), two_of_each::<1, 3, 5, 7>(a, b)])
}

/// The firsts, the seconds and the thirds of four triples of 32-bit elements.
#[inline(always)]
pub fn of_triples<T: Pod>(triples: &[T]) -> [[T; 4]; 3] {
    let [a, b, c]: [u32x4; 3] = pod_read_unaligned(cast_slice(&triples[..12]));
    let (early, late) = (two_of_each::<1, 2, 4, 5>(a, b), two_of_each::<2, 3, 5, 6>(b, c));
    cast([
        two_of_each::<0, 3, 4, 6>(a, late),
        two_of_each::<0, 2, 5, 7>(early, late),
        two_of_each::<1, 3, 4, 7>(early, c),
    ])
}

/// Two of lanes 0 to 3, which are `a`, and then two of lanes 4 to 7, which are `b`.
#[inline(always)]
fn two_of_each<const I: usize, const J: usize, const K: usize, const L: usize>(a: u32x4, b: u32x4) -> u32x4 {
    #[cfg(target_feature = "simd128")]
    return cast(core::arch::wasm32::u32x4_shuffle::<I, J, K, L>(cast(a), cast(b)));
    #[cfg(not(target_feature = "simd128"))]
    u32x4::from_array([a.as_array()[I], a.as_array()[J], b.as_array()[K - 4], b.as_array()[L - 4]])
}
