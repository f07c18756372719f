use std::any::Any;

use super::data::{Data, Scalar};
use crate::error::{Result, zeroed};
use crate::ops::{DType, Number};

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

    pub(crate) fn into_vec<T: Scalar>(self) -> Option<Vec<T>> {
        let values: Box<dyn Any> = match self {
            Self::F32(values) => Box::new(values),
            Self::F64(values) => Box::new(values),
            Self::I32(values) => Box::new(values),
            Self::I64(values) => Box::new(values),
            Self::U64(values) => Box::new(values),
            Self::Bool(values) => Box::new(values),
        };
        values.downcast().ok().map(|values| *values)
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
