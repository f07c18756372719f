//! The Explore tab: which stage is shown, and which panels are on it.

mod cache;
mod context;
mod depth;
mod headline;
mod keys;
mod own_loop;
mod panels;
mod plan;
mod player;
mod pointing;
mod still;
mod timeline;
mod warps;

use leptos::html::Main;
use leptos::prelude::*;
use stridelab::plan::Target;
use stridelab_lab::explore::{Focus, Moment};
use stridelab_lab::state::{Panel, Tab};
use web_sys::AbortController;

use crate::browser;
use crate::builder::{Builder, Summary};
use crate::controls::{Choices, short_screen};
use crate::own_loop::OwnLoop;
use crate::reactive::{effect, memo};
use crate::source::{Doors, Source};
use crate::store::store;
use context::Live;

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    /// Everything, with the walker beside the array.
    Roomy,
    /// The walker's picture is large, and shares the lower half with Plan.
    Wide,
    /// Array and memory, and the rest behind tabs.
    Short,
    /// Several arrays side by side, on which the walk is drawn.
    Zip,
    /// The arrays and their memory, with no walk.
    Picture,
    Compare,
    Warps,
    /// Only the panels that the address names.
    Chosen,
}

#[component]
pub fn Explore() -> impl IntoView {
    let bare = store().watch(|state| state.embed || !state.panels.is_empty());
    OwnLoop::provide(store());
    let store = store();
    effect(move || {
        if let Some(state) = store.read(|state| (state.tab == Tab::Explore).then(|| state.clone())) {
            store.explored.set_value(Some(state));
        }
    });
    view! {
        <Show when=move || !bare.get()>
            <div class="side">
                <Source />
                <Summary />
                <Builder>
                    <Doors />
                </Builder>
            </div>
        </Show>
        {stage()}
    }
}

/// Whichever stage suits the state. Learn shows it too.
pub fn stage() -> AnyView {
    let shown = store().watch(|state| (state.has_work(), state.is_loop()));
    let stage = move || match shown.get() {
        (true, _) => Stage().into_any(),
        (_, true) => own_loop::LoopStage().into_any(),
        _ => still::Still().into_any(),
    };
    stage.into_any()
}

