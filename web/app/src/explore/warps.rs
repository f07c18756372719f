//! The GPU's kernels side by side: one load by a warp of each.

use leptos::prelude::*;
use stridelab_lab::explore::{WarpKernel, Warps};
use stridelab_lab::pictures::warp::{draw, plot};
use stridelab_lab::sentences::warps::{caption, kernel_note, kernel_title, sectors_used};
use stridelab_lab::state::Tab;

use super::context::live;
use super::player::{Player, counter, race_it};
use crate::drawing::Drawing;
use crate::reactive::memo;
use crate::store::{Place, store};

pub fn panel() -> AnyView {
    let store = store();
    let count = memo(move || store.warps.read().as_ref().map_or(0, |warps| warps.kernels.len()));
    (move || (0..count.get()).map(|place| untrack(|| kernel(place))).collect_view()).into_any()
}

fn kernel(place: usize) -> AnyView {
    let (store, live) = (store(), live());
    let of_kernel = move || store.warps.get().filter(|warps| place < warps.kernels.len());
    let text = move |say: fn(&Warps, &WarpKernel, usize) -> Option<String>| {
        move || of_kernel().and_then(|warps| say(&warps, &warps.kernels[place], store.step()))
    };
    let drawing = move |width| {
        of_kernel().map(|it| draw(&it, &it.kernels[place], store.step(), width, live.short.get())).unwrap_or_default()
    };
    let walk = move |_| {
        let Some(warps) = untrack(of_kernel) else { return };
        store.playing.set(false);
        store.edit(Place::Walker, |state| state.walk_kernel(warps.kernels[place].rung, warps.tiling(place)));
    };
    let is_hidden = store.watch(|state| state.results_hidden);
    view! {
        <section class="warp ruled">
            <h2>
                {text(|warps, kernel, _| Some(kernel_title(warps, kernel).into()))}
                <small>{text(|_, kernel, _| Some(kernel_note(kernel)))}</small>
                <span class="end sectors" hidden=is_hidden>
                    <b class="mark">{text(|_, kernel, round| Some(kernel.load(round)?.sectors().len().to_string()))}</b>
                    " "
                    {text(|_, kernel, round| Some(sectors_used(&kernel.load(round)?)))}
                </span>
            </h2>
            <Drawing label="A warp's threads, and the sectors that their loads touch" draw=drawing />
            <p class="i2">
                {text(|warps, kernel, round| Some(caption(warps, kernel, round)))} " "
                <button
                    class="link make"
                    hidden=store.watch(|state| !state.panels.is_empty() || state.tab == Tab::Learn)
                    on:click=walk
                >
                    "Walk it"
                </button>
            </p>
        </section>
    }
    .into_any()
}

pub fn timeline() -> AnyView {
    let store = store();
    let drawing = move |width| store.warps.get().map(|warps| plot(&warps, store.step(), width)).unwrap_or_default();
    view! {
        <footer class:bare=store.watch(|state| state.embed)>
            <Player
                plot=Callback::new(drawing)
                landmark=Signal::stored("First load")
                next_landmark=Callback::new(|()| 0)
            />
            <div class="count">{counter("load".into(), Signal::derive(move || (store.step() + 1).to_string()))}</div>
            {race_it()}
        </footer>
    }
    .into_any()
}
