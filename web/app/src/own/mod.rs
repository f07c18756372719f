//! Your own array: what is pasted or dropped on the page, and what can be taken away from it.

mod arrivals;
mod bring;
mod export;
mod picture;
mod steps;

use leptos::html::Dialog;
use leptos::prelude::*;
use stridelab::internals::{Library, PasteReading};
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, File};

use crate::browser;
use crate::controls::Choices;
use crate::store::{Store, store};
pub use bring::file_picker;
pub use picture::Pictures;
pub use steps::ViewSteps;

#[derive(Clone, Copy, PartialEq)]
pub enum Sheet {
    Bring,
    Advice,
    Export,
}

/// What has just arrived, for as long as its layout is on screen.
#[derive(Clone, Default, PartialEq)]
struct Receipt {
    summary: String,
    /// The paste, the ways to read it, and the way that was taken.
    choice: Option<(String, Vec<PasteReading>, PasteReading)>,
    layout: Option<stridelab::View>,
}

#[derive(Clone, Copy)]
pub struct Own {
    store: Store,
    pub sheet: RwSignal<Option<Sheet>>,
    library: RwSignal<Library>,
    receipt: RwSignal<Option<Receipt>>,
    failure: RwSignal<Option<String>>,
    /// What is being read, and how far that has got.
    progress: RwSignal<Option<(String, f64)>>,
    listing: RwSignal<Option<arrivals::Listing>, LocalStorage>,
    abort: StoredValue<Option<AbortController>, LocalStorage>,
}

pub fn own() -> Own {
    expect_context()
}

impl Own {
    pub fn provide(store: Store) {
        let own = Self {
            store,
            sheet: RwSignal::new(None),
            library: RwSignal::new(Library::NumPy),
            receipt: RwSignal::new(None),
            failure: RwSignal::new(None),
            progress: RwSignal::new(None),
            listing: RwSignal::new_local(None),
            abort: StoredValue::new_local(None),
        };
        provide_context(own);
        if !store.peek(|state| state.embed) {
            let on_text = Closure::<dyn Fn(String)>::new(move |text| own.take_text(text, None));
            let on_file = Closure::<dyn Fn(File)>::new(move |file| own.take_file(file));
            browser::listen_for_arrivals(on_text.into_js_value(), on_file.into_js_value());
        }
    }

    pub fn opener(self, sheet: Sheet, label: &'static str) -> AnyView {
        view! { <button class="link" on:click=move |_| self.sheet.set(Some(sheet))>{label}</button> }.into_any()
    }

    /// Progress and refusals, which show in the sheet while it is open.
    fn status(self) -> AnyView {
        let progress = Memo::new(move |_| self.progress.get().map(|(what, _)| what));
        let reading = move |what: String| {
            view! {
                <div class="notice">
                    <span>"Reading "{what}</span>
                    <progress aria-label="Progress" value=move || self.progress.get().map_or(0.0, |progress| progress.1)></progress>
                    <button class="link" on:click=move |_| self.cancel()>"Cancel"</button>
                </div>
            }
        };
        let refusal = move |message: String| {
            view! {
                <div class="complaint row">
                    <p role="alert">{message}"."</p>
                    <button class="link end" on:click=move |_| self.failure.set(None)>"Dismiss"</button>
                </div>
            }
        };
        view! { {move || progress.get().map(reading)}{move || self.failure.get().map(refusal)} }.into_any()
    }
}

fn reading_name(reading: PasteReading) -> String {
    match (reading, reading.element()) {
        (_, Some(dtype)) => format!("bytes of {dtype}"),
        (PasteReading::Shape, _) => "a shape".into(),
        (other, _) => other.name().into(),
    }
}

/// Under the header: what was read, any guess with its switch, and what a link has left behind.
#[component]
pub fn Notices() -> impl IntoView {
    let (own, store) = (own(), store());
    let layout = store.watch(|state| state.subject.base().view().ok());
    let receipt = Memo::new(move |_| own.receipt.get().filter(|receipt| receipt.layout == layout.get()));
    let switch = move |(text, readings, chosen): (String, Vec<PasteReading>, PasteReading)| {
        let lead =
            if readings.contains(&PasteReading::Shape) { "A guess: the list is" } else { "A guess: the strides count" };
        let options = readings.into_iter().map(|reading| (reading, reading_name(reading)));
        let choices = Choices::new(options, move || chosen, move |reading| own.take_text(text.clone(), Some(reading)));
        view! { <span class="row"><b>{lead}</b>{choices.segments("How to read the paste")}</span> }
    };
    let received = move |Receipt { summary, choice, .. }| {
        view! {
            <div class="notice">
                <span role="status">{summary}</span>
                {choice.map(switch)}
                <span class="row end">
                    {own.opener(Sheet::Advice, "Why is it slow?")}
                    <button class="link" on:click=move |_| own.receipt.set(None)>"Dismiss"</button>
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
                <span role="status">"A link cannot carry "<b>{file}</b>". The layout is kept, but these values are made up."</span>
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
    let is_open = Memo::new(move |_| own.sheet.get().is_some());
    Effect::new(move || match (dialog.get(), is_open.get()) {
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
                {tabs.segments("Sheet")}
                <button class="btn end" on:click=move |_| own.sheet.set(None)>"Close"</button>
            </div>
            {move || own.sheet.get().map(|sheet| untrack(|| (own.status(), body(sheet))))}
        </dialog>
    }
}
