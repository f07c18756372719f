//! The timeline of a built-in walk, and its counters.

use leptos::prelude::*;
use stridelab::trace::Counters;
use stridelab_lab::explore::{landmark_name, next_landmark};
use stridelab_lab::pictures::timeline::plot;

use super::context::live;
use super::player::{Player, counter, race_it};
use crate::store::store;

#[component]
pub fn Timeline() -> impl IntoView {
    let (store, live) = (store(), live());
    let embed = store.watch(|state| state.embed);
    let is_picture = store.watch(|state| state.is_picture);
    let count = move |label: &'static str, pick: fn(&Counters) -> u64| {
        counter(
            label.into(),
            Signal::derive(move || {
                live.moment.with(|moment| moment.scene.counters.get(moment.index).map_or(0, pick)).to_string()
            }),
        )
    };
    let steps =
        Signal::derive(move || store.scene.with(|scene| if scene.trace.complete { "steps" } else { "steps traced" }));
    view! {
        <footer class:bare=embed>
            <Show when=move || !is_picture.get()>
                <Player
                    plot=Callback::new(move |width| store.scene.with(|scene| plot(scene, store.step(), width)))
                    landmark=Signal::derive(move || store.scene.with(|scene| landmark_name(scene)))
                    next_landmark=Callback::new(move |()| store.scene.with(|scene| next_landmark(scene, store.step())))
                />
            </Show>
            <Show when=move || !embed.get()>
                <div class="count" hidden=is_picture>
                    {counter(steps, Signal::derive(move || format!("{}/{}", store.step(), store.last_step())))}
                    {count("carries", |counters| counters.carries)}
                    {count("divisions", |counters| counters.divisions)}
                    {count("cache lines (model)", |counters| counters.lines_fetched)}
                </div>
                {race_it()}
            </Show>
        </footer>
    }
}