/// The live panels of a walk, and their timeline.
#[component]
fn Stage() -> impl IntoView {
    let store = store();
    let step = memo(move || store.step());
    let is_picture = store.watch(|state| state.is_picture);
    let now = move || {
        if is_picture.get() || store.warps.read().is_some() {
            Moment::at_rest(store.scene.get())
        } else {
            Moment::new(store.scene.get(), step.get())
        }
    };
    let moment = Memo::new_with_compare(move |_| now(), |_, _| true);
    let selected = store.watch(|state| state.selected);
    // The route to an element is what this panel holds back, also where a larger array is drawn in its place.
    let hides_route = store.watch(|state| state.results_hidden && state.panels.contains(&Panel::Routes));
    let focus = memo(move || match hides_route.get() {
        true => Focus::default(),
        false => moment.with(|moment| Focus::new(moment, store.pointer.get(), selected.get())),
    });
    let short = short_screen();
    let cramped = memo(move || short.get() || store.read(|state| !state.panels.is_empty()));
    provide_context(Live { moment, focus, short: cramped.into() });
    keys::listen(store);

    let (chosen, show) = (store.watch(|state| state.panels.clone()), store.watch(|state| state.show));
    let wide = store.watch(|state| !matches!(state.walk.walker, Target::Naive | Target::Odometer));
    let shows_warps = memo(move || store.warps.read().is_some());
    let arrangement = memo(move || match () {
        () if !chosen.read().is_empty() => Arrangement::Chosen,
        () if show.get() == Panel::Compare => Arrangement::Compare,
        () if shows_warps.get() => Arrangement::Warps,
        () if is_picture.get() => Arrangement::Picture,
        () if store.scene.read().is_zip() => Arrangement::Zip,
        () if short.get() => Arrangement::Short,
        () if wide.get() => Arrangement::Wide,
        () => Arrangement::Roomy,
    });
    let shared = memo(move || match arrangement.get() {
        Arrangement::Short => vec![(Panel::Walk, "Walk"), (Panel::Plan, "Plan"), (Panel::Code, "Code")],
        Arrangement::Wide => vec![(Panel::Walk, "Walk"), (Panel::Plan, "Plan")],
        _ => Vec::new(),
    });
    let on_top =
        move || if shared.read().iter().any(|(panel, _)| *panel == show.get()) { show.get() } else { Panel::Walk };
    let in_lesson = store.watch(|state| state.tab == Tab::Learn);
    let visible = move |panel: Panel| match arrangement.get() {
        Arrangement::Chosen => chosen.read().contains(&panel),
        Arrangement::Compare => panel == Panel::Compare,
        Arrangement::Warps => panel == Panel::Warps,
        Arrangement::Picture => matches!(panel, Panel::Array | Panel::Memory),
        _ if panel == Panel::Cache => !in_lesson.get(),
        Arrangement::Zip if panel == Panel::Walk => false,
        _ if shared.read().iter().any(|(sharing, _)| *sharing == panel) => on_top() == panel,
        _ => !matches!(panel, Panel::Compare | Panel::Routes | Panel::Warps),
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
        Arrangement::Short if wide.get() => "explore short-stage tall-walker",
        Arrangement::Short => "explore short-stage",
        Arrangement::Zip => "explore zip-stage",
        Arrangement::Picture | Arrangement::Compare | Arrangement::Warps => "explore single",
        Arrangement::Chosen => "explore single chosen",
    };
    // Only a lesson leaves the timeline out: elsewhere it is how the walk is chosen.
    let is_still = memo(move || {
        let still = |panel: &Panel| {
            *panel == Panel::Routes || (in_lesson.get() && matches!(panel, Panel::Plan | Panel::Compare))
        };
        arrangement.get() == Arrangement::Chosen && chosen.read().iter().all(still)
    });
    let stage = NodeRef::<Main>::new();
    fill_screen_when(stage, move || !chosen.read().is_empty() && !in_lesson.get());
    view! {
        <main
            node_ref=stage
            class=class
            tabindex="0"
            on:pointerover=pointing::on_over(store)
            on:pointerleave=move |_| store.pointer.set(None)
            on:pointerdown=pointing::on_down(store)
        >
            <Show when=move || arrangement.get() != Arrangement::Compare && !is_still.get()>
                <headline::Headline />
            </Show>
            <Show when=move || (arrangement.get() == Arrangement::Compare || is_still.get()) && !in_lesson.get()>
                <headline::Reveal />
            </Show>
            {panel(Panel::Routes, panels::routes)}
            {panel(Panel::Array, panels::array)}
            {panel(Panel::Memory, panels::memory)}
            {switcher}
            {panel(Panel::Walk, panels::walker)}
            {panel(Panel::Plan, plan::panel)}
            {panel(Panel::Code, panels::code)}
            {panel(Panel::Cache, cache::of_walk)}
            {panel(Panel::Compare, plan::comparison)}
            {panel(Panel::Warps, warps::panel)}
        </main>
        <Show when=move || {
            !is_still.get()
        }>{move || if shows_warps.get() { untrack(warps::timeline) } else { timeline::Timeline().into_any() }}</Show>
    }
}

/// Each new scene is fitted afresh, since it may need less room.
fn fill_screen_when(stage: NodeRef<Main>, is_wanted: impl Fn() -> bool + 'static) {
    let (store, stop) = (store(), StoredValue::new_local(None::<AbortController>));
    let stop_fitting = move || _ = stop.try_update_value(|stop| stop.take().map(|stop| stop.abort()));
    on_cleanup(stop_fitting);
    effect(move || {
        stop_fitting();
        let (Some(stage), true, Ok(abort)) = (stage.get(), is_wanted(), AbortController::new()) else { return };
        store.scene.track();
        browser::fill_screen(&stage, &abort.signal());
        stop.set_value(Some(abort));
    });
}
