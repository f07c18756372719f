//! The signals that every component shares, and the one way to change the state.

use std::sync::Arc;

use leptos::prelude::*;
use stridelab::error::Result;
use stridelab_lab::explore::{Pointer, Replay, Scene, Warps};
use stridelab_lab::race::Setup;
use stridelab_lab::state::{Editor, Shelf, State, Subject};

use crate::history::History;
use crate::reactive::memo;

type Edit<'a, T> = Box<dyn FnOnce(&mut T) -> Result<()> + 'a>;

/// Earlier files are let go once they take more than this.
const SHELF_BYTES: usize = 256 << 20;

/// Where a complaint is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Address,
    Code,
    Answer,
    Layout,
    View,
    Reduction,
    Data,
    Walker,
}

#[derive(Clone, Copy)]
pub struct Store {
    editor: RwSignal<Editor>,
    complaint: RwSignal<Option<(Place, String)>>,
    history: History,
    pub scene: Memo<Arc<Scene>>,
    /// Only while they are shown.
    pub warps: Memo<Option<Arc<Warps>>>,
    pub pointer: RwSignal<Option<Pointer>>,
    /// The last press on a cell, with its slot if that was in memory. A question may take it for its answer.
    pub pressed: RwSignal<Option<Option<i64>>>,
    /// What Explore last showed, for a teacher to put into a lesson.
    pub explored: StoredValue<Option<State>>,
    pub playing: RwSignal<bool>,
    /// On a phone, whether the builder's sheet is up.
    pub editing: RwSignal<bool>,
    /// The view expression as it was last typed, even if it was refused.
    pub typed_view: RwSignal<String>,
    /// Whether the last edit was one that no code spells, so that the page went on from a built layout.
    pub has_left_code: RwSignal<bool>,
    /// Whether Race is to start as soon as it opens.
    pub wants_race: StoredValue<bool>,
    /// Whether the history's entry is the one that typing code has made.
    is_typing_code: StoredValue<bool>,
    /// People's own values, so that Back finds them again.
    shelf: StoredValue<Shelf>,
}

pub fn store() -> Store {
    expect_context()
}

impl Store {
    pub fn provide() -> Self {
        let editor = RwSignal::new(Editor::new(State::from_fragment("").unwrap_or_default()));
        let staged = memo(move || {
            editor.with(|Editor { state, .. }| (state.subject.clone(), state.walk.clone(), state.results_hidden))
        });
        let scene = move |_: Option<&Arc<Scene>>| {
            let (subject, walk, hidden) = staged.get();
            // Code can make a layout that is too large for any job, and that is drawn with no scene.
            Arc::new(Scene::new(if subject.job().is_ok() { subject } else { Subject::default() }, walk, hidden))
        };
        let warps = memo(move || {
            let state = &editor.read().state;
            let warps = || Warps::new(&Setup::new(state).subject, &state.subject, &state.walk.off).ok();
            state.shows_warps().then(warps).flatten().map(Arc::new)
        });
        let store = Self {
            editor,
            complaint: RwSignal::new(None),
            history: History::new(),
            scene: Memo::new_with_compare(scene, |_, _| true),
            warps,
            pointer: RwSignal::new(None),
            pressed: RwSignal::new(None),
            explored: StoredValue::new(None),
            playing: RwSignal::new(false),
            editing: RwSignal::new(false),
            typed_view: RwSignal::new(String::new()),
            has_left_code: RwSignal::new(false),
            wants_race: StoredValue::new(false),
            is_typing_code: StoredValue::new(false),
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
            if state.code.is_none() {
                state.subject.given = self.shelf.read_value().get(&state.subject.file_id);
            }
            state
        };
        let opened = State::from_fragment(&History::fragment()).map(with_values);
        self.is_typing_code.set_value(false);
        self.settle(Place::Address, Box::new(|editor| opened.map(|state| *editor = Editor::new(state))));
    }

    pub fn shelve(self, subject: &Subject) {
        subject.given.iter().for_each(|values| self.shelf.write_value().put(&subject.file_id, values));
    }

