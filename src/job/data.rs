use half::{bf16, f16};

use crate::ops::{DType, Number};

/// A borrowed buffer of any element type. Slices, arrays and vectors convert into it.
#[derive(Clone, Copy, Debug)]
pub struct Data<'a> {
    dtype: DType,
    bytes: &'a [u8],
}

impl<'a> Data<'a> {
    pub(crate) fn of<T: Scalar>(elements: &'a [T]) -> Self {
        Self { dtype: T::DTYPE, bytes: bytemuck::cast_slice(elements) }
    }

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

    #[doc(hidden)]
    pub fn get(&self, at: usize) -> Number {
        let bits = match self.dtype.size() {
            1 => self.elements::<u8>()[at].into(),
            2 => self.elements::<u16>()[at].into(),
            4 => self.elements::<u32>()[at].into(),
            _ => self.elements::<u64>()[at],
        };
        self.dtype.number_of(bits)
    }

    pub(crate) fn elements<E: bytemuck::Pod>(&self) -> &'a [E] {
        bytemuck::cast_slice(self.bytes)
    }
}

/// The buffers that a job reads.
#[derive(Clone, Copy, Debug)]
pub enum Inputs<'a> {
    One([Data<'a>; 1]),
    Two([Data<'a>; 2]),
}

impl<'a> Inputs<'a> {
    pub fn new(x: Data<'a>, y: Option<Data<'a>>) -> Self {
        y.map_or(Self::One([x]), |y| Self::Two([x, y]))
    }

    pub fn all(&self) -> &[Data<'a>] {
        match self {
            Self::One(one) => one,
            Self::Two(two) => two,
        }
    }

    pub fn lengths(&self) -> Vec<u64> {
        self.all().iter().map(Data::length).collect()
    }
}

impl<'a, T: Into<Data<'a>>> From<T> for Inputs<'a> {
    fn from(data: T) -> Self {
        Self::One([data.into()])
    }
}

/// The Rust type of a [`DType`].
pub trait Scalar: bytemuck::NoUninit + bytemuck::CheckedBitPattern + Sync + sealed::Sealed {
    /// Its name in this library.
    const DTYPE: DType;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! data_from {
    ($($element:ty => $dtype:ident),+) => {$(
        impl sealed::Sealed for $element {}

        impl Scalar for $element {
            const DTYPE: DType = DType::$dtype;
        }

        impl<'a> From<&'a [$element]> for Data<'a> {
            fn from(elements: &'a [$element]) -> Self {
                Self::of(elements)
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
