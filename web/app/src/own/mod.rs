//! Your own array: what is pasted or dropped on the page, and what can be taken away from it.

mod arrivals;
mod bring;
mod context;
mod export;
mod picture;
mod steps;

use leptos::html::Dialog;
use leptos::prelude::*;
use stridelab_lab::own::{Guess, Receipt, reading_name};
use stridelab_lab::state::Subject;

use crate::controls::Choices;
use crate::reactive::{effect, memo};
use crate::store::{Place, store};

pub use bring::file_picker;
pub use context::{Own, Sheet, own};
pub use picture::Pictures;
pub use steps::ViewSteps;

/// Under the header: what was read, any guess with its switch, and what a link has left behind.
#[component]
pub fn Notices() -> impl IntoView {
    let (own, store) = (own(), store());
    let layout = store.watch(|state| state.subject.base().view().ok());
    let receipt = memo(move || own.receipt.get().filter(|receipt| receipt.layout == layout.get()));
    let switch = move |guess: Guess| {
        let (lead, Guess { text, readings, chosen }) = (guess.lead(), guess);
        let options = readings.into_iter().map(|reading| (reading, reading_name(reading)));
        let choices = Choices::new(options, move || chosen, move |reading| own.take_text(text.clone(), Some(reading)));
        view! {
            <span class="row">
                <b>{lead}</b>
                {choices.segments("How to read the paste")}
            </span>
        }
    };
    let as_linked = move |linked: Subject| {
        let take = move |_| {
            store.edit(Place::Address, |state| state.open_subject(linked.clone()));
            own.receipt.set(None);
        };
        view! {
            <button class="link" on:click=take>
                "Use the link's layout"
            </button>
        }
    };
    let received = move |Receipt { summary, guess, linked, .. }| {
        view! {
            <div class="notice">
                <span role="status">{summary}</span>
                {guess.map(switch)}
                {linked.map(as_linked)}
                <span class="row end">
                    {own.opener(Sheet::Advice, "Why is it slow?")}
                    <button class="link" on:click=move |_| own.receipt.set(None)>
                        "Dismiss"
                    </button>
                </span>
            </div>
        }
    };
    let absent = store.watch(|state| {
        Some(state.subject.file.clone()).filter(|file| !file.is_empty() && state.subject.given.is_none())
    });
    let left_behind = move |file: String| {
        view! {
            <div class="notice">
                <span role="status">
                    "A link cannot carry "<b>{file}</b>
                    ". The layout is kept, but these are not its values: generated ones stand in."
                </span>
                {own.opener(Sheet::Bring, "Open it again")}
            </div>
        }
    };
    view! {
        {move || own.sheet.get().is_none().then(|| own.status())}
        {move || receipt.get().map(received)}
        {move || absent.get().map(left_behind)}
    }
}

#[component]
pub fn Sheets() -> impl IntoView {
    let (own, dialog) = (own(), NodeRef::<Dialog>::new());
    let is_open = memo(move || own.sheet.get().is_some());
    effect(move || match (dialog.get(), is_open.get()) {
        (Some(dialog), true) => _ = dialog.show_modal(),
        (Some(dialog), false) => dialog.close(),
        _ => {}
    });
    let sheets = [(Sheet::Bring, "Your own array"), (Sheet::Advice, "Advice"), (Sheet::Export, "Export")];
    let tabs = Choices::new(
        sheets.map(|(sheet, name)| (Some(sheet), name)),
        move || own.sheet.get(),
        move |sheet| own.sheet.set(sheet),
    );
    let body = move |sheet| match sheet {
        Sheet::Bring => bring::sheet(),
        Sheet::Advice => export::advice(),
        Sheet::Export => export::sheet(),
    };
    view! {
        <dialog node_ref=dialog aria-label="Your own array, advice and export" on:close=move |_| own.sheet.set(None)>
            <div class="row">
                {tabs.segments("Sheet")} <button class="btn end" on:click=move |_| own.sheet.set(None)>
                    "Close"
                </button>
            </div>
            {move || own.sheet.get().map(|sheet| untrack(|| (own.status(), body(sheet))))}
        </dialog>
    }
}
