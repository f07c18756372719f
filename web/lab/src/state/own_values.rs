//! A person's own values. No others are ever added to them.

use std::hash::Hasher;
use std::sync::Arc;

use stridelab::error::Result;
use stridelab::layout::{Order, dense_strides};
use stridelab::{Storage, View};
use xxhash_rust::xxh3::Xxh3Default;

use super::edits::MOST_CELLS;
use super::subject::Subject;
use super::zip::Kind;
use crate::words::format::listed;

/// Links hold this, so it must not change.
fn file_id(view: &View, values: &Storage) -> String {
    let mut hash = Xxh3Default::new();
    hash.write(format!("{} ({}) ({})", values.dtype(), listed(view.shape()), listed(view.strides())).as_bytes());
    hash.write(values.bytes());
    format!("{:016x}", hash.finish())
}

impl Subject {
    /// Starts afresh on these values, with every axis reduced. If they are the ones that a link has left behind, its
    /// layout stays instead. Says whether it did.
    pub fn take_values(&mut self, name: &str, view: &View, values: Storage) -> Result<bool> {
        let id = file_id(view, &values);
        let were_awaited = self.awaits(name, &id, view, &values);
        if !were_awaited {
            self.start_on_values(view, &values)?;
        }
        (self.file, self.file_id, self.own_values) = (name.into(), id, Some(values.length()));
        self.given = Some(Arc::new(values));
        Ok(were_awaited)
    }

    /// As `take_values`, but a few values become typed cells, which a link can carry.
    pub fn take_pasted_values(&mut self, view: &View, values: Storage) -> Result<()> {
        if values.length() > MOST_CELLS as u64 {
            return self.take_values("the pasted values", view, values).map(drop);
        }
        self.start_on_values(view, &values)?;
        self.cells = (0..values.length() as usize).map(|at| (at as i64, values.get(at))).collect();
        self.own_values = Some(values.length());
        Ok(())
    }

    fn start_on_values(&mut self, view: &View, values: &Storage) -> Result<()> {
        self.kind = Kind::Reduce;
        self.replace_layout(view, Some(values.dtype()), |_| true)
    }

    fn awaits(&self, name: &str, id: &str, view: &View, values: &Storage) -> bool {
        if self.given.is_some() || self.file.is_empty() {
            return false;
        }
        if !self.file_id.is_empty() {
            return self.file_id == id;
        }
        // A plain layout of another shape may have been another file's.
        let Ok(own) = self.base().view() else { return false };
        let is_plain = own.offset() == 0 && dense_strides(own.shape(), Order::C).is_ok_and(|it| it == own.strides());
        self.may_await(name, values.length()) && self.dtype == values.dtype() && (own == *view || !is_plain)
    }

    /// An early link knows its file only by name.
    fn may_await(&self, name: &str, length: u64) -> bool {
        let fits = || Self { own_values: Some(length), ..self.clone() }.check_within_own_values().is_ok();
        self.given.is_none() && self.file_id.is_empty() && self.file == name && fits()
    }

    /// This early link's layout over the values that were `opened` as they are, if they may be the ones that it lacks.
    pub fn over_values_of(&self, opened: &Self) -> Option<Self> {
        let Self { file_id, given, own_values, .. } = opened.clone();
        let linked = Self { file_id, given, own_values, ..self.clone() };
        (!opened.file.is_empty() && self.may_await(&opened.file, own_values?) && linked != *opened).then_some(linked)
    }

    /// Goes back to generated values.
    pub fn forget_own_values(&mut self) {
        if self.has_pasted_cells() {
            self.cells.clear();
        }
        (self.file, self.file_id, self.given, self.own_values) = Default::default();
    }

