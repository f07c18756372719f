//! A lesson as slides. A clicker's forward key first reveals the answer, and then turns the page.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use stridelab_lab::state::Desk;

use super::context::{Learning, learning};
use crate::browser;
use crate::controls::button;

pub fn controls() -> AnyView {
    let learning = learning();
    let keys = window_event_listener(leptos::ev::keydown, move |event: KeyboardEvent| {
        match event.key().as_str() {
            "PageDown" => untrack(|| forward(learning)),
            "PageUp" => learning.back(),
            "Escape" if !event.default_prevented() => learning.move_to(Desk::Lesson),
            _ => return,
        }
        event.prevent_default();
    });
    on_cleanup(move || keys.remove());
    view! {
        <div class="slides row note">
            "Page Down reveals, and then goes on." {button("Reveal or go on", move || untrack(|| forward(learning)))}
            {button("End", move || learning.move_to(Desk::Lesson))}
        </div>
    }
    .into_any()
}

fn forward(learning: Learning) {
    let (key, place) = (learning.opened.read().key(), learning.place.get());
    let is_open = learning.answers().read().get(&key, place).is_none();
    let Some((answer, scene)) = learning.part.get().filter(|_| is_open).and_then(|part| part.revealed()) else {
        return learning.next();
    };
    learning.change_answers(|answers| answers.add(&key, place, &answer));
    learning.store.glance(|state| state.stage(Some(scene.clone())));
    browser::show_soon(".verdict");
}
