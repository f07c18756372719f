//! The keys that move through a walk.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use stridelab_lab::state::State;
use wasm_bindgen::JsCast;

use crate::browser;
use crate::store::Store;

/// For as long as the stage in hand lasts.
pub fn listen(store: Store) {
    let keys = window_event_listener(leptos::ev::keydown, move |event| on_key(store, &event));
    on_cleanup(move || keys.remove());
}

fn on_key(store: Store, event: &KeyboardEvent) {
    let element = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
    let within = |selector| element.as_ref().is_some_and(|element| element.matches(selector).unwrap_or(false));
    if event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
        || store.peek(|state| state.is_picture && !state.is_loop())
        || within("input:not([type=range]), select, textarea, .cm-editor *, dialog, dialog *")
    {
        return;
    }
    match event.key().as_str() {
        " " if !within("button, a, summary") || element.as_ref().is_some_and(browser::was_clicked) => {
            store.toggle_play()
        }
        // In slides a clicker turns the page.
        "PageDown" | "PageUp" if store.peek(State::is_presenting) => return,
        key @ ("ArrowRight" | "PageDown" | "ArrowLeft" | "PageUp") => {
            store.playing.set(false);
            store.step_by(if matches!(key, "ArrowRight" | "PageDown") { 1 } else { -1 });
        }
        // The browser closes a definition with it too.
        "Escape" => return store.glance(|state| state.selected = None),
        _ => return,
    }
    event.prevent_default();
}