    /// Lets a layout of any size read the values over and over, as a race does.
    pub fn repeat_own_values(&mut self) -> Result<()> {
        if let (true, Some(length)) = (self.has_pasted_cells(), self.own_values) {
            let mut values = Storage::zeroed(self.dtype, length)?;
            let inside = self.cells.iter().filter(|(offset, _)| (*offset as u64) < length);
            inside.for_each(|&(offset, value)| values.set(offset as usize, value));
            self.given = Some(Arc::new(values));
        }
        self.own_values = None;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use stridelab::DType;
    use stridelab::ops::Number;

    use super::*;
    use crate::state::page::State;

    fn array(shape: &[u64], dtype: DType, first: i64) -> (View, Storage) {
        let view = View::contiguous(shape).unwrap();
        let mut values = Storage::zeroed(dtype, view.count()).unwrap();
        values.set_each(0..view.count() as usize, |at| Number::Int(first + at as i64));
        (view, values)
    }

    fn reloaded(subject: &Subject) -> Subject {
        State::from_address(&State { subject: subject.clone(), ..State::default() }.to_address()).unwrap().subject
    }

    #[test]
    fn pasted_values_are_reduced_whole_and_nothing_reaches_past_them() {
        let (mut subject, (view, values)) =
            (State::from_address("shape=3,4&axes=0").unwrap().subject, array(&[2, 3], DType::I64, 1));
        subject.take_pasted_values(&view, values).unwrap();
        assert_eq!((subject.job().unwrap().depth, &reloaded(&subject)), (6, &subject));
        let refusal = |edit: &dyn Fn(&mut Subject) -> Result<()>| {
            let mut subject = reloaded(&subject);
            edit(&mut subject).and_then(|()| subject.job()).unwrap_err().to_string()
        };
        assert!(refusal(&|it| it.set_size(0, 4)).contains("needs 12 slots, but your own array has 6 values"));
        assert!(refusal(&|it| it.set_view("as_strided(x, (4,4), (16,8))")).contains("needs 10 slots"));
        assert!(refusal(&|it| it.set_view("x[0].copy()").and(it.set_size(0, 4))).contains("needs 4 slots"));
        assert!(refusal(&|it| it.set_cell(2, "")).contains("slot 2"));
        subject.repeat_own_values().and_then(|()| subject.resize(600)).unwrap();
        assert_eq!(subject.contents().at(6 * 50 + 2), Number::Int(3));
    }

    #[test]
    fn a_link_keeps_its_layout_only_for_the_very_same_array() {
        let (mut subject, (view, values)) = (State::default().subject, array(&[2, 3], DType::F32, 0));
        subject.take_values("a.npy", &view, values).unwrap();
        subject.axes.reverse();
        assert_eq!(subject.file_id.len(), 16);
        for (name, (view, values), stays) in [
            ("renamed.npy", array(&[2, 3], DType::F32, 0), true),
            ("a.npy", array(&[2, 3], DType::F32, 1), false),
            ("a.npy", array(&[2, 3], DType::I32, 0), false),
            ("a.npy", array(&[6], DType::F32, 0), false),
        ] {
            let (mut again, dtype) = (reloaded(&subject), values.dtype());
            assert_eq!(again.take_values(name, &view, values), Ok(stays));
            assert_eq!((again.view(), again.dtype), (if stays { subject.view() } else { Ok(view) }, dtype));
        }
    }

    #[test]
    fn a_released_link_still_finds_its_file_by_name() {
        let stays = |address: &str, (view, values): (View, Storage)| {
            State::from_address(address).unwrap().subject.take_values("a.npy", &view, values).unwrap()
        };
        assert!(stays("shape=2,3&file=a.npy", array(&[2, 3], DType::F32, 0)));
        assert!(stays("shape=3,2&strides=1,3&file=a.npy", array(&[2, 3], DType::F32, 0)));
        assert!(!stays("shape=2,3&file=a.npy", array(&[4, 5], DType::F32, 0)));
        assert!(!stays("shape=2,3&file=a.npy", array(&[2, 3], DType::U8, 0)));
    }
}
