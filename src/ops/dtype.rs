use super::number::Number;
use crate::error::{Result, invalid, quoted};
use crate::named_enum;

named_enum! {
    /// An element type.
    #[non_exhaustive]
    DType, "dtype" {
        F16 = "f16",
        BF16 = "bf16",
        F32 = "f32",
        F64 = "f64",
        I8 = "i8",
        I16 = "i16",
        I32 = "i32",
        I64 = "i64",
        U8 = "u8",
        U16 = "u16",
        U32 = "u32",
        U64 = "u64",
        Bool = "bool",
    }
}

impl DType {
    /// The size of one element in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 | Self::Bool => 1,
            Self::F16 | Self::BF16 | Self::I16 | Self::U16 => 2,
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::F64 | Self::I64 | Self::U64 => 8,
        }
    }

    #[doc(hidden)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    #[doc(hidden)]
    pub fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// As a `.npy` header has it. NumPy has no bf16.
    #[doc(hidden)]
    pub fn numpy_code(self) -> Option<String> {
        let (order, kind) = (if self.size() == 1 { '|' } else { '<' }, &self.name()[..1]);
        (self != Self::BF16).then(|| format!("{order}{kind}{}", self.size()))
    }

    /// The least and greatest values of an integer type or bool.
    #[doc(hidden)]
    pub fn integer_range(self) -> Option<(i128, i128)> {
        let values = 1i128 << (8 * self.size());
        match self {
            _ if self.is_float() => None,
            Self::Bool => Some((0, 1)),
            _ if self.is_signed_integer() => Some((-values / 2, values / 2 - 1)),
            _ => Some((0, values - 1)),
        }
    }

    /// Reads a value that an element of this type can hold. Floats round; integers must fit.
    #[doc(hidden)]
    pub fn parse_value(self, text: &str) -> Result<Number> {
        let plain = text.trim().replace('−', "-").replace('∞', "inf");
        let refuse = |wanted: &str| invalid(format!("{} is not {wanted}", quoted(text)));
        let Some((least, most)) = self.integer_range() else {
            return plain.parse().map(|value| Number::Float(self.round(value))).map_err(|_| refuse("a number"));
        };
        let value = plain.parse::<i128>().ok().filter(|value| (least..=most).contains(value));
        let value = value.ok_or_else(|| refuse(&format!("a whole number from {least} to {most}, as {self} needs")))?;
        Ok(self.store(Number::Int(value as i64)))
    }

    /// The element that has these bits.
    pub(crate) fn number_of(self, bits: u64) -> Number {
        match self {
            Self::F16 => Number::Float(half::f16::from_bits(bits as u16).to_f64()),
            Self::BF16 => Number::Float(half::bf16::from_bits(bits as u16).to_f64()),
            Self::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Self::F64 => Number::Float(f64::from_bits(bits)),
            integer => integer.store(Number::Int(bits as i64)),
        }
    }

    /// The nearest value of a float type. Other types leave `value` as it is.
    #[doc(hidden)]
    #[inline]
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::F16 => half::f16::from_f32(round_to_odd(value)).to_f64(),
            Self::BF16 => half::bf16::from_f32(round_to_odd(value)).to_f64(),
            Self::F32 => f64::from(value as f32),
            _ => value,
        }
    }

    /// What a copy into this type makes of `value`. As `store`, but a float that does not fit saturates, and NaN is 0.
    #[doc(hidden)]
    pub fn cast(self, value: Number) -> Number {
        match (value, self.integer_range()) {
            (Number::Float(float), Some((least, most))) if self != Self::Bool => {
                self.store(Number::Int((float as i128).clamp(least, most) as i64))
            }
            (Number::Int(whole), None) if self == Self::F32 => Number::Float((whole as f32).into()),
            (Number::Unsigned(whole), None) if self == Self::F32 => Number::Float((whole as f32).into()),
            _ => self.store(value),
        }
    }

    /// What an element of this type holds after `value` is stored in it: floats round and integers wrap.
    #[doc(hidden)]
    #[inline]
    pub fn store(self, value: Number) -> Number {
        let unused = 64 - 8 * self.size();
        match self {
            _ if self.is_float() => Number::Float(self.round(value.to_f64())),
            Self::Bool => Number::Int((value.to_f64() != 0.0).into()),
            Self::U64 => Number::Unsigned(value.to_i64() as u64),
            _ if self.is_signed_integer() => Number::Int(value.to_i64() << unused >> unused),
            _ => Number::Int(((value.to_i64() as u64) << unused >> unused) as i64),
        }
    }
}

/// An f32 whose last bit says whether anything was cut off, so that rounding it again is as good as rounding once.
pub fn round_to_odd(value: f64) -> f32 {
    let near = value as f32;
    if f64::from(near) == value || !near.is_finite() {
        return near;
    }
    let toward_zero = near.to_bits() - u32::from(f64::from(near).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}
