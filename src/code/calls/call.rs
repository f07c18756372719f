//! One call in hand, and the ways in which it adds an array to the program.

use super::arguments::{Argument, Arguments};
use crate::code::buffer::Source;
use crate::code::library::Library;
use crate::code::program::{Array, ArrayId, Made, Place, Program, Traits};
use crate::code::stop::{Reading, Stop};
use crate::layout::{Derived, View};
use crate::ops::DType;

pub struct Call<'a> {
    pub name: &'a str,
    pub given: Arguments<'a>,
    pub place: Place,
    /// Whether it is written `x.name()` rather than `name(x)`.
    pub is_method: bool,
    /// A view expression may mix the libraries' spellings.
    pub is_lenient: bool,
    pub program: &'a mut Program,
}

impl<'a> Call<'a> {
    pub fn new(
        name: &'a str,
        given: Vec<Argument<'a>>,
        place: Place,
        is_lenient: bool,
        program: &'a mut Program,
    ) -> Self {
        Self { name, given: Arguments::new(name, given), place, is_method: true, is_lenient, program }
    }

    pub fn array(&self, array: ArrayId) -> &Array {
        &self.program.arrays[array]
    }

    /// The library whose rules hold in full.
    pub fn library(&self) -> Option<Library> {
        self.given.library
    }

    pub fn is_in(&self, library: Library) -> bool {
        self.library() == Some(library)
    }

    /// Notes the array that a call has failed on.
    pub fn blame(&self, stop: Stop, array: ArrayId) -> Stop {
        Stop { source: Some((array, self.place.receiver.clone())), ..stop }
    }

    /// An array that fills a new buffer.
    pub fn make(&mut self, view: View, dtype: DType, source: Source, made: Made, traits: Traits) -> Reading<ArrayId> {
        self.given.finish()?;
        let buffer = self.program.allocate(dtype, view.buffer_length(), source);
        let is_result = matches!(made, Made::Combine(..) | Made::Reduce { .. });
        let is_scalar = is_result && view.rank() == 0 && traits.library == Some(Library::NumPy);
        let traits = Traits { needs_grad: traits.needs_grad && dtype.is_float(), ..traits };
        self.program.add(Array { view, dtype, buffer, traits, made, place: self.place.clone(), name: None, is_scalar })
    }

    /// A view of an array, or a copy in the same type.
    pub fn derive(&mut self, source: ArrayId, derived: Derived) -> Reading<ArrayId> {
        self.convert(source, derived, self.array(source).dtype)
    }

    pub fn convert(&mut self, source: ArrayId, mut derived: Derived, dtype: DType) -> Reading<ArrayId> {
        self.given.finish()?;
        let &Array { buffer, traits, is_scalar, ref view, .. } = self.array(source);
        if is_scalar {
            derived.copy_of.get_or_insert(view.clone());
        }
        let (view, listed, made) = (derived.view.clone(), derived.copy_of.clone(), Made::From(source, derived));
        let Some(listed) = listed else {
            view.check_inside(self.program.buffers[buffer].length)?;
            let place = self.place.clone();
            return self.program.add(Array { view, dtype, buffer, traits, made, place, name: None, is_scalar: false });
        };
        self.make(view, dtype, Source::Copy(buffer, listed), made, traits)
    }
}
