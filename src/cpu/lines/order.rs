//! Every type is compared as keys: signed integers of its own size, of which the largest is sought.

use std::hint::black_box;

use fearless_simd::prelude::*;

use super::formats::{Format, Kind, store_values};
use super::words::{Keys, Word};
use crate::ops::End;

/// With `TIES`, equal values have equal keys, and so have all NaNs. Without, a key takes two instructions fewer.
pub struct Order<S: Simd, F: Format, const TIES: bool> {
    flip: Keys<S, F::Word>,
    magnitude: Keys<S, F::Word>,
    /// Taking this from a float's key wraps the negative NaNs round to the top, beside the positive ones.
    offset: Keys<S, F::Word>,
    nan: Keys<S, F::Word>,
}

/// The offset of a float's keys, and the lowest key of a NaN.
const fn landmarks<F: Format>(ties: bool) -> (i64, i64) {
    let Kind::Float { infinity } = F::KIND else { return (0, 0) };
    let offset = F::Word::HIGHEST - infinity + ties as i64;
    (offset, infinity + 1 - offset)
}

impl<S: Simd, F: Format, const TIES: bool> Order<S, F, TIES> {
    #[inline(always)]
    pub fn new(simd: S, end: End) -> Self {
        let (bias, reverser) = match F::KIND {
            Kind::Signed => (0, -1),
            Kind::Unsigned => (F::Word::LOWEST, -1),
            Kind::Float { .. } => (0, F::Word::LOWEST),
        };
        // A browser would build each constant again at every use.
        let (magnitude, (offset, nan)) = black_box((F::Word::HIGHEST, landmarks::<F>(TIES)));
        Self {
            flip: F::Word::all(simd, if end == End::Min { bias ^ reverser } else { bias }),
            magnitude: F::Word::all(simd, magnitude),
            offset: F::Word::all(simd, offset),
            nan: F::Word::all(simd, nan),
        }
    }

    #[inline(always)]
    pub fn keys(&self, line: Keys<S, F::Word>) -> Keys<S, F::Word> {
        let flipped = F::canonical::<S>(line) ^ self.flip;
        let Kind::Float { .. } = F::KIND else { return flipped };
        let sign = flipped >> F::Word::SIGN_BIT;
        let keys = (flipped ^ (sign & self.magnitude)) - self.offset;
        if TIES { (keys - sign).min(self.nan) } else { keys }
    }

    /// Stores the values that have these keys.
    #[inline(always)]
    pub fn store(&self, mut keys: Keys<S, F::Word>, to: &mut [F::Lane]) {
        if let Kind::Float { .. } = F::KIND {
            keys += self.offset;
            let sign = keys >> F::Word::SIGN_BIT;
            keys = (if TIES { keys + sign } else { keys }) ^ (sign & self.magnitude);
        }
        store_values::<S, F>(F::terms::<S>(&[keys ^ self.flip]), to);
    }
}

/// The lowest key whose value ties with this one's, where equal values need not have equal keys.
#[inline(always)]
pub fn lowest_tie<F: Format>(key: i64) -> i64 {
    let (Kind::Float { .. }, (offset, nan)) = (F::KIND, landmarks::<F>(false)) else { return key };
    let is_the_higher_zero = key == -offset;
    key.min(nan) - i64::from(is_the_higher_zero)
}
