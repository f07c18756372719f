use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};

use super::data::{Data, Scalar};
use super::limits::check_bytes;
use crate::error::{ErrorCode, Result, invalid, zeroed};
use crate::ops::{DType, Number};

/// An owned buffer of any element type. A reference to it converts into [`Data`].
#[derive(Clone, Eq)]
pub struct Storage {
    dtype: DType,
    length: usize,
    pages: Vec<Page>,
}

/// Data that starts on a page has no vector load that spans two cache lines, and rows of 4 KiB that share no page.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(4096))]
struct Page([u64; 512]);

impl PartialEq for Storage {
    fn eq(&self, other: &Self) -> bool {
        (self.dtype, self.bytes()) == (other.dtype, other.bytes())
    }
}

impl std::fmt::Debug for Storage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Storage([{}; {}])", self.dtype, self.length)
    }
}

impl<'a> From<&'a Storage> for Data<'a> {
    fn from(storage: &'a Storage) -> Self {
        Self::from_words(storage.dtype, storage.words(), storage.length)
    }
}

impl Storage {
    /// The element type.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The number of elements.
    pub fn length(&self) -> u64 {
        self.length as u64
    }

    /// The elements in this machine's byte order, aligned for their type.
    pub fn bytes(&self) -> &[u8] {
        Data::from(self).bytes()
    }

    /// The elements, if they are of type `T`.
    pub fn as_slice<T: Scalar>(&self) -> Result<&[T]> {
        if T::DTYPE != self.dtype {
            return Err(invalid(format!("the buffer is of type {}, not {}", self.dtype, T::DTYPE)));
        }
        bytemuck::checked::try_cast_slice(self.bytes()).map_err(|_| invalid("a bool in the buffer is neither 0 nor 1"))
    }

    /// Overwrites the elements from number `offset` on.
    pub fn write<'a>(&mut self, offset: u64, data: impl Into<Data<'a>>) -> Result<()> {
        let data = data.into();
        let bytes = bytes_to_write((self.dtype, self.length()), offset, (data.dtype(), data.length()))?;
        self.bytes_mut()[bytes].copy_from_slice(data.bytes());
        Ok(())
    }

    /// As `clone`, but it fails where that would abort.
    #[doc(hidden)]
    pub fn duplicate(&self) -> Result<Self> {
        let mut copy = Self::zeroed(self.dtype, self.length())?;
        copy.bytes_mut().copy_from_slice(self.bytes());
        Ok(copy)
    }

    /// The same memory as another buffer that holds anything, unless it is too small or mostly wasted.
    #[doc(hidden)]
    pub fn reused(self, dtype: DType, length: u64) -> Option<Self> {
        let pages = (length * dtype.size() as u64).div_ceil(size_of::<Page>() as u64);
        (pages..=2 * pages).contains(&(self.pages.len() as u64)).then_some(Self {
            dtype,
            length: length as usize,
            ..self
        })
    }

    #[doc(hidden)]
    pub fn zeroed(dtype: DType, length: u64) -> Result<Self> {
        check_bytes("buffer", length, dtype)?;
        let length = length as usize;
        Ok(Self { dtype, length, pages: zeroed((length * dtype.size()).div_ceil(size_of::<Page>()))? })
    }

    #[doc(hidden)]
    pub fn words(&self) -> &[u64] {
        &bytemuck::cast_slice(&self.pages)[..(self.length * self.dtype.size()).div_ceil(size_of::<u64>())]
    }

    #[doc(hidden)]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.pages)[..self.length * self.dtype.size()]
    }

    #[doc(hidden)]
    pub fn get(&self, at: usize) -> Number {
        Data::from(self).get(at)
    }

    #[doc(hidden)]
    pub fn set(&mut self, at: usize, value: Number) {
        self.set_each(at..at + 1, |_| value);
    }

    /// The values must be ones that the type can hold.
    #[doc(hidden)]
    pub fn set_each(&mut self, places: Range<usize>, value: impl Fn(usize) -> Number) {
        match self.dtype {
            DType::F16 => self.fill(places, |at| f16::from_f64(value(at).to_f64())),
            DType::BF16 => self.fill(places, |at| bf16::from_f64(value(at).to_f64())),
            DType::F32 => self.fill(places, |at| value(at).to_f64() as f32),
            DType::F64 => self.fill(places, |at| value(at).to_f64()),
            DType::I8 | DType::U8 | DType::Bool => self.fill(places, |at| value(at).to_i64() as u8),
            DType::I16 | DType::U16 => self.fill(places, |at| value(at).to_i64() as u16),
            DType::I32 | DType::U32 => self.fill(places, |at| value(at).to_i64() as u32),
            DType::I64 | DType::U64 => self.fill(places, |at| value(at).to_i64()),
        }
    }

    fn fill<E: Pod>(&mut self, places: Range<usize>, element: impl Fn(usize) -> E) {
        let elements = &mut bytemuck::cast_slice_mut::<_, E>(&mut self.pages)[places.clone()];
        elements.iter_mut().zip(places).for_each(|(slot, at)| *slot = element(at));
    }
}

/// The bytes of a buffer that a write covers. Both the buffer and the data are given by type and length.
pub fn bytes_to_write((dtype, length): (DType, u64), offset: u64, data: (DType, u64)) -> Result<Range<usize>> {
    if data.0 != dtype {
        return Err(invalid(format!("the buffer holds {dtype}, but the data is {}", data.0)));
    }
    let Some(end) = offset.checked_add(data.1).filter(|&end| end <= length) else {
        let message = format!("{} elements from offset {offset} do not fit a buffer of {length}", data.1);
        return Err(ErrorCode::OutOfBounds.because(message));
    };
    Ok(offset as usize * dtype.size()..end as usize * dtype.size())
}
