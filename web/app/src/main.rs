//! The playground. It draws what the library plans and traces, and decides nothing about arrays.

mod browser;
mod builder;
mod controls;
mod draw;
mod engine;
mod explore;
mod glossary;
mod header;
mod history;
mod learn;
mod own;
mod race;
mod shelf;
mod state;
mod store;
mod words;

use leptos::prelude::*;

use controls::Complaint;
use state::{State, Tab};
use store::{Place, Store};

fn main() {
    browser::restore_theme();
    wasm_bindgen_futures::spawn_local(async {
        browser::settle_hosting(State::from_address(&history::History::fragment()).is_ok_and(|state| state.embed))
            .await;
        if let Some(placeholder) = document().get_element_by_id("loading") {
            placeholder.remove();
        }
        leptos::mount::mount_to_body(App);
    });
}

#[component]
fn App() -> impl IntoView {
    let store = Store::provide();
    race::Races::provide();
    own::Own::provide(store);
    learn::Progress::provide();
    let (tab, embed) = (store.watch(|state| state.tab), store.watch(|state| state.embed));
    view! {
        <Show when=move || !embed.get()>
            <header::Header />
        </Show>
        <div class="banner">
            <Complaint place=Place::Address />
            <own::Notices />
            {move || (tab.get() == Tab::Explore).then(|| (own::ViewSteps(), own::Pictures()))}
        </div>
        {move || match tab.get() {
            Tab::Explore => explore::Explore().into_any(),
            Tab::Race => race::Race().into_any(),
            Tab::Learn => learn::Learn().into_any(),
        }}
        <own::Sheets />
        <glossary::Definitions />
    }
}
