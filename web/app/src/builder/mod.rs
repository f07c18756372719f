//! The sidebar of Explore, which on a phone is a sheet.

mod layout;
mod settings;

use leptos::prelude::*;

use crate::header::Examples;
use crate::store::store;

#[component]
pub fn Builder() -> impl IntoView {
    let store = store();
    view! {
        <aside class="builder" class:open=store.editing aria-label="Builder">
            <div class="row phone">
                <Examples />
                <button class="btn end" on:click=move |_| store.editing.set(false)>"Done"</button>
            </div>
            <layout::Layout />
            <settings::Reduction />
            <settings::Data />
            <settings::Walking />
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
