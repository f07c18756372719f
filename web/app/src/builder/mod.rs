//! The sidebar of Explore, which on a phone is a sheet.

mod layout;
mod settings;

use leptos::prelude::*;

use crate::header::Examples;
use crate::own::{Sheet, own};
use crate::store::store;

stridelab::named_enum! {
    Section, "control" { Layout = "layout", View = "view", Reduction = "reduction", Data = "data", Walker = "walker", }
}

impl Section {
    pub fn view(self) -> AnyView {
        match self {
            Self::Layout => layout::Layout().into_any(),
            Self::View => settings::Expression().into_any(),
            Self::Reduction => settings::Reduction().into_any(),
            Self::Data => settings::Data().into_any(),
            Self::Walker => settings::Walking().into_any(),
        }
    }
}

#[component]
pub fn Builder() -> impl IntoView {
    let store = store();
    view! {
        <aside class="builder" class:open=store.editing aria-label="Builder">
            <div class="row phone">
                <Examples />
                {own().opener(Sheet::Bring, "Your own array")}
                {own().opener(Sheet::Export, "Export")}
                <button class="btn end" on:click=move |_| store.editing.set(false)>"Done"</button>
            </div>
            {Section::ALL.iter().map(|section| section.view()).collect_view()}
            <p class="note foot desk">"Drag a number to scrub it."<br />"Space plays, arrow keys step."</p>
        </aside>
    }
}

/// On a phone: what is being reduced, and the button that raises the sheet.
#[component]
pub fn Summary() -> impl IntoView {
    let store = store();
    view! {
        <div class="sum phone">
            <div>
                <p>{move || store.scene.with(|scene| scene.subject.sentence()).view()}</p>
                <p class="m note">{move || store.scene.with(|scene| scene.subject.layout_line()).view()}</p>
            </div>
            <button class="btn end" aria-expanded=move || store.editing.get().to_string() on:click=move |_| store.editing.update(|up| *up = !*up)>
                "Edit"
            </button>
        </div>
    }
}
