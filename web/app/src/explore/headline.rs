use leptos::prelude::*;
use stridelab_lab::sentences::headline::headline;
use stridelab_lab::sentences::overview::overview;
use stridelab_lab::sentences::warps;
use stridelab_lab::state::Sight;

use super::context::live;
use super::depth::Depth;
use crate::reactive::memo;
use crate::store::store;
use crate::text::ToView;

#[component]
pub fn Headline() -> impl IntoView {
    let (live, store) = (live(), store());
    let (is_picture, has_code) = (store.watch(|state| state.is_picture), store.watch(|state| state.code.is_some()));
    let stands_in =
        store.watch(|state| state.drawn().is_some_and(|drawn| matches!(drawn.sight, Sight::Work(_, false))));
    let sentences = memo(move || {
        if let Some(warps) = store.warps.get() {
            let (headline, detail) = warps::headline(&warps, store.step());
            return (headline.into(), detail);
        }
        let moment = live.moment.read();
        match (is_picture.get(), has_code.get() && moment.index == 0) {
            (false, false) => headline(&moment),
            (is_picture, _) => overview(&moment.scene, !is_picture, stands_in.get()),
        }
    });
    view! {
        <section class="say">
            <h1 aria-live=move || if store.playing.get() { "off" } else { "polite" } aria-atomic="true">
                {move || sentences.get().0.view()}
            </h1>
            <Depth />
            <div class="aside-line">
                <p>{move || sentences.get().1.view()}</p>
                <Reveal />
                <code class="call end" hidden=has_code>
                    {move || store.scene.with(|scene| scene.subject.call()).view()}
                </code>
            </div>
        </section>
    }
}

#[component]
pub fn Reveal() -> impl IntoView {
    let store = store();
    let hidden = store.watch(|state| state.results_hidden);
    view! {
        <Show when=move || hidden.get()>
            <button class="link b reveal" on:click=move |_| store.glance(|state| state.results_hidden = false)>
                "Reveal results"
            </button>
        </Show>
    }
}
