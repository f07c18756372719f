//! A layout that a view expression has made from another, and layouts that come from outside.

use std::sync::Arc;

use stridelab::internals::{Derivation, Order, Result, dense_strides};
use stridelab::{DType, Storage, View};

use super::edits::MOST_CELLS;
use super::{Axis, HUES, Subject};

/// The `x` of a view expression, and the way from it to the layout on screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    pub expression: String,
    pub derivation: Derivation,
    /// The axes of `x`, none of them reduced.
    axes: Vec<Axis>,
    strides_follow: bool,
}

impl Origin {
    /// The axes of `x` and those after each step, each with the axis of `x` that it stands for.
    pub fn stages(&self) -> Vec<Vec<(Axis, Option<usize>)>> {
        let mut stages = vec![self.axes.iter().cloned().zip((0..).map(Some)).collect::<Vec<_>>()];
        for step in &self.derivation.steps {
            let (before, made) = (&stages[stages.len() - 1], &step.made);
            let mut taken: Vec<usize> = before.iter().map(|(axis, _)| axis.hue).collect();
            let axis = |place: usize| {
                let (size, stride) = (made.view.shape()[place], made.view.strides()[place]);
                let (own, first) = made.origins[place].map(|origin| before[origin].clone()).unwrap_or_else(|| {
                    taken.push((0..HUES).find(|hue| !taken.contains(hue)).unwrap_or(place % HUES));
                    (Axis::new(taken[taken.len() - 1]), None)
                });
                (Axis { size, stride, ..own }, first)
            };
            stages.push((0..made.view.rank()).map(axis).collect());
        }
        stages
    }

    fn last_stage(&self) -> Vec<(Axis, Option<usize>)> {
        self.stages().pop().unwrap_or_default()
    }
}

impl Axis {
    pub fn new(hue: usize) -> Self {
        Self { size: 1, stride: 0, reduced: false, hue, name: String::new(), locked: false }
    }
}

impl Subject {
    /// The layout that a view expression calls `x`.
    pub fn base(&self) -> Self {
        let mut base = Self { origin: None, ..self.clone() };
        let Some(origin) = &self.origin else { return base };
        (base.axes, base.strides_follow) = (origin.axes.clone(), origin.strides_follow);
        base.set_offset(origin.derivation.base.offset());
        for ((_, first), own) in origin.last_stage().into_iter().zip(&self.axes) {
            first.inspect(|&first| base.axes[first].reduced = own.reduced);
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
        let own = self.axes.iter().map(|axis| Axis { reduced: false, ..axis.clone() });
        let same_axes = own.eq(origin.last_stage().into_iter().map(|(axis, _)| axis));
        // NumPy's `as_strided` counts bytes, so a new type can outdate it too.
        let same_steps = self.derive(&origin.expression).is_ok_and(|again| again.derivation == origin.derivation);
        if !same_axes || !same_steps || self.view().as_ref() != Ok(origin.derivation.view()) {
            (self.copies, self.origin) = (self.contents().copies, None);
        }
    }

    /// Starts afresh on a layout from outside. The op stays, and so do the roles if the rank does.
    pub fn replace_layout(&mut self, view: &View, dtype: Option<DType>) -> Result<()> {
        let same_rank = view.rank() == self.axes.len();
        let axis = |place: usize| Axis {
            reduced: if same_rank { self.axes[place].reduced } else { place + 1 == view.rank() },
            ..Axis::new(place % HUES)
        };
        self.axes = (0..view.rank()).map(axis).collect();
        self.take_strides(view)?;
        self.dtype = dtype.unwrap_or(self.dtype);
        (self.origin, self.copies, self.cells) = Default::default();
        self.forget_file();
        if self.problem().is_err() {
            self.op = stridelab::Op::Sum;
        }
        Ok(())
    }

    pub fn forget_file(&mut self) {
        (self.file, self.given) = Default::default();
    }

    /// A few values become typed cells, which a link can carry. Says whether these were few enough.
    pub fn type_in(&mut self, values: &Storage) -> bool {
        let few = values.length() <= MOST_CELLS as u64;
        if few {
            self.cells = (0..values.length() as usize).map(|at| (at as i64, values.get(at))).collect();
        }
        few
    }
}

#[cfg(test)]
mod tests {
    use super::super::State;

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
    fn a_copy_keeps_its_values_after_an_edit_and_in_a_link() {
        let mut state = State::from_address("shape=2,3&data=counting&view=x.T.copy()").unwrap();
        state.subject.flip(0).unwrap();
        state.subject.drop_outdated_origin();
        let reopened = State::from_address(&state.to_address()).unwrap();
        assert_eq!((&reopened, &reopened.subject.origin), (&state, &None));
        assert_eq!([0, 1, 2, 3].map(|offset| reopened.subject.contents().at(offset).to_i64()), [0, 3, 1, 4]);
    }
}
