//! Where a run's elements are.

use bytemuck::Pod;

use super::reader::Reader;
use crate::job::Data;
use crate::ops::Number;

pub trait Source<'a>: Copy {
    /// Whether the commonest folds get scalar loops that are compiled for its reader.
    const IS_INLINED: bool = true;

    /// `E` has the size of the elements.
    fn reader<E: Pod + Sync>(self) -> impl Reader<E> + 'a;

    /// The whole buffer, if every slot of it may be read.
    fn whole(self) -> Option<Data<'a>>;

    /// For two inputs, the offset is that of the combined array in C order.
    fn value_at(self, offset: i64) -> Number;
}

impl<'a> Source<'a> for Data<'a> {
    fn reader<E: Pod + Sync>(self) -> impl Reader<E> + 'a {
        self.elements::<E>()
    }

    fn whole(self) -> Option<Data<'a>> {
        Some(self)
    }

    fn value_at(self, offset: i64) -> Number {
        self.get(offset as usize)
    }
}
