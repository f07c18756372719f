//! The one timeline that moves every panel, the choice of walker, and the counters.

use std::time::Duration;

use leptos::prelude::*;
use stridelab::internals::{Counters, Event, Walker};

use super::live;
use super::moment::spots_of;
use super::scene::Scene;
use crate::controls::{Choices, named};
use crate::draw::{Drawing, Svg};
use crate::state::{SPEEDS, Tab};
use crate::store::{Place, store};

const STEP_SECONDS: f64 = 0.7;

#[component]
pub fn Timeline() -> impl IntoView {
    let (store, live) = (store(), live());
    let (speed, walker, embed) =
        (store.watch(|state| state.speed), store.watch(|state| state.walk.walker), store.watch(|state| state.embed));
    let in_lesson = store.watch(|state| state.tab == Tab::Learn);
    Effect::new(move || {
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
    let icon = |path: Signal<&'static str>| view! { <svg width="14" height="14" aria-hidden="true"><path class="solid" d=path /></svg> };
    let play_icon =
        Signal::derive(move || if store.playing.get() { "M2 1h4v12H2zM8 1h4v12H8z" } else { "M3 0l11 7-11 7z" });
    let speeds = Choices::new(
        SPEEDS.map(|speed| (speed, format!("{speed}×"))),
        move || speed.get(),
        move |speed| store.glance(|state| state.speed = speed),
    );
    let walkers = Choices::new(
        named(Walker::ALL),
        move || walker.get(),
        move |walker| {
            store.edit(Place::Walker, |state| (state.walk.walker, state.planner) = (walker, None));
        },
    );
    let counter = move |label: &'static str, pick: fn(&Counters) -> u64| {
        let count = move || live.moment.with(|moment| moment.scene.counters.get(moment.index).map_or(0, pick));
        view! { <p><b>{count}</b><span>{label}</span></p> }
    };
    let steps = move || store.scene.with(|scene| if scene.trace.complete { "steps" } else { "steps traced" });
    view! {
        <footer class:bare=embed>
            <div class="play">
                <div class="keys row">
                    <button class="ico" aria-label="Step back" on:click=move |_| go_to(store.step().saturating_sub(1))>{icon("M1 2h2v10H1zM13 2v10L4 7z".into())}</button>
                    <button class="ico go" aria-label=move || if store.playing.get() { "Pause" } else { "Play" } on:click=move |_| store.toggle_play()>{icon(play_icon)}</button>
                    <button class="ico" aria-label="Step forward" on:click=move |_| go_to(store.step() + 1)>{icon("M11 2h2v10h-2zM1 2v10l9-5z".into())}</button>
                    <button class="btn" on:click=move |_| go_to(store.scene.with(|scene| next_landmark(scene, store.step())))>{move || landmark_name(walker.get())}</button>
                    {speeds.menu("Speed")}
                </div>
                <div class="scrubber">
                    <Drawing label="The offsets that are read, over time" draw=move |width| store.scene.with(|scene| plot(scene, store.step(), width)) />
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
            <Show when=move || !embed.get()>
                {(!in_lesson.get()).then(|| untrack(|| walkers.clone().segments("Walker")))}
                <div class="count">
                    <p><b>{move || format!("{}/{}", store.step(), store.last_step())}</b><span>{steps}</span></p>
                    {counter("carries", |counters| counters.carries)}
                    {counter("divisions", |counters| counters.divisions)}
                    {counter("cache lines (model)", |counters| counters.lines_fetched)}
                </div>
            </Show>
        </footer>
    }
}

fn landmark_name(walker: Walker) -> &'static str {
    match walker {
        Walker::Naive => "Next output",
        Walker::Odometer => "Next carry",
        Walker::Simd => "Next fold",
        Walker::Threads => "Next piece",
        Walker::WebGpu => "Next level",
    }
}

fn next_landmark(scene: &Scene, from: usize) -> usize {
    let steps = &scene.trace.steps;
    let is_landmark = |&at: &usize| match (scene.walk.walker, &steps[at].event) {
        (Walker::Naive, event) => matches!(event, Event::SubArray { .. }),
        // A carry is shown at the step before it, with its arrows; a turn after a plain run is one too.
        (Walker::Odometer, _) => steps
            .get(at + 1)
            .and_then(|next| next.reduced_turn)
            .is_some_and(|turn| turn.wrapped > 0 || scene.tuning.is_on(stridelab::internals::Switch::PlainRun)),
        (Walker::Threads, event) => matches!(event, Event::Piece { .. }),
        (_, event) => matches!(event, Event::Combine { .. }),
    };
    (from + 1..steps.len()).find(is_landmark).unwrap_or(steps.len())
}

/// Offset against time: a ramp is memory read in order, and a saw is memory read by jumps.
fn plot(scene: &Scene, step: usize, width: f64) -> Svg {
    const TOP: f64 = 17.0;
    const BOTTOM: f64 = 42.0;
    let (mut svg, steps) = (Svg::default(), &scene.trace.steps);
    svg.height = 48.0;
    let reads = || steps.iter().enumerate().filter_map(|(at, step)| Some((at, spots_of(step).first()?.offset)));
    let (low, high) = reads().fold((i64::MAX, 0), |(low, high), (_, offset)| (low.min(offset), high.max(offset)));
    let x = |at: usize| 5.0 + (width - 10.0) * at as f64 / steps.len().saturating_sub(1).max(1) as f64;
    let point = |(at, offset): (usize, i64)| {
        (x(at), BOTTOM - (BOTTOM - TOP) * (offset - low) as f64 / (high - low).max(1) as f64)
    };
    svg.text("l xs i3", (5.0, 9.0), "offset over time");
    svg.line("s ahead", reads().map(point));
    svg.line("s ink", reads().take_while(|read| read.0 <= step).map(point));
    svg.line("hair w", [(5.0, 46.0), (width - 5.0, 46.0)]);
    svg.line("s w ink", [(5.0, 46.0), (x(step), 46.0)]);
    let y = reads().take_while(|read| read.0 <= step).last().or(reads().next()).map_or(BOTTOM, |read| point(read).1);
    svg.line("s ink", [(x(step), y), (x(step), 46.0)]);
    svg.dot("now", (x(step), y), 5.0);
    svg
}
