//! The memory that a reduction's results go into.

use std::cell::Cell;

use bytemuck::cast_slice_mut;

use crate::job::{Storage, Values};
use crate::ops::DType;

#[derive(Clone, Copy)]
pub enum Results<'a> {
    F32(&'a [Cell<f32>]),
    F64(&'a [Cell<f64>]),
    I32(&'a [Cell<i32>]),
    I64(&'a [Cell<i64>]),
    U64(&'a [Cell<u64>]),
    Bool(&'a [Cell<bool>]),
    /// A walk has only its probe to tell, and its result may be too large to exist.
    Nowhere,
}

fn cells<T>(values: &mut [T]) -> &[Cell<T>] {
    Cell::from_mut(values).as_slice_of_cells()
}

impl<'a> From<&'a mut Values> for Results<'a> {
    fn from(values: &'a mut Values) -> Self {
        match values {
            Values::F32(values) => Self::F32(cells(values)),
            Values::F64(values) => Self::F64(cells(values)),
            Values::I32(values) => Self::I32(cells(values)),
            Values::I64(values) => Self::I64(cells(values)),
            Values::U64(values) => Self::U64(cells(values)),
            Values::Bool(values) => Self::Bool(cells(values)),
        }
    }
}

impl<'a> From<&'a mut Storage> for Results<'a> {
    /// The buffer is of one of the types that results have.
    fn from(storage: &'a mut Storage) -> Self {
        let (dtype, bytes) = (storage.dtype(), storage.bytes_mut());
        match dtype {
            DType::F32 => Self::F32(cells(cast_slice_mut(bytes))),
            DType::I32 => Self::I32(cells(cast_slice_mut(bytes))),
            DType::I64 => Self::I64(cells(cast_slice_mut(bytes))),
            DType::U64 => Self::U64(cells(cast_slice_mut(bytes))),
            DType::Bool => {
                // A reused buffer may hold bytes that are no bool.
                bytes.fill(0);
                Self::Bool(cells(bytemuck::checked::cast_slice_mut(bytes)))
            }
            _ => Self::F64(cells(cast_slice_mut(bytes))),
        }
    }
}
