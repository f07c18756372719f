//! The lesson that is open, and the way from part to part.

use leptos::prelude::*;
use stridelab::error::Result;
use stridelab_lab::learn::{Answers, Lesson, Part};
use stridelab_lab::state::{Bookmark, Desk, State, Tab};

use super::progress::Progress;
use crate::browser;
use crate::reactive::{effect, memo};
use crate::store::{Place, Store, store};

#[derive(Clone, Copy)]
pub struct Learning {
    pub store: Store,
    pub progress: Progress,
    /// With no place in it.
    pub opened: Memo<Bookmark>,
    pub desk: Memo<Desk>,
    /// `None` while the course is on its way.
    pub source: Memo<Option<String>>,
    pub lesson: Memo<Option<Result<Lesson>>>,
    pub place: Memo<usize>,
    pub part: Memo<Option<Part>>,
    /// The answers of slides and of a preview, which are nobody's and are not kept.
    rehearsal: RwSignal<Answers>,
}

pub fn learning() -> Learning {
    expect_context()
}

impl Learning {
    pub fn provide() -> Self {
        let (store, progress) = (store(), expect_context::<Progress>());
        let opened = store.watch(|state| state.bookmark.start());
        let source = memo(move || progress.course.read().source(&opened.read()).map(String::from));
        let lesson = memo(move || source.read().as_deref().map(Lesson::read));
        let wanted = store.watch(|state| state.bookmark.part);
        let parts = move || lesson.get().and_then(Result::ok).map(|lesson| lesson.parts).unwrap_or_default();
        let place = memo(move || wanted.get().min(parts().len().saturating_sub(1)));
        let part = memo(move || parts().into_iter().nth(place.get()));
        let (desk, rehearsal) = (store.watch(|state| state.bookmark.desk), RwSignal::default());
        let learning = Self { store, progress, opened, desk, source, lesson, place, part, rehearsal };
        let is_unstaged = store.watch(|state| state.tab == Tab::Learn && !state.bookmark.staged);
        effect(move || {
            if let (Some(part), true) = (part.get(), is_unstaged.get()) {
                untrack(|| learning.stage(&part));
            }
        });
        // Clearing a failure asks for another try.
        effect(move || {
            if progress.failure.read().is_none() {
                progress.fetch_course();
                opened.read().practice.into_iter().for_each(|seed| progress.fetch_round(seed));
            }
        });
        provide_context(learning);
        learning
    }

    fn stage(self, part: &Part) {
        let (place, key) = (self.place.get(), self.opened.read().key());
        let scene = part.scene_after(self.answers().read().latest(&key, place));
        self.store.glance(|state| {
            state.bookmark.part = place;
            state.stage(scene.clone());
        });
    }

    fn is_rehearsal(self) -> bool {
        matches!(self.desk.get(), Desk::Slides | Desk::Editor)
    }

    pub fn answers(self) -> RwSignal<Answers> {
        if self.is_rehearsal() { self.rehearsal } else { self.progress.answers }
    }

    pub fn change_answers(self, change: impl FnOnce(&mut Answers)) {
        if untrack(|| self.is_rehearsal()) { self.rehearsal.update(change) } else { self.progress.change(change) }
    }

    pub fn parts(self) -> usize {
        self.lesson.read().as_ref().and_then(|lesson| Some(lesson.as_ref().ok()?.parts.len())).unwrap_or(0)
    }

    pub fn go_to(self, change: impl FnOnce(&mut State)) {
        self.store.playing.set(false);
        self.store.edit(Place::Address, |state| {
            change(state);
            state.bookmark.staged = false;
        });
        browser::show_soon(if self.store.peek(|state| state.bookmark.part) == 0 { ".lesson h1" } else { ".task" });
    }

    pub fn open(self, bookmark: Bookmark) {
        self.go_to(|state| state.open_bookmark(bookmark));
    }

    pub fn move_to(self, desk: Desk) {
        self.rehearsal.set(Answers::default());
        self.go_to(|state| state.bookmark.desk = desk);
    }

    /// Where Next leads, and what it says.
    pub fn onward(self) -> Option<(Bookmark, &'static str)> {
        let (opened, part, desk) = (self.opened.get(), self.place.get() + 1, self.desk.get());
        if part < self.parts() {
            return Some((Bookmark { part, desk, ..opened }, "Next"));
        }
        let label = if opened.is_built_in() { "Next lesson" } else { "Next round" };
        opened.following().map(|next| (Bookmark { desk, ..next }, label))
    }

    pub fn next(self) {
        untrack(|| self.onward()).into_iter().for_each(|(bookmark, _)| self.open(bookmark));
    }

    pub fn back(self) {
        let place = self.place.get_untracked();
        self.go_to(|state| state.bookmark.part = place.saturating_sub(1));
    }
}

/// The part in hand, as its components need it.
#[derive(Clone, Copy)]
pub struct Task {
    pub learning: Learning,
    pub part: StoredValue<Part>,
    pub key: StoredValue<String>,
    pub place: usize,
    /// The one that has counted.
    pub answer: Memo<Option<String>>,
    /// Whether the state is this part's scene, and not yet another's.
    pub is_staged: Memo<bool>,
}

impl Task {
    pub fn new(learning: Learning, part: Part) -> Self {
        let (opened, place) = (learning.opened.get_untracked(), learning.place.get_untracked());
        let key = StoredValue::new(opened.key());
        let answer = memo(move || learning.answers().read().get(&key.read_value(), place).map(String::from));
        let is_staged = learning.store.watch(move |state| {
            state.bookmark.staged && state.bookmark.part == place && state.bookmark.start() == opened
        });
        Self { learning, part: StoredValue::new(part), key, place, answer, is_staged }
    }

    pub fn record(self, answer: &str) {
        self.learning.change_answers(|answers| answers.add(&self.key.read_value(), self.place, answer));
    }

    /// Records the answer to a question, and shows what that held back.
    pub fn answer_with(self, answer: &str) {
        self.record(answer);
        self.learning.store.glance(|state| state.stage(self.part.read_value().scene(Some("reveal")).ok()));
    }

    pub fn restart(self) {
        self.learning.store.edit(Place::Address, |state| state.stage(self.part.read_value().scene(None).ok()));
    }
}
