//! The playground. It shows what `web/lab` makes of the state, and sends edits back.

mod browser;
mod builder;
mod controls;
mod drawing;
mod engine;
mod explore;
mod field;
mod header;
mod history;
mod learn;
mod offers;
mod own;
mod own_loop;
mod race;
mod reactive;
mod reader;
mod source;
mod store;
mod text;

use leptos::prelude::*;
use stridelab_lab::state::{State, Tab};

use controls::Complaint;
use store::{Place, Store};

fn main() {
    std::panic::set_hook(Box::new(|panic| browser::report_panic(&panic.to_string())));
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
    own::Own::provide(store).listen();
    learn::Progress::provide();
    let (tab, is_bare) = (store.watch(|state| state.tab), store.watch(|state| state.embed || state.is_presenting()));
    view! {
        <Show when=move || !is_bare.get()>
            <header::Header />
        </Show>
        <div class="banner">
            <Complaint place=Place::Address />
            <learn::WayBack />
            <own::Notices />
            {move || (tab.get() == Tab::Explore).then(|| (own::ViewSteps(), own::Pictures()))}
        </div>
        {move || match tab.get() {
            Tab::Explore => explore::Explore().into_any(),
            Tab::Race => race::Race().into_any(),
            Tab::Learn => learn::Learn().into_any(),
        }}
        <own::Sheets />
        <text::Definitions />
    }
}
