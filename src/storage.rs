use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};

use crate::data::Data;
use crate::error::{Result, zeroed};
use crate::ops::{DType, Number};
use crate::problem::check_bytes;

/// An owned buffer of any element type. A reference to it converts into [`Data`].
#[derive(Clone, PartialEq, Eq)]
pub struct Storage {
    dtype: DType,
    length: usize,
    pages: Vec<Page>,
}

/// Data that starts on a page has no vector load that spans two cache lines, and rows of 4 KiB that share no page.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(4096))]
struct Page([u64; 512]);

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
        let data = Data::from(self);
        let bits = match self.dtype.size() {
            1 => data.elements::<u8>()[at].into(),
            2 => data.elements::<u16>()[at].into(),
            4 => data.elements::<u32>()[at].into(),
            _ => self.words()[at],
        };
        match self.dtype {
            DType::F16 => Number::Float(f16::from_bits(bits as u16).to_f64()),
            DType::BF16 => Number::Float(bf16::from_bits(bits as u16).to_f64()),
            DType::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            DType::F64 => Number::Float(f64::from_bits(bits)),
            integer => integer.store(Number::Int(bits as i64)),
        }
    }

    #[doc(hidden)]
    pub fn set(&mut self, at: usize, value: Number) {
        self.set_each(at..at + 1, |_| value);
    }

    /// The values must be ones that the type can hold.
    #[doc(hidden)]
    pub fn set_each(&mut self, places: Range<usize>, value: impl Fn(usize) -> Number) {
        match self.dtype {
            DType::F16 => self.write(places, |at| f16::from_f64(value(at).to_f64())),
            DType::BF16 => self.write(places, |at| bf16::from_f64(value(at).to_f64())),
            DType::F32 => self.write(places, |at| value(at).to_f64() as f32),
            DType::F64 => self.write(places, |at| value(at).to_f64()),
            DType::I8 | DType::U8 | DType::Bool => self.write(places, |at| value(at).to_i64() as u8),
            DType::I16 | DType::U16 => self.write(places, |at| value(at).to_i64() as u16),
            DType::I32 | DType::U32 => self.write(places, |at| value(at).to_i64() as u32),
            DType::I64 | DType::U64 => self.write(places, |at| value(at).to_i64()),
        }
    }

    fn write<E: Pod>(&mut self, places: Range<usize>, element: impl Fn(usize) -> E) {
        let elements = &mut bytemuck::cast_slice_mut::<_, E>(&mut self.pages)[places.clone()];
        elements.iter_mut().zip(places).for_each(|(slot, at)| *slot = element(at));
    }
}
