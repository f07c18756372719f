//! The signals that every component shares, and the one way to change the state.

use std::sync::Arc;

use leptos::prelude::*;
use stridelab::Storage;
use stridelab::internals::Result;

use crate::explore::{Pointer, Scene};
use crate::history::History;
use crate::shelf::Shelf;
use crate::state::State;

/// Earlier files are let go once they take more than this.
const SHELF_BYTES: usize = 256 << 20;

/// Where a complaint is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Address,
    Layout,
    View,
    Reduction,
    Data,
    Walker,
}

#[derive(Clone, Copy)]
pub struct Store {
    /// Always valid: an edit that would break it is refused.
    state: RwSignal<State>,
    complaint: RwSignal<Option<(Place, String)>>,
    history: History,
    pub scene: Memo<Arc<Scene>>,
    pub pointer: RwSignal<Option<Pointer>>,
    pub playing: RwSignal<bool>,
    /// On a phone, whether the builder's sheet is up.
    pub editing: RwSignal<bool>,
    /// The view expression as it was last typed, even if it was refused.
    pub typed_view: RwSignal<String>,
    /// People's own values by name, so that Back finds them again. The latest is last.
    shelf: StoredValue<Shelf>,
}

pub fn store() -> Store {
    expect_context()
}

impl Store {
    pub fn provide() -> Self {
        let state = RwSignal::new(State::default());
        let staged =
            Memo::new(move |_| state.with(|state| (state.subject.clone(), state.walk.clone(), state.results_hidden)));
        let scene = move |_: Option<&Arc<Scene>>| {
            let (subject, walk, hidden) = staged.get();
            Arc::new(Scene::new(subject, walk, hidden))
        };
        let store = Self {
            state,
            complaint: RwSignal::new(None),
            history: History::new(),
            scene: Memo::new_with_compare(scene, |_, _| true),
            pointer: RwSignal::new(None),
            playing: RwSignal::new(false),
            editing: RwSignal::new(false),
            typed_view: RwSignal::new(String::new()),
            shelf: StoredValue::new(Shelf::new(SHELF_BYTES)),
        };
        store.follow_address();
        window_event_listener(leptos::ev::hashchange, move |_| store.follow_address());
        provide_context(store);
        store
    }

    fn follow_address(self) {
        self.history.forget_pending();
        self.playing.set(false);
        let with_values = |mut state: State| {
            state.subject.given = self.shelf.read_value().get(&state.subject.file);
            state
        };
        self.settle(Place::Address, State::from_address(&History::fragment()).map(with_values));
    }

    /// Returns a name that no other values have had.
    pub fn shelve(self, name: &str, values: &Arc<Storage>) -> String {
        self.shelf.write_value().put(name, values)
    }

    fn settle(self, place: Place, outcome: Result<State>) -> bool {
        self.complaint.set(outcome.as_ref().err().map(|error| (place, error.to_string())));
        self.pointer.set(None);
        outcome.map(|state| self.state.set(state)).is_ok()
    }

    /// A part of the state, which wakes its readers only when it changes.
    pub fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        part: impl Fn(&State) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| self.state.with(&part))
    }

    pub fn read<T>(self, part: impl FnOnce(&State) -> T) -> T {
        self.state.with(part)
    }

    pub fn peek<T>(self, part: impl FnOnce(&State) -> T) -> T {
        self.state.with_untracked(part)
    }

    pub fn complaint_at(self, place: Place) -> Option<String> {
        self.complaint.get().filter(|(at, _)| *at == place).map(|(_, message)| message)
    }

    /// Redraws for an edit that is still going on, such as typing or dragging. Says whether it was accepted.
    pub fn preview(self, place: Place, edit: impl FnOnce(&mut State) -> Result<()>) -> bool {
        let mut state = self.state.get_untracked();
        let edited = edit(&mut state).and_then(|()| state.subject.problem());
        state.subject.drop_outdated_origin();
        // A step or a stage means nothing in another walk or plan.
        if self.peek(|old| (&old.subject.axes, &old.walk) != (&state.subject.axes, &state.walk)) {
            (state.step, state.stage) = (0, None);
        }
        self.settle(place, edited.map(|_| state))
    }

    /// Makes the state as it stands an entry that Back returns to.
    pub fn commit(self) {
        // An embedded page shares its host's history, and must leave Back to the host.
        let write = if self.peek(|state| state.embed) { History::replace } else { History::push };
        write(self.history, self.peek(State::to_address));
    }

    pub fn try_edit(self, place: Place, edit: impl FnOnce(&mut State) -> Result<()>) {
        if self.preview(place, edit) {
            self.commit();
        }
    }

    pub fn edit(self, place: Place, edit: impl FnOnce(&mut State)) {
        self.try_edit(place, |state| {
            edit(state);
            Ok(())
        });
    }

    /// A change of viewpoint, which replaces the history's entry.
    pub fn glance(self, change: impl FnOnce(&mut State)) {
        self.state.update(change);
        self.history.replace(self.peek(State::to_address));
    }

    pub fn last_step(self) -> usize {
        self.scene.with(|scene| scene.trace.steps.len().saturating_sub(1))
    }

    pub fn step(self) -> usize {
        self.read(|state| state.step).min(self.last_step())
    }

    pub fn go_to(self, step: usize) {
        let step = step.min(untrack(|| self.last_step()));
        self.glance(|state| (state.step, state.selected) = (step, None));
    }

    pub fn step_by(self, steps: isize) {
        self.go_to(untrack(|| self.step()).saturating_add_signed(steps));
    }

    pub fn toggle_play(self) {
        if !self.playing.get_untracked() && untrack(|| self.step() == self.last_step()) {
            self.go_to(0);
        }
        self.playing.update(|playing| *playing = !*playing);
    }
}
