//! The state, and the edits that it takes or refuses.

use stridelab::error::Result;
use stridelab::trace::CacheModel;

use super::axis::Axis;
use super::code::rewritten;
use super::page::State;
use super::subject::Subject;
use super::walk::Walk;

#[derive(Clone, Default)]
pub struct Editor {
    /// Always valid: an edit that would break it is refused.
    pub state: State,
    /// The state before the text that is being typed.
    before_typing: Option<State>,
}

impl Editor {
    pub fn new(state: State) -> Self {
        Self { state, before_typing: None }
    }

    pub fn apply(&mut self, edit: impl FnOnce(&mut State) -> Result<()>) -> Result<()> {
        *self = Self::new(self.state.edited(edit)?);
        Ok(())
    }

    /// Applies a field's whole text, in place of what its earlier keys did. So if it is refused, none of it stays.
    pub fn type_text(&mut self, edit: impl FnOnce(&mut State) -> Result<()>) -> Result<()> {
        let before = self.before_typing.get_or_insert_with(|| self.state.clone());
        self.state = before.clone();
        self.state = before.edited(edit)?;
        Ok(())
    }

    pub fn end_typing(&mut self) {
        self.before_typing = None;
    }

    /// A change of viewpoint, which cannot make the state invalid.
    pub fn glance(&mut self, change: impl Fn(&mut State)) {
        [&mut self.state].into_iter().chain(&mut self.before_typing).for_each(change);
    }
}

impl State {
    /// The state after an edit, unless that would leave it with nothing to run.
    fn edited(&self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Self> {
        let mut state = self.clone();
        edit(&mut state)?;
        if state.code.is_none() || (state.code == self.code && state.subject.is_rebuilt(&self.subject)) {
            state.subject.follow_shapes(&self.subject);
            state.subject.job()?;
            state.subject.drop_outdated_origin();
            state.follow_builder(&self.subject);
        }
        // A step or a stage means nothing in another walk or plan.
        let axes = |state: &Self| state.subject.axes.iter().map(Axis::as_walked).collect::<Vec<_>>();
        let work = |state: &Self| {
            (
                axes(state),
                state.subject.kind,
                state.subject.zip.clone(),
                Walk { cache: CacheModel::FOUR_LINES, ..state.walk.clone() },
            )
        };
        let own_loop =
            |state: &Self| state.drawn().filter(|drawn| drawn.run().is_some()).map(|it| (it.script.clone(), it.sight));
        if work(self) != work(&state) || own_loop(self) != own_loop(&state) {
            (state.step, state.stage) = (0, None);
        }
        Ok(state)
    }

    /// Rewrites the code to match the subject, or else goes on without it. Names and locks are no matter for code.
    fn follow_builder(&mut self, before: &Subject) {
        let mut plain = self.subject.clone();
        plain
            .axes
            .iter_mut()
            .zip(&before.axes)
            .for_each(|(new, old)| (new.name, new.locked) = (old.name.clone(), old.locked));
        let Some(code) = self.code.take_if(|_| plain.is_rebuilt(before)) else { return };
        match rewritten(&code, before, &self.subject) {
            Some((code, subject)) => self.show_code((code, Some(subject))),
            None => self.subject.leave_code(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::page::State;
    use crate::state::typed::{LARGEST, integer};

    fn typed(address: &str, text: &str, set: fn(&mut State, &str) -> Result<()>) -> (bool, State) {
        let mut editor = Editor::new(State::from_address(address).unwrap());
        let outcomes: Vec<_> =
            (1..=text.len()).map(|keys| editor.type_text(|state| set(state, &text[..keys]))).collect();
        (outcomes[text.len() - 1].is_ok(), editor.state)
    }

    #[test]
    fn text_is_applied_whole_or_not_at_all() {
        let size =
            |state: &mut State, text: &str| state.subject.set_size(0, integer("a size", text, 0..=LARGEST)? as u64);
        let address = "shape=3,4&dtype=u8&step=5";
        let untouched = (false, State::from_address(address).unwrap());
        assert_eq!(typed(address, "1,000", size), untouched);
        assert_eq!(typed(address, "7.5", size), untouched);
        assert_eq!(typed(address, "300", State::type_into_slot), untouched);
        assert_eq!(typed(address, "1000", size), (true, State::from_address("shape=1000,4&dtype=u8").unwrap()));
    }
}
