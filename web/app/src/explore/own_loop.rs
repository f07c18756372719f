//! The stage for a person's own loop.

use std::sync::Arc;

use leptos::prelude::*;
use stridelab::trace::Totals;
use stridelab_lab::explore::Replay;
use stridelab_lab::pictures::Svg;
use stridelab_lab::pictures::cache::misses;
use stridelab_lab::pictures::code::loops;
use stridelab_lab::sentences::cache::share_used;
use stridelab_lab::sentences::code::loops::{arrays_note, headline, whole_run};

use super::player::{Player, counter, race_it};
use super::{cache, keys};
use crate::controls::short_screen;
use crate::drawing::Drawing;
use crate::own_loop::{OwnLoop, own_loop};
use crate::reactive::memo;
use crate::store::store;
use crate::text::ToView;

#[component]
pub fn LoopStage() -> impl IntoView {
    let (store, OwnLoop { replay, tally, failure }) = (store(), own_loop());
    keys::listen(store);
    let short = short_screen();
    let said = memo(move || replay.get().map(|it| headline(&it, tally.read().as_ref())).unwrap_or_default());
    let drawing = move |draw: fn(&Replay, f64, bool) -> Svg| {
        move |width| replay.get().map(|it| draw(&it, width, short.get())).unwrap_or_default()
    };
    let whole = memo(move || tally.read().as_ref().map(whole_run));
    let bars = move |width| whole.read().as_ref().map(|(bars, _)| misses(bars, width)).unwrap_or_default();
    let totals = move || replay.get().map_or(Totals::default(), |it| it.cache.totals);
    let used = move || share_used(totals(), store.read(|state| state.walk.cache));
    let steps = move || if replay.get().is_some_and(|it| it.is_whole()) { "steps" } else { "steps traced" };
    view! {
        <main class="explore loop-stage" tabindex="0">
            <section class="say">
                <h1 aria-live=move || {
                    if store.playing.get() { "off" } else { "polite" }
                }>{move || said.get().0.view()}</h1>
                <p>{move || said.get().1.view()}</p>
            </section>
            <section class="arr">
                <h2>"Arrays"<small>{move || replay.get().map(|it| arrays_note(&it))}</small></h2>
                <Drawing label="The arrays that the loop uses" draw=drawing(loops::arrays) />
            </section>
            {cache::panel(Arc::new(move |take| replay.get().into_iter().for_each(|it| take(it.cache_view()))))}
            <section class="mem ruled">
                <h2>"Memory"<small>{move || replay.get().map(|it| loops::memory_name(&it))}</small></h2>
                <Drawing
                    label="The buffer's slots in order"
                    of_memory=true
                    draw=drawing(|replay, width, _| loops::memory(replay, width))
                />
            </section>
            <section class="whole ruled">
                <h2>"The whole run"<small>"misses, in the model"</small></h2>
                <Drawing label="The misses of each loop, by kind" draw=bars />
                <p class="note" role="status">
                    {move || failure.get().or(whole.get().map(|it| it.1)).unwrap_or("Counting…".into())}
                </p>
            </section>
        </main>
        <footer>
            <Player
                plot=Callback::new(drawing(|replay, width, _| loops::plot(replay, width)))
                landmark=Signal::stored("Next miss")
                next_landmark=Callback::new(move |()| replay.get().map_or(0, |it| it.next_miss()))
            />
            <div class="count">
                {counter(
                    Signal::derive(steps),
                    Signal::derive(move || format!("{}/{}", replay.get().map_or(0, |it| it.step), store.last_step())),
                )} {counter("misses (model)".into(), Signal::derive(move || totals().all_misses().to_string()))}
                {counter("of fetched bytes used".into(), Signal::derive(used))}
            </div>
            {race_it()}
        </footer>
    }
}
