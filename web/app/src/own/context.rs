//! The open sheet, what has arrived, and the one reading that may be under way.

use leptos::prelude::*;
use stridelab::code::Library;
use stridelab::{DType, View};
use stridelab_lab::own::Receipt;
use stridelab_protocol::{Failure, Open};
use web_sys::{AbortController, File};

use crate::engine::Caller;
use crate::reactive::memo;
use crate::store::Store;

#[derive(Clone, Copy, PartialEq)]
pub enum Sheet {
    Bring,
    Advice,
    Export,
}

#[derive(Clone)]
pub struct Listed {
    pub name: String,
    pub view: View,
    /// Or why it cannot be loaded.
    pub dtype: std::result::Result<DType, String>,
}

#[derive(Clone)]
pub struct Listing {
    pub file: File,
    pub source: Open,
    pub entries: Vec<Listed>,
}

pub type Arrived = std::result::Result<(), Failure>;

#[derive(Clone, Copy)]
pub struct Own {
    /// The name and the text of the lesson that was last opened from a file.
    pub lesson_file: RwSignal<Option<(String, String)>>,
    pub(super) store: Store,
    pub sheet: RwSignal<Option<Sheet>>,
    pub library: RwSignal<Library>,
    pub(super) receipt: RwSignal<Option<Receipt>>,
    pub(super) failure: RwSignal<Option<String>>,
    /// What is being read, and how far that has got.
    pub(super) progress: RwSignal<Option<(String, f64)>>,
    pub(super) listing: RwSignal<Option<Listing>, LocalStorage>,
    pub(super) abort: StoredValue<Option<AbortController>, LocalStorage>,
}

pub fn own() -> Own {
    expect_context()
}

impl Own {
    pub fn provide(store: Store) -> Self {
        let own = Self {
            store,
            sheet: RwSignal::new(None),
            library: RwSignal::new(Library::NumPy),
            receipt: RwSignal::new(None),
            failure: RwSignal::new(None),
            progress: RwSignal::new(None),
            lesson_file: RwSignal::new(None),
            listing: RwSignal::new_local(None),
            abort: StoredValue::new_local(None),
        };
        provide_context(own);
        own
    }

    pub fn opener(self, sheet: Sheet, label: &'static str) -> AnyView {
        view! {
            <button class="link" on:click=move |_| self.sheet.set(Some(sheet))>
                {label}
            </button>
        }
        .into_any()
    }

    /// Progress and refusals, which show in the sheet while it is open.
    pub fn status(self) -> AnyView {
        let progress = memo(move || self.progress.get().map(|(what, _)| what));
        let reading = move |what: String| {
            view! {
                <div class="notice">
                    <span>"Reading "{what}</span>
                    <progress
                        aria-label="Progress"
                        value=move || self.progress.get().map_or(0.0, |progress| progress.1)
                    ></progress>
                    <button class="link" on:click=move |_| self.cancel()>
                        "Cancel"
                    </button>
                </div>
            }
        };
        let refusal = move |message: String| {
            view! {
                <div class="complaint row">
                    <p role="alert">{message}"."</p>
                    <button class="link end" on:click=move |_| self.failure.set(None)>
                        "Dismiss"
                    </button>
                </div>
            }
        };
        view! {
            {move || progress.get().map(reading)}
            {move || self.failure.get().map(refusal)}
        }
        .into_any()
    }

    pub fn cancel(self) {
        self.abort.with_value(|abort| abort.as_ref().map(AbortController::abort));
        self.progress.set(None);
    }

    /// Runs one job in place of any other. Its progress is counted against `bytes`.
    pub fn read(self, what: String, bytes: u64, job: impl AsyncFnOnce(Caller) -> Arrived + 'static) {
        self.cancel();
        let Ok(abort) = AbortController::new() else { return };
        let signal = abort.signal();
        self.abort.set_value(Some(abort));
        self.failure.set(None);
        self.progress.set(Some((what.clone(), 0.0)));
        let advance = move |done: f64| {
            self.progress
                .update(|progress| progress.iter_mut().for_each(|(_, part)| *part = done / bytes.max(1) as f64))
        };
        wasm_bindgen_futures::spawn_local(async move {
            let outcome = job(Caller::new(signal.clone(), advance)).await;
            if !signal.aborted() {
                self.progress.set(None);
                self.failure.set(outcome.err().map(|failure| format!("Could not read {what}: {}", failure.message)));
            }
        });
    }
}
