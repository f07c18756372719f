//! The Explore tab: which panels are on the stage, and the keys that move through the walk.

mod array;
mod code;
mod headline;
mod memory;
mod moment;
mod output;
mod plan;
mod pointing;
mod routes;
mod scene;
mod timeline;
mod tracks;
mod walkers;

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use stridelab::internals::Walker;
use wasm_bindgen::JsCast;

use crate::builder::{Builder, Summary};
use crate::controls::{Choices, media};
use crate::state::{Panel, Tab};
use crate::store::store;
use moment::Moment;
pub use moment::spots_of;
pub use pointing::Pointer;
pub use scene::{CACHE_LINES, MOST_STEPS, Route, Scene};

/// What every panel of Explore draws from.
#[derive(Clone, Copy)]
struct Live {
    moment: Memo<Moment>,
    focus: Memo<pointing::Focus>,
    /// Whether height is scarce, as in a low window or in large type.
    short: Signal<bool>,
}

fn live() -> Live {
    expect_context()
}

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    /// Everything, with the walker beside the array.
    Roomy,
    /// The walker's picture is large, and shares the lower half with Plan.
    Wide,
    /// Array and memory, and the rest behind tabs.
    Short,
    Compare,
    /// Only the panels that the address names.
    Chosen,
}

#[component]
pub fn Explore() -> impl IntoView {
    let bare = store().watch(|state| state.embed || !state.panels.is_empty());
    view! {
        <Show when=move || !bare.get()>
            <Summary />
            <Builder />
        </Show>
        <Stage />
    }
}

/// The live panels and their timeline, which Learn shows too.
#[component]
pub fn Stage() -> impl IntoView {
    let store = store();
    let step = Memo::new(move |_| store.step());
    let moment = Memo::new_with_compare(move |_| Moment::new(store.scene.get(), step.get()), |_, _| true);
    let selected = store.watch(|state| state.selected);
    let focus =
        Memo::new(move |_| moment.with(|moment| pointing::Focus::new(moment, store.pointer.get(), selected.get())));
    let short = media("(min-width: 1100px) and (max-height: 780px)");
    let cramped = Memo::new(move |_| short.get() || store.read(|state| !state.panels.is_empty()));
    provide_context(Live { moment, focus, short: cramped.into() });
    let keys = window_event_listener(leptos::ev::keydown, move |event| on_key(store, &event));
    on_cleanup(move || keys.remove());

    let (chosen, show) = (store.watch(|state| state.panels.clone()), store.watch(|state| state.show));
    let wide = store.watch(|state| !matches!(state.walk.walker, Walker::Naive | Walker::Odometer));
    let arrangement = Memo::new(move |_| match () {
        () if !chosen.read().is_empty() => Arrangement::Chosen,
        () if show.get() == Panel::Compare => Arrangement::Compare,
        () if short.get() => Arrangement::Short,
        () if wide.get() => Arrangement::Wide,
        () => Arrangement::Roomy,
    });
    let shared = Memo::new(move |_| match arrangement.get() {
        Arrangement::Short => vec![(Panel::Walk, "Walk"), (Panel::Plan, "Plan"), (Panel::Code, "Code")],
        Arrangement::Wide => vec![(Panel::Walk, "Walk"), (Panel::Plan, "Plan")],
        _ => Vec::new(),
    });
    let on_top =
        move || if shared.read().iter().any(|(panel, _)| *panel == show.get()) { show.get() } else { Panel::Walk };
    let visible = move |panel: Panel| match arrangement.get() {
        Arrangement::Chosen => chosen.read().contains(&panel),
        Arrangement::Compare => panel == Panel::Compare,
        _ if shared.read().iter().any(|(sharing, _)| *sharing == panel) => on_top() == panel,
        _ => !matches!(panel, Panel::Compare | Panel::Routes),
    };
    let panel =
        move |panel: Panel, draw: fn() -> AnyView| view! { <Show when=move || visible(panel)>{untrack(draw)}</Show> };
    let switcher = move || {
        let choices = Choices::new(shared.get(), on_top, move |panel| store.glance(|state| state.show = panel));
        (!shared.read().is_empty()).then(|| view! { <div class="switcher">{choices.segments("Panel")}</div> })
    };
    let class = move || match arrangement.get() {
        Arrangement::Roomy => "explore roomy-stage",
        Arrangement::Wide => "explore wide-stage",
        Arrangement::Short => "explore short-stage",
        Arrangement::Compare => "explore single",
        Arrangement::Chosen => "explore single chosen",
    };
    // Only a lesson leaves the timeline out: elsewhere it is how the walk is chosen.
    let in_lesson = store.watch(|state| state.tab == Tab::Learn);
    let is_still = Memo::new(move |_| {
        let still = |panel: &Panel| {
            *panel == Panel::Routes || (in_lesson.get() && matches!(panel, Panel::Plan | Panel::Compare))
        };
        arrangement.get() == Arrangement::Chosen && chosen.read().iter().all(still)
    });
    view! {
        <main class=class tabindex="0" on:pointerover=pointing::on_over(store) on:pointerleave=move |_| store.pointer.set(None) on:pointerdown=pointing::on_down(store)>
            <Show when=move || arrangement.get() != Arrangement::Compare && !is_still.get()>
                <headline::Headline />
            </Show>
            {panel(Panel::Routes, routes::panel)}
            {panel(Panel::Array, array::panel)}
            {panel(Panel::Memory, memory::panel)}
            {switcher}
            {panel(Panel::Walk, walkers::panel)}
            {panel(Panel::Plan, plan::panel)}
            {panel(Panel::Code, code::panel)}
            {panel(Panel::Compare, plan::comparison)}
        </main>
        <Show when=move || !is_still.get()>
            <timeline::Timeline />
        </Show>
    }
}

fn on_key(store: crate::store::Store, event: &KeyboardEvent) {
    let within = |selector| {
        let element = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
        element.is_some_and(|element| element.matches(selector).unwrap_or(false))
    };
    if event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
        || within("input:not([type=range]), select, dialog, dialog *")
    {
        return;
    }
    match event.key().as_str() {
        " " if !within("button, a") => store.toggle_play(),
        key @ ("ArrowRight" | "PageDown" | "ArrowLeft" | "PageUp") => {
            store.playing.set(false);
            store.step_by(if matches!(key, "ArrowRight" | "PageDown") { 1 } else { -1 });
        }
        "Escape" => store.glance(|state| state.selected = None),
        _ => return,
    }
    event.prevent_default();
}
