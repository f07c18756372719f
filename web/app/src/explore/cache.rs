//! The model of a cache, for a walk and for a person's loop.

use leptos::prelude::*;
use stridelab_lab::explore::CacheView;
use stridelab_lab::pictures::Svg;
use stridelab_lab::pictures::cache::{draw, misses};
use stridelab_lab::sentences::cache::{model_name, touch_sentence};
use stridelab_lab::state::{CACHES, Panel};
use stridelab_lab::words::Rich;

use super::context::live;
use crate::controls::Choices;
use crate::drawing::Drawing;
use crate::store::{Place, store};
use crate::text::ToView;

/// Lends the cache as it now stands.
type Lender = std::sync::Arc<dyn Fn(&mut dyn FnMut(CacheView<'_>)) + Send + Sync>;

pub fn panel(lend: Lender) -> AnyView {
    let store = store();
    let model = store.watch(|state| state.walk.cache);
    let own = Some(model.get_untracked()).filter(|own| CACHES.iter().all(|(known, _)| known != own));
    let options =
        CACHES.map(|(model, name)| (model, name.to_owned())).into_iter().chain(own.map(|own| (own, model_name(own))));
    let models = Choices::new(
        options,
        move || model.get(),
        move |model| store.edit(Place::Walker, |state| state.walk.cache = model),
    );
    let lender = lend.clone();
    let drawing = move |width| {
        let mut svg = Svg::default();
        lender(&mut |view| svg = draw(&view, width));
        svg
    };
    let said = move || {
        let mut said = Rich::default();
        lend(&mut |view| said = touch_sentence(&view));
        said.view()
    };
    view! {
        <section class="cache">
            <h2>"Cache"<small>"a model"</small><span class="end">{models.menu("Model of the cache")}</span></h2>
            <Drawing label="The lines that the cache holds, and which of their slots were used" draw=drawing />
            <p class="note">{move || model_name(model.get())}". Dashed: fetched, but not used."</p>
            <p class="touch">{said}</p>
        </section>
    }
    .into_any()
}

/// Folded away unless the address asks for it, and drawn only while it is open.
pub fn of_walk() -> AnyView {
    let (live, store) = (live(), store());
    let is_open = RwSignal::new(store.peek(|state| state.show == Panel::Cache || state.panels.contains(&Panel::Cache)));
    let contents = move || {
        let so_far = move |width| misses(&[("so far".into(), live.moment.read().cache.totals.misses)], width);
        view! {
            {panel(std::sync::Arc::new(move |take| take(live.moment.read().cache_view())))}
            <section>
                <h2>"Misses"<small>"up to this step"</small></h2>
                <Drawing label="The misses so far, by kind" draw=so_far />
            </section>
        }
    };
    let toggled = move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    view! {
        <details class="fold cache-fold" open=is_open.get_untracked() on:toggle=toggled>
            <summary>"The cache, and why it misses"</summary>
            <div>{move || is_open.get().then(|| untrack(contents))}</div>
        </details>
    }
    .into_any()
}
