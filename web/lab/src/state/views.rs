//! View expressions applied to the subject, and layouts that come from outside.

use std::sync::Arc;

use stridelab::error::Result;
use stridelab::layout::{Order, dense_strides};
use stridelab::text::Derivation;
use stridelab::{DType, View};

use super::axis::{Axis, HUES};
use super::origin::Origin;
use super::subject::Subject;
use super::zip::{Kind, Zip};

impl Subject {
    /// The layout that a view expression calls `x`.
    pub fn base(&self) -> Self {
        let mut base = Self { origin: None, ..self.clone() };
        let Some(origin) = &self.origin else { return base };
        (base.axes, base.strides_follow) = (origin.axes.clone(), origin.strides_follow);
        base.set_offset(origin.derivation.base.offset());
        for ((_, first), own) in origin.last_stage().into_iter().zip(&self.axes) {
            let Some(first) = first else { continue };
            let Axis { size, stride, hue, .. } = base.axes[first];
            base.axes[first] = Axis { size, stride, hue, ..own.clone() };
        }
        base
    }

    /// As far as the expression gets.
    pub fn derive(&self, expression: &str) -> Result<Origin> {
        let base = self.base();
        let derivation = Derivation::new(&base.view()?, expression, Some(self.dtype.size()));
        let axes = base.axes.into_iter().map(|axis| Axis { reduced: false, ..axis }).collect();
        Ok(Origin { expression: expression.into(), derivation, axes, strides_follow: base.strides_follow })
    }

    /// Axes keep their roles through the view. Empty text goes back to `x`.
    pub fn set_view(&mut self, expression: &str) -> Result<()> {
        let (mut next, reduced_all) = (self.base(), self.axes.iter().all(|axis| axis.reduced));
        if !expression.trim().is_empty() {
            let origin = self.derive(expression)?;
            origin.derivation.halt.clone().map_or(Ok(()), |halt| Err(halt.error))?;
            let with_role = |(axis, first): (Axis, Option<usize>)| Axis {
                reduced: first.is_some_and(|first| next.axes[first].reduced),
                ..axis
            };
            next.axes = origin.last_stage().into_iter().map(with_role).collect();
            next.take_strides(origin.derivation.view())?;
            next.origin = Some(Arc::new(origin));
        }
        let lost_its_role = self.axes.iter().any(|axis| axis.reduced) && next.axes.iter().all(|axis| !axis.reduced);
        let forced = if reduced_all { next.axes.len() } else { lost_its_role.into() };
        next.axes.iter_mut().rev().take(forced).for_each(|axis| axis.reduced = true);
        *self = next;
        Ok(())
    }

    fn take_strides(&mut self, view: &View) -> Result<()> {
        self.adopt(view);
        self.strides_follow = dense_strides(view.shape(), Order::C)? == view.strides();
        Ok(())
    }

    /// Once the layout has been changed by hand, it stands by itself. The copies that were made for it stay.
    pub fn drop_outdated_origin(&mut self) {
        let Some(origin) = &self.origin else { return };
        let place = |axis: &Axis| (axis.size, axis.stride, axis.hue);
        let same_axes = self.axes.iter().map(place).eq(origin.last_stage().iter().map(|(axis, _)| place(axis)));
        // NumPy's `as_strided` counts bytes, so a new type can outdate it too.
        let again = self.derive(&origin.expression).ok().filter(|again| again.derivation == origin.derivation);
        match again.filter(|again| same_axes && self.view().as_ref() == Ok(again.derivation.view())) {
            Some(again) => self.origin = Some(Arc::new(again)),
            None => (self.copies, self.origin) = (self.contents().copies, None),
        }
    }

    /// Starts afresh on a layout from outside. The op stays.
    pub fn replace_layout(&mut self, view: &View, dtype: Option<DType>, reduced: impl Fn(usize) -> bool) -> Result<()> {
        self.axes = (0..view.rank()).map(|place| Axis { reduced: reduced(place), ..Axis::new(place % HUES) }).collect();
        self.take_strides(view)?;
        self.dtype = dtype.unwrap_or(self.dtype);
        (self.origin, self.copies, self.cells) = Default::default();
        self.zip = Zip { op: self.zip.op, ..Zip::default() };
        self.forget_own_values();
        self.leave_code();
        if self.job().is_err() {
            self.kind = Kind::Reduce;
            self.op = stridelab::Op::Sum;
        }
        Ok(())
    }

    /// A layout with no values is another way to store what is being reduced, so the roles stay if the rank does.
    pub fn take_layout(&mut self, view: &View, dtype: Option<DType>) -> Result<()> {
        let roles: Vec<bool> = self.axes.iter().map(|axis| axis.reduced).collect();
        let same_rank = view.rank() == roles.len();
        self.replace_layout(view, dtype, |place| if same_rank { roles[place] } else { place + 1 == view.rank() })
    }
}

#[cfg(test)]
mod tests {
    use crate::state::page::State;

    #[test]
    fn hues_names_and_roles_follow_their_axes_and_come_back() {
        let mut subject = State::from_address("shape=3,4&names=H,W&axes=0").unwrap().subject;
        let original = subject.clone();
        subject.set_view("x.T[None, ::-1]").unwrap();
        let axes: Vec<_> =
            subject.axes.iter().map(|axis| (axis.name.as_str(), axis.hue, axis.stride, axis.reduced)).collect();
        assert_eq!(axes, [("", 2, 0, false), ("W", 1, -1, false), ("H", 0, 4, true)]);
        subject.set_view("").unwrap();
        assert_eq!(subject, original);
    }

    #[test]
    fn a_name_or_a_lock_leaves_the_view_as_it_is() {
        let mut state = State::from_address("shape=3,4&view=x.T[None]").unwrap();
        for (axis, name) in state.subject.axes.iter_mut().zip(["N", "W", ""]) {
            (axis.name, axis.locked) = (name.into(), !name.is_empty());
        }
        state.subject.drop_outdated_origin();
        let address = state.to_address();
        assert!(address.contains("view=x.T%5BNone%5D&names=,W&locked=1&view_names=N,W,&view_locked=0,1"), "{address}");
        assert_eq!(State::from_address(&address).unwrap(), state);
    }

    #[test]
    fn a_copy_keeps_its_values_after_an_edit_and_in_a_link() {
        let mut state = State::from_address("shape=2,3&data=counting&view=x.T.copy()").unwrap();
        state.subject.flip(0).unwrap();
        state.subject.drop_outdated_origin();
        let reopened = State::from_address(&state.to_address()).unwrap();
        assert_eq!((&reopened, &reopened.subject.origin), (&state, &None));
        assert_eq!([0, 1, 2, 3].map(|offset| reopened.subject.contents().at(offset).to_i64()), [0, 3, 1, 4]);
    }
}
