//! Turns the mouse or a finger over a picture into what it points at.

use leptos::ev::PointerEvent;
use leptos::prelude::*;
use stridelab::walk::Element;
use stridelab_lab::explore::Pointer;
use stridelab_lab::state::Tab;
use wasm_bindgen::JsCast;

use crate::store::Store;

/// Every drawing of memory.
const MEMORY: &str = ".of-memory";

fn closest(event: &PointerEvent, selector: &str) -> Option<web_sys::Element> {
    event.target()?.dyn_into::<web_sys::Element>().ok()?.closest(selector).ok()?
}

fn under(event: &PointerEvent) -> Option<Pointer> {
    Pointer::named(&closest(event, &format!("[{}]", Pointer::ATTRIBUTE))?.get_attribute(Pointer::ATTRIBUTE)?)
}

pub fn on_over(store: Store) -> impl Fn(PointerEvent) {
    move |event| {
        let pointer = under(&event);
        if event.pointer_type() == "mouse" && store.pointer.get_untracked() != pointer {
            store.pointer.set(pointer);
        }
    }
}

/// A press selects, since a redraw may replace the cell before a click could end on it.
pub fn on_down(store: Store) -> impl Fn(PointerEvent) {
    move |event| {
        let Some(pointer) = under(&event) else { return };
        let offset = match pointer {
            Pointer::Element(Element { offset, .. }) | Pointer::Slot(offset) => Some(offset),
            Pointer::Output(_) => None,
        };
        // A click that answers a question must not light the route to the answer first.
        if store.peek(|state| state.tab == Tab::Learn && state.results_hidden) {
            return store.pressed.set(Some(offset.filter(|_| closest(&event, MEMORY).is_some())));
        }
        let again = offset.is_some() && store.peek(|state| state.selected == offset);
        store.glance(|state| state.selected = offset.filter(|_| !again));
        store.pointer.set((!again).then_some(pointer));
    }
}
