//! The playground's data, as a function of the offset: the same values whether they are drawn or raced.

use bytemuck::Pod;
use half::{bf16, f16};

use crate::named_enum;
use crate::ops::{DType, Number};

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
    /// Values that replace the fill, by offset.
    pub typed: Vec<(i64, Number)>,
}

impl Contents {
    pub fn at(&self, offset: i64) -> Number {
        let typed = self.typed.iter().find(|(at, _)| *at == offset);
        typed.map_or_else(|| self.filled(offset), |&(_, value)| self.dtype.store(value))
    }

    #[inline]
    fn filled(&self, offset: i64) -> Number {
        let noise = split_mix(offset as u64 ^ u64::from(self.seed) << 32);
        let below = |bound: u64| (((noise >> 32) * bound) >> 32) as i64;
        self.dtype.store(match self.fill {
            Fill::Counting if self.dtype == DType::Bool => Number::Int(offset % 2),
            Fill::Counting => Number::Int(offset),
            _ if self.dtype == DType::Bool => Number::Int(below(2)),
            Fill::Ties => Number::Int(below(3)),
            Fill::Nan if self.dtype.is_float() && noise as u32 <= u32::MAX / 12 => Number::Float(f64::NAN),
            Fill::Random | Fill::Nan => Number::Int(below(100)),
        })
    }

    /// Fills `words`, which hold the buffer's elements from the offset `first` on.
    pub fn write(&self, words: &mut [u64], first: i64) {
        match self.dtype {
            DType::F16 => self.write_as(words, first, |value| f16::from_f64(value.to_f64())),
            DType::BF16 => self.write_as(words, first, |value| bf16::from_f64(value.to_f64())),
            DType::F32 => self.write_as(words, first, |value| value.to_f64() as f32),
            DType::F64 => self.write_as(words, first, Number::to_f64),
            DType::I8 | DType::U8 | DType::Bool => self.write_as(words, first, |value| value.to_i64() as u8),
            DType::I16 | DType::U16 => self.write_as(words, first, |value| value.to_i64() as u16),
            DType::I32 | DType::U32 => self.write_as(words, first, |value| value.to_i64() as u32),
            DType::I64 | DType::U64 => self.write_as(words, first, Number::to_i64),
        }
    }

    fn write_as<E: Pod>(&self, words: &mut [u64], first: i64, convert: impl Fn(Number) -> E) {
        let elements: &mut [E] = bytemuck::cast_slice_mut(words);
        (first..).zip(elements.iter_mut()).for_each(|(offset, element)| *element = convert(self.filled(offset)));
        for &(offset, _) in &self.typed {
            if let Some(element) = usize::try_from(offset - first).ok().and_then(|place| elements.get_mut(place)) {
                *element = convert(self.at(offset));
            }
        }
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
