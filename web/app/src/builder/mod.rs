//! The sidebar of Explore, which on a phone is a sheet.

mod layout;
mod settings;
mod zip;

use leptos::prelude::*;
use stridelab_lab::state::{Drawn, Section, State};

use crate::controls::fold;
use crate::header::Examples;
use crate::own::{Sheet, own};
use crate::store::store;
use crate::text::ToView;

pub fn section(section: Section) -> AnyView {
    match section {
        Section::Layout => layout::Layout().into_any(),
        Section::View => settings::Expression().into_any(),
        Section::Reduction => settings::Reduction().into_any(),
        Section::Data => settings::Data().into_any(),
        Section::Walker => settings::Walking().into_any(),
    }
}

#[component]
pub fn Builder(children: Children) -> impl IntoView {
    let store = store();
    let has_array = store.watch(|state| state.code.is_none() || state.drawn().and_then(Drawn::built).is_some());
    let (has_work, combines) = (store.watch(State::has_work), store.watch(|state| state.subject.kind.combines()));
    view! {
        <aside class="builder" class:open=store.editing aria-label="Builder">
            <div class="row phone">
                <Examples />
                {own().opener(Sheet::Bring, "Your own array")}
                <button class="btn end" on:click=move |_| store.editing.set(false)>
                    "Done"
                </button>
            </div>
            <Show when=move || combines.get()>{zip::lined_up()}</Show>
            <div class="sections" hidden=move || !has_array.get()>
                {section(Section::Layout)}
                {fold("Operation", (section(Section::View), section(Section::Reduction)).into_any())}
                {fold("Type and values", section(Section::Data))}
                <div hidden=move || !has_work.get()>{fold("Optimisations", section(Section::Walker))}</div>
            </div>
            {children()}
        </aside>
    }
}

/// On a phone: what is being reduced, and the button that raises the sheet.
#[component]
pub fn Summary() -> impl IntoView {
    let store = store();
    let has_code = store.watch(|state| state.code.is_some());
    view! {
        <div class="sum phone">
            <div>
                <p hidden=has_code>{move || store.scene.with(|scene| scene.subject.sentence()).view()}</p>
                <p class="m note">{move || store.read(|state| state.subject.layout_line()).view()}</p>
            </div>
            <button
                class="btn end"
                aria-expanded=move || store.editing.get().to_string()
                on:click=move |_| store.editing.update(|up| *up = !*up)
            >
                "Edit"
            </button>
        </div>
    }
}
