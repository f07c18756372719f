//! Where a zip's rows go.

use std::marker::PhantomData;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::elementwise::Elementwise;

/// The offsets in the destination that a row goes to.
#[derive(Clone, Copy)]
pub enum Places<'a> {
    Even { at: i64, stride: i64, count: usize },
    Listed(&'a [i64]),
}

impl Places<'_> {
    pub fn count(self) -> usize {
        match self {
            Self::Even { count, .. } => count,
            Self::Listed(offsets) => offsets.len(),
        }
    }

    #[inline(always)]
    pub fn offset(self, place: usize) -> i64 {
        match self {
            Self::Even { at, stride, .. } => at + place as i64 * stride,
            Self::Listed(offsets) => offsets[place],
        }
    }
}

pub trait Sink {
    /// The row of a missing second input is empty.
    fn store(&mut self, rows: [&[u8]; 2], places: Places<'_>);
}

/// A destination that several threads write, each in its own tiles.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    first: *mut u8,
    length: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

#[expect(unsafe_code, reason = "threads write interleaved tiles of one buffer, which no slice split can express")]
// SAFETY: The buffer is reached only through `write`.
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { first: bytes.as_mut_ptr(), length: bytes.len(), borrow: PhantomData }
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "only the bytes of one row are borrowed at a time")]
    fn write(self, at: usize, length: usize, fill: impl FnOnce(&mut [u8])) {
        assert!(at <= self.length && length <= self.length - at);
        // SAFETY: The bytes lie within the borrowed buffer. No other thread has them: `View::destination` lets no two
        // elements share a slot, each tile is dealt to one thread, and a row covers only its own elements.
        fill(unsafe { std::slice::from_raw_parts_mut(self.first.add(at), length) });
    }
}

/// One thread's sink for a real buffer.
pub struct Writer<'a> {
    elementwise: &'a Elementwise,
    destination: Shared<'a>,
    /// Holds a row that is not contiguous in the destination.
    spare: Vec<u64>,
}

impl<'a> Writer<'a> {
    pub fn new(elementwise: &'a Elementwise, destination: Shared<'a>) -> Self {
        Self { elementwise, destination, spare: Vec::new() }
    }

    fn scatter<W: Pod>(&self, places: Places<'_>) {
        for (place, &word) in cast_slice::<_, W>(&self.spare)[..places.count()].iter().enumerate() {
            let at = places.offset(place) as usize * size_of::<W>();
            self.destination.write(at, size_of::<W>(), |slot| slot.copy_from_slice(bytemuck::bytes_of(&word)));
        }
    }
}

impl Sink for Writer<'_> {
    fn store(&mut self, rows: [&[u8]; 2], places: Places<'_>) {
        let size = self.elementwise.result_size();
        if let Places::Even { at, stride: 1, count } = places {
            return self.destination.write(at as usize * size, count * size, |to| self.elementwise.apply(rows, to));
        }
        self.spare.resize(self.spare.len().max(places.count()), 0);
        self.elementwise.apply(rows, &mut cast_slice_mut(&mut self.spare)[..places.count() * size]);
        match size {
            1 => self.scatter::<u8>(places),
            2 => self.scatter::<u16>(places),
            4 => self.scatter::<u32>(places),
            _ => self.scatter::<u64>(places),
        }
    }
}
