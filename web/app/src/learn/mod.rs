//! The Learn tab: the course, a lesson's column beside the live panels, and a teacher's desks.

mod coding;
mod column;
mod context;
mod course;
mod editor;
mod hand_ins;
mod part;
mod progress;
mod prose;
mod question;
mod slides;

use leptos::prelude::*;
use stridelab_lab::state::{Desk, Tab};

use crate::explore::stage;
use crate::own_loop::OwnLoop;
use crate::reactive::{effect, memo};
use crate::store::{Place, store};
use context::Learning;

pub use progress::Progress;

/// An embedded page has no tabs to get back to its lesson by.
#[component]
pub fn WayBack() -> impl IntoView {
    let store = store();
    let is_away = store.watch(|state| state.embed && state.bookmark.begun && state.tab != Tab::Learn);
    view! {
        <Show when=move || is_away.get()>
            <div class="notice">
                <button class="link" on:click=move |_| store.edit(Place::Address, |state| state.open(Tab::Learn))>
                    "Back to the lesson"
                </button>
            </div>
        </Show>
    }
}

#[component]
pub fn Learn() -> impl IntoView {
    let learning @ Learning { store, progress, opened, lesson, desk, .. } = Learning::provide();
    OwnLoop::provide(store);
    effect(move || {
        if !opened.read().text.is_empty() && (desk.get() == Desk::Editor || matches!(*lesson.read(), Some(Ok(_)))) {
            progress.keep_teachers_lesson(&opened.read().text);
        }
    });
    let is_loaded = memo(move || learning.source.read().is_some());
    move || {
        let (desk, is_loaded) = (desk.get(), is_loaded.get());
        untrack(|| match desk {
            _ if !is_loaded => course::waiting(),
            Desk::Course => course::contents(),
            Desk::HandIns => hand_ins::table(),
            Desk::Lesson => (column::column(), stage()).into_any(),
            Desk::Slides => (column::column(), stage(), slides::controls()).into_any(),
            Desk::Editor => (editor::editor(), column::column(), stage()).into_any(),
        })
    }
}