    /// Says whether the change was accepted. Edits are boxed, so that the page holds this code once.
    #[inline(never)]
    fn settle(self, place: Place, change: Edit<'_, Editor>) -> bool {
        let mut editor = self.editor.get_untracked();
        let (had_code, outcome) = (editor.state.code.is_some(), change(&mut editor));
        let has_left = had_code || self.has_left_code.get_untracked();
        self.has_left_code.set(has_left && editor.state.code.is_none() && place != Place::Address);
        self.complaint.set(outcome.as_ref().err().map(|error| (place, error.to_string())));
        self.pointer.set(None);
        self.editor.set(editor);
        outcome.is_ok()
    }

    /// A part of the state, which wakes its readers only when it changes.
    pub fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        part: impl Fn(&State) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        memo(move || self.read(&part))
    }

    pub fn read<T>(self, part: impl FnOnce(&State) -> T) -> T {
        part(&self.editor.read().state)
    }

    pub fn peek<T>(self, part: impl FnOnce(&State) -> T) -> T {
        part(&self.editor.read_untracked().state)
    }

    pub fn complaint_at(self, place: Place) -> Option<String> {
        self.complaint.get().filter(|(at, _)| *at == place).map(|(_, message)| message)
    }

    /// Redraws for an edit that is still going on, such as dragging. Says whether it was accepted.
    pub fn preview(self, place: Place, edit: impl FnOnce(&mut State) -> Result<()>) -> bool {
        self.apply(place, Box::new(edit))
    }

    #[inline(never)]
    fn apply(self, place: Place, edit: Edit<'_, State>) -> bool {
        self.settle(place, Box::new(|editor| editor.apply(edit)))
    }

    /// The same for a field's text so far.
    pub fn type_text(self, place: Place, edit: impl FnOnce(&mut State) -> Result<()>) -> bool {
        self.settle(place, Box::new(|editor| editor.type_text(edit)))
    }

    pub fn end_typing(self) {
        self.editor.update_untracked(Editor::end_typing);
    }

    /// The editor's text, with the cursor in this line. A stretch of typing makes one entry in the history.
    pub fn type_code(self, text: &str, line: usize) {
        let is_edit = self.peek(|state| state.code.as_ref().is_none_or(|code| code.script.text != text));
        self.playing.set(false);
        if !self.preview(Place::Code, |state| state.type_code(text, line)) {
            return;
        }
        if is_edit && !self.is_typing_code.get_value() {
            self.commit();
            self.is_typing_code.set_value(true);
        } else {
            self.history.replace(self.peek(State::to_address));
        }
    }

    pub fn open_code(self, text: &str, line: Option<usize>) {
        self.playing.set(false);
        self.try_edit(Place::Code, |state| state.open_code(text, line));
    }

    /// Makes the state as it stands an entry that Back returns to.
    pub fn commit(self) {
        self.is_typing_code.set_value(false);
        // An embedded page shares its host's history, and must leave Back to the host.
        let write = if self.peek(|state| state.embed) { History::replace } else { History::push };
        write(self.history, self.peek(State::to_address));
    }

    pub fn try_edit(self, place: Place, edit: impl FnOnce(&mut State) -> Result<()>) {
        self.apply_and_commit(place, Box::new(edit));
    }

    #[inline(never)]
    fn apply_and_commit(self, place: Place, edit: Edit<'_, State>) {
        if self.apply(place, edit) {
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
    pub fn glance(self, change: impl Fn(&mut State)) {
        self.glance_by(&change);
    }

    #[inline(never)]
    fn glance_by(self, change: &dyn Fn(&mut State)) {
        self.editor.update(|editor| editor.glance(change));
        self.history.replace(self.peek(State::to_address));
    }

    pub fn last_step(self) -> usize {
        let of_loop = self.read(|state| state.drawn()?.run().map(Replay::last_step_of));
        let of_warps = || self.warps.read().as_ref().map(|warps| warps.last_round());
        of_loop.or_else(of_warps).unwrap_or_else(|| self.scene.with(|scene| scene.trace.steps.len().saturating_sub(1)))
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
