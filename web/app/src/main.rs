//! The playground. It draws what the library plans and traces, and decides nothing about arrays.

mod browser;
mod builder;
mod controls;
mod draw;
mod explore;
mod glossary;
mod header;
mod history;
mod learn;
mod race;
mod state;
mod store;
mod words;

use leptos::prelude::*;

use controls::Complaint;
use state::Tab;
use store::{Place, Store};

fn main() {
    browser::restore_theme();
    if let Some(placeholder) = document().get_element_by_id("loading") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(App);
}

#[component]
fn App() -> impl IntoView {
    let store = Store::provide();
    race::Races::provide();
    let (tab, embed) = (store.watch(|state| state.tab), store.watch(|state| state.embed));
    view! {
        <Show when=move || !embed.get()>
            <header::Header />
        </Show>
        <div class="banner"><Complaint place=Place::Address /></div>
        {move || match tab.get() {
            Tab::Explore => explore::Explore().into_any(),
            Tab::Race => race::Race().into_any(),
            Tab::Learn => learn::Learn().into_any(),
        }}
        <glossary::Definitions />
    }
}
