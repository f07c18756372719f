//! The keys and the plot that move every panel, for a walk and for a person's loop.

use std::time::Duration;

use leptos::prelude::*;
use stridelab_lab::pictures::Svg;
use stridelab_lab::state::{SPEEDS, Tab};

use crate::controls::Choices;
use crate::drawing::Drawing;
use crate::reactive::effect;
use crate::store::{Place, store};

const STEP_SECONDS: f64 = 0.7;

#[component]
pub fn Player(
    plot: Callback<f64, Svg>,
    landmark: Signal<&'static str>,
    next_landmark: Callback<(), usize>,
) -> impl IntoView {
    let store = store();
    let speed = store.watch(|state| state.speed);
    effect(move || {
        let tick = move || {
            store.step_by(1);
            if untrack(|| store.step() == store.last_step()) {
                store.playing.set(false);
            }
        };
        if let Some(Ok(timer)) = store
            .playing
            .get()
            .then(|| set_interval_with_handle(tick, Duration::from_secs_f64(STEP_SECONDS / speed.get())))
        {
            on_cleanup(move || timer.clear());
        }
    });
    let go_to = move |step: usize| {
        store.playing.set(false);
        store.go_to(step);
    };
    let icon = |path: Signal<&'static str>| {
        view! {
            <svg width="14" height="14" aria-hidden="true">
                <path class="solid" d=path />
            </svg>
        }
    };
    let play_icon =
        Signal::derive(move || if store.playing.get() { "M2 1h4v12H2zM8 1h4v12H8z" } else { "M3 0l11 7-11 7z" });
    let speeds = Choices::new(
        SPEEDS.map(|speed| (speed, format!("{speed}×"))),
        move || speed.get(),
        move |speed| store.glance(|state| state.speed = speed),
    );
    view! {
        <div class="play">
            <div class="keys row">
                <button class="ico" aria-label="Step back" on:click=move |_| go_to(store.step().saturating_sub(1))>
                    {icon("M1 2h2v10H1zM13 2v10L4 7z".into())}
                </button>
                <button
                    class="ico go"
                    aria-label=move || if store.playing.get() { "Pause" } else { "Play" }
                    on:click=move |_| store.toggle_play()
                >
                    {icon(play_icon)}
                </button>
                <button class="ico" aria-label="Step forward" on:click=move |_| go_to(store.step() + 1)>
                    {icon("M11 2h2v10h-2zM1 2v10l9-5z".into())}
                </button>
                <button class="btn" on:click=move |_| go_to(next_landmark.run(()))>
                    {landmark}
                </button>
                {speeds.menu("Speed")}
            </div>
            <div class="scrubber">
                <Drawing label="The offsets that are read, over time" draw=plot />
                <input
                    type="range"
                    aria-label="Step"
                    min="0"
                    max=move || store.last_step()
                    prop:value=move || store.step()
                    on:input=move |event| go_to(event_target_value(&event).parse().unwrap_or(0))
                />
            </div>
        </div>
    }
}

pub fn counter(label: Signal<&'static str>, count: Signal<String>) -> AnyView {
    view! {
        <p>
            <b>{count}</b>
            <span>{label}</span>
        </p>
    }
    .into_any()
}

pub fn race_it() -> AnyView {
    let store = store();
    let race = move |_| {
        store.playing.set(false);
        store.wants_race.set_value(true);
        store.edit(Place::Address, |state| state.open(Tab::Race));
    };
    view! {
        <button class="btn go race-it" hidden=store.watch(|state| state.tab == Tab::Learn || state.embed) on:click=race>
            "Race it"
        </button>
    }
    .into_any()
}
