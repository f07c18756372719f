use leptos::prelude::*;
use stridelab_lab::state::DOORS;

use crate::store::{Place, store};

/// Ways in for a newcomer.
#[component]
pub fn Doors() -> impl IntoView {
    let store = store();
    let door = move |(title, about, code): (&'static str, &'static str, &'static str)| {
        let open = move |_| {
            store.editing.set(false);
            if code.is_empty() {
                store.edit(Place::Address, |state| state.open_lesson(0, ""));
            } else {
                store.open_code(code, None);
            }
        };
        view! {
            <button on:click=open>
                <b>{title}"\u{a0}→"</b>
                <span class="note">{about}</span>
            </button>
        }
    };
    view! {
        <div class="doors" hidden=store.watch(|state| state.walk.version == 1)>
            {DOORS.map(door)}
        </div>
    }
}
