//! The playground's data, as a function of the offset: the same values whether they are drawn or raced.

use std::sync::Arc;

use super::pace::Host;
use super::storage::Storage;
use crate::error::Result;
use crate::layout::View;
use crate::named_enum;
use crate::ops::{DType, Number};
use crate::walk::offset_by_division;

/// The elements that are written between two looks at the clock.
const PACE_INTERVAL: usize = 1 << 14;

named_enum! {
    Fill, "data" {
        /// Seeded whole numbers from 0 to 99.
        Random = "random",
        /// Each slot holds its own offset.
        Counting = "counting",
        /// Seeded whole numbers from 0 to 2.
        Ties = "ties",
        /// Random, with about one in twelve NaN where the type has NaN.
        Nan = "nan",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub fill: Fill,
    pub seed: u32,
    pub dtype: DType,
    /// A person's own values, in place of the fill. They repeat if the layout reaches past their end.
    pub given: Option<Arc<Storage>>,
    /// Values that replace the others, by offset in the first buffer.
    pub typed: Vec<(i64, Number)>,
    /// Each of these views is listed in C order into a new buffer. The last buffer is the one that is read.
    pub copies: Vec<View>,
}

impl Contents {
    pub fn new(fill: Fill, seed: u32, dtype: DType) -> Self {
        Self { fill, seed, dtype, given: None, typed: Vec::new(), copies: Vec::new() }
    }

    /// The offset in the first buffer that this one was copied from.
    pub fn source_of(&self, offset: i64) -> i64 {
        self.copies.iter().rev().filter(|source| source.count() > 0).fold(offset, |offset, source| {
            source.offset() + offset_by_division(offset as u64, source.shape(), source.strides())
        })
    }

    pub fn at(&self, offset: i64) -> Number {
        let offset = self.source_of(offset);
        match (self.typed.iter().find(|(at, _)| *at == offset), &self.given) {
            (Some(&(_, value)), _) => self.dtype.store(value),
            (_, Some(given)) if given.length() > 0 => {
                self.dtype.store(given.get((offset as u64 % given.length()) as usize))
            }
            _ => self.filled(offset),
        }
    }

    /// What the fill's seeded values stay below, if it has any.
    #[inline]
    pub fn bound(&self) -> Option<u64> {
        match self.fill {
            Fill::Counting => None,
            _ if self.dtype == DType::Bool => Some(2),
            Fill::Ties => Some(3),
            Fill::Random | Fill::Nan => Some(100),
        }
    }

    /// `export` writes the same in Python and in C.
    #[inline]
    fn filled(&self, offset: i64) -> Number {
        let noise = split_mix(offset as u64 ^ u64::from(self.seed) << 32);
        self.dtype.store(match self.bound() {
            None => Number::Int(if self.dtype == DType::Bool { offset % 2 } else { offset }),
            _ if self.fill == Fill::Nan && self.dtype.is_float() && noise as u32 <= u32::MAX / 12 => {
                Number::Float(f64::NAN)
            }
            Some(bound) => Number::Int((((noise >> 32) * bound) >> 32) as i64),
        })
    }

    /// A buffer of this length. The given values are shared, if they are all that it takes.
    pub async fn store(&self, length: u64, host: &dyn Host) -> Result<Arc<Storage>> {
        let untouched = self.typed.is_empty() && self.copies.is_empty();
        let suffices = |given: &&Arc<Storage>| untouched && given.dtype() == self.dtype && given.length() >= length;
        if let Some(given) = self.given.as_ref().filter(suffices) {
            return Ok(given.clone());
        }
        let (mut storage, only_filled) =
            (Storage::zeroed(self.dtype, length)?, self.given.is_none() && self.copies.is_empty());
        for first in (0..length as usize).step_by(PACE_INTERVAL) {
            let offsets = first..(first + PACE_INTERVAL).min(length as usize);
            if only_filled {
                storage.set_each(offsets, |offset| self.filled(offset as i64));
            } else {
                storage.set_each(offsets, |offset| self.at(offset as i64));
            }
            if host.wants_pause(first as u64) {
                host.pause().await?;
            }
        }
        for &(offset, _) in self.typed.iter().filter(|(offset, _)| (*offset as u64) < length) {
            storage.set(offset as usize, self.at(offset));
        }
        Ok(Arc::new(storage))
    }
}

/// SplitMix64's mixing function. Links depend on these exact values.
#[inline]
fn split_mix(input: u64) -> u64 {
    let mixed = input.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}
