//! Typed input and output.

use half::{bf16, f16};

use crate::error::{Result, zeroed};
use crate::ops::{DType, Number};

/// A borrowed buffer of any element type. Slices, arrays and vectors convert into it.
#[derive(Clone, Copy, Debug)]
pub struct Data<'a> {
    dtype: DType,
    bytes: &'a [u8],
}

impl<'a> Data<'a> {
    /// The first `length` elements of `words`, which give the alignment that every type needs.
    pub(crate) fn from_words(dtype: DType, words: &'a [u64], length: usize) -> Self {
        Self { dtype, bytes: &bytemuck::cast_slice(words)[..length * dtype.size()] }
    }

    /// The element type.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    #[doc(hidden)]
    pub fn length(&self) -> u64 {
        (self.bytes.len() / self.dtype.size()) as u64
    }

    #[doc(hidden)]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub(crate) fn elements<E: bytemuck::Pod>(&self) -> &'a [E] {
        bytemuck::cast_slice(self.bytes)
    }
}

macro_rules! data_from {
    ($($element:ty => $dtype:ident),+) => {$(
        impl<'a> From<&'a [$element]> for Data<'a> {
            fn from(elements: &'a [$element]) -> Self {
                Self { dtype: DType::$dtype, bytes: bytemuck::cast_slice(elements) }
            }
        }

        impl<'a, const N: usize> From<&'a [$element; N]> for Data<'a> {
            fn from(elements: &'a [$element; N]) -> Self {
                elements.as_slice().into()
            }
        }

        impl<'a> From<&'a Vec<$element>> for Data<'a> {
            fn from(elements: &'a Vec<$element>) -> Self {
                elements.as_slice().into()
            }
        }
    )+};
}

data_from!(f16 => F16, bf16 => BF16, f32 => F32, f64 => F64, i8 => I8, i16 => I16, i32 => I32, i64 => I64);
data_from!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, bool => Bool);

/// The results of a reduction, in C order over the kept axes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Any value op on f16, bf16 or f32.
    F32(Vec<f32>),
    /// Any value op on f64, and inexact ops on integers.
    F64(Vec<f64>),
    /// Indices and counts.
    I32(Vec<i32>),
    /// `sum`, `prod`, `max` and `min` on integers and bool.
    I64(Vec<i64>),
    /// `sum`, `prod`, `max` and `min` on u64.
    U64(Vec<u64>),
    /// Yes/no ops.
    Bool(Vec<bool>),
}

impl Values {
    pub(crate) fn zeroed(dtype: DType, length: usize) -> Result<Self> {
        Ok(match dtype {
            DType::F32 => Self::F32(zeroed(length)?),
            DType::I32 => Self::I32(zeroed(length)?),
            DType::I64 => Self::I64(zeroed(length)?),
            DType::U64 => Self::U64(zeroed(length)?),
            DType::Bool => Self::Bool(zeroed(length)?),
            _ => Self::F64(zeroed(length)?),
        })
    }

    /// The values as a buffer, which can be reduced again.
    pub fn as_data(&self) -> Data<'_> {
        match self {
            Self::F32(values) => values.into(),
            Self::F64(values) => values.into(),
            Self::I32(values) => values.into(),
            Self::I64(values) => values.into(),
            Self::U64(values) => values.into(),
            Self::Bool(values) => values.into(),
        }
    }

    #[doc(hidden)]
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        (0..self.as_data().length() as usize).map(|at| match self {
            Self::F32(values) => Number::Float(values[at].into()),
            Self::F64(values) => Number::Float(values[at]),
            Self::I32(values) => Number::Int(values[at].into()),
            Self::I64(values) => Number::Int(values[at]),
            Self::U64(values) => Number::Unsigned(values[at]),
            Self::Bool(values) => Number::Int(values[at].into()),
        })
    }
}
