//! One part of a lesson, in its column.

use leptos::prelude::*;
use stridelab_lab::learn::{Kind, marked};
use stridelab_lab::state::{State, Tab};

use super::context::Task;
use super::prose::{paragraph, paragraphs, verdict};
use super::{coding, question};
use crate::builder::section;
use crate::controls::{button, complaint, link};
use crate::reactive::effect;
use crate::store::Place;
use crate::text::ToView;

pub fn view(task: Task) -> AnyView {
    let part = task.part.get_value();
    let (label, own) = match part.kind {
        _ if part.mistake.is_some() => ("", complaint("This part has a mistake, so it is left out.".into())),
        Kind::Predict | Kind::Type | Kind::Click => ("Predict", question::view(task)),
        Kind::Code => ("Write the code", coding::view(task)),
        Kind::Puzzle => ("Puzzle", puzzle(task)),
        Kind::Play => ("Your turn", play(task)),
    };
    view! {
        <section class="task">
            <p class="note">{label}</p>
            <h2>
                <span>{marked(&part.prompt).view()}</span>
            </h2>
            {paragraphs(&part.paragraphs)}
            {own}
            {hints(task)}
        </section>
        <div class="controls">{part.controls.iter().copied().map(section).collect_view()}</div>
    }
    .into_any()
}

fn hints(task: Task) -> AnyView {
    let (all, shown) = (Vec::from_iter(task.part.read_value().setting("hint").map(marked)), RwSignal::new(0));
    let (count, is_answered) = (all.len(), move || task.answer.read().is_some());
    view! {
        <div class="hints" aria-live="polite" hidden=is_answered>
            {move || all.iter().take(shown.get()).cloned().map(paragraph).collect_view()}
        </div>
        <button
            class="link note"
            hidden=move || shown.get() == count || is_answered()
            on:click=move |_| *shown.write() += 1
        >
            {move || if shown.get() == 0 { "A hint" } else { "Another hint" }}
        </button>
    }
    .into_any()
}

fn puzzle(task: Task) -> AnyView {
    let (store, part) = (task.learning.store, task.part);
    let missed = store.watch(move |state| part.read_value().shortfall(state));
    effect(move || {
        if missed.read().is_none() && task.is_staged.get() {
            task.record(&store.peek(|state| state.subject.as_solution()));
        }
    });
    let earlier = task.answer.get_untracked();
    let said =
        move || vec![part.read_value().verdict(missed.get(), earlier.clone().filter(|_| task.answer.read().is_some()))];
    (verdict(said), link("Reset the puzzle", move || task.restart())).into_any()
}

fn play(task: Task) -> AnyView {
    let store = task.learning.store;
    let open = move |label, leave: fn(&mut State)| button(label, move || store.edit(Place::Address, leave));
    view! {
        {task.part.read_value().value("code").map(|_| coding::code_box())}
        <div class="row">
            {open("Open in Explore", |state| state.open(Tab::Explore))}{open("Race it", State::race_as_walked)}
        </div>
    }
    .into_any()
}
