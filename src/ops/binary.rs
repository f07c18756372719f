//! The operations on two elements.

use super::dtype::DType;
use super::number::Number;
use crate::named_enum;

named_enum! {
    /// An operation on two elements of one type. Integers wrap, and NaN on either side gives NaN.
    #[non_exhaustive]
    Binary, "op" {
        Add = "add",
        Subtract = "subtract",
        Multiply = "multiply",
        /// On integers it gives f64:
        Divide = "divide",
        Maximum = "maximum",
        Minimum = "minimum",
    }
}

impl Binary {
    #[doc(hidden)]
    pub fn result_type(self, dtype: DType) -> DType {
        if self == Self::Divide && !dtype.is_float() { DType::F64 } else { dtype }
    }

    /// The operator that Python and C have for it, if they have one.
    #[doc(hidden)]
    pub fn operator(self) -> Option<char> {
        match self {
            Self::Add => Some('+'),
            Self::Subtract => Some('-'),
            Self::Multiply => Some('*'),
            Self::Divide => Some('/'),
            Self::Maximum | Self::Minimum => None,
        }
    }

    /// The result for two elements of this type. Walks use it; a run takes whole rows.
    #[doc(hidden)]
    pub fn apply(self, dtype: DType, x: Number, y: Number) -> Number {
        let dtype = self.result_type(dtype);
        let is_above = match (x, y) {
            (Number::Int(x), Number::Int(y)) => x > y,
            (Number::Unsigned(x), Number::Unsigned(y)) => x > y,
            _ => x.to_f64() > y.to_f64(),
        };
        let either = |float: f64, whole: fn(i64, i64) -> i64| {
            if dtype.is_float() { Number::Float(float) } else { Number::Int(whole(x.to_i64(), y.to_i64())) }
        };
        let (a, b) = (x.to_f64(), y.to_f64());
        dtype.store(match self {
            _ if a.is_nan() || b.is_nan() => Number::Float(f64::NAN),
            Self::Add => either(a + b, i64::wrapping_add),
            Self::Subtract => either(a - b, i64::wrapping_sub),
            Self::Multiply => either(a * b, i64::wrapping_mul),
            Self::Divide => Number::Float(a / b),
            Self::Maximum | Self::Minimum if is_above == (self == Self::Maximum) => x,
            Self::Maximum | Self::Minimum => y,
        })
    }
}
