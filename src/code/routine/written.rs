//! What a routine has written over a buffer.

use crate::job::Storage;
use crate::ops::Number;

const PAGE: usize = 32;

/// A few steps of a loop over a large array must not cost the array's size, so stepping keeps only pages.
#[derive(Debug, Default)]
pub struct Written {
    /// For each page, one more than its place among `pages`, or 0.
    places: Vec<u32>,
    /// A bit for each slot that has been written, and the bits of the values.
    pages: Vec<(u32, [u64; PAGE])>,
    is_float: bool,
    count: u64,
    /// Every slot, as compiled code leaves them.
    whole: Option<Storage>,
}

impl Written {
    pub fn whole(storage: Storage) -> Self {
        Self { count: storage.length(), whole: Some(storage), ..Self::default() }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn get(&self, offset: usize) -> Option<Number> {
        if let Some(whole) = &self.whole {
            return Some(whole.get(offset));
        }
        let (mask, values) = &self.pages[self.places.get(offset / PAGE)?.checked_sub(1)? as usize];
        let bits = values[offset % PAGE];
        let value = if self.is_float { Number::Float(f64::from_bits(bits)) } else { Number::Int(bits as i64) };
        (mask >> (offset % PAGE) & 1 == 1).then_some(value)
    }

    pub fn set(&mut self, offset: usize, value: Number) {
        if self.places.len() <= offset / PAGE {
            self.places.resize(offset / PAGE + 1, 0);
        }
        let place = &mut self.places[offset / PAGE];
        if *place == 0 {
            self.pages.push((0, [0; PAGE]));
            *place = self.pages.len() as u32;
        }
        let (mask, values) = &mut self.pages[*place as usize - 1];
        self.count += u64::from(*mask >> (offset % PAGE) & 1 == 0);
        self.is_float = matches!(value, Number::Float(_));
        *mask |= 1 << (offset % PAGE);
        values[offset % PAGE] = if self.is_float { value.to_f64().to_bits() } else { value.to_i64() as u64 };
    }
}
