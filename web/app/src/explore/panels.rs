//! The panels that show one moment of the walk.

use leptos::prelude::*;
use stridelab_lab::explore::{Focus, Scene};
use stridelab_lab::pictures;
use stridelab_lab::pictures::Svg;
use stridelab_lab::sentences::as_loop::AsLoop;
use stridelab_lab::sentences::captions::{array_note, memory_note, offset_formula, walker_heading};
use stridelab_lab::sentences::listing::{listing, listing_title};
use stridelab_lab::state::Tab;
use stridelab_lab::words::Rich;

use super::context::live;
use crate::drawing::Drawing;
use crate::reactive::memo;
use crate::store::store;
use crate::text::ToView;

pub fn array() -> AnyView {
    let live = live();
    let draw = move |width| pictures::array::draw(&live.moment.read(), &live.focus.read(), width, live.short.get());
    let key = |shape: &'static str, label: &'static str| {
        view! {
            <span class="key">
                <svg width="13" height="13" aria-hidden="true">
                    <rect class=shape x="1" y="1" width="11" height="11" rx="3" />
                </svg>
                {label}
            </span>
        }
    };
    let is_zip = memo(move || live.moment.read().scene.is_zip());
    let about = memo(move || array_note(&live.moment.read().scene));
    let indexed = memo(move || live.moment.with(|moment| moment.scene.plan.job.recipe().fold.is_indexed()));
    view! {
        <section class="arr">
            <h2>
                {move || if is_zip.get() { "Arrays" } else { "Array" }}<small>{about}</small>
                <small class="end" hidden=is_zip>
                    {key("now", "now")}
                    {key("paper next", "next")}
                    <Show when=move || indexed.get()>
                        <span class="key">
                            <u class="lead"></u>
                            "best so far"
                        </span>
                    </Show>
                </small>
            </h2>
            <Drawing label="The array's elements, and under them its outputs" draw />
        </section>
    }
    .into_any()
}

pub fn memory() -> AnyView {
    let live = live();
    let draw = move |width| pictures::memory::draw(&live.moment.read(), &live.focus.read(), width, live.short.get());
    let about = memo(move || memory_note(&live.moment.read().scene));
    view! {
        <section class="mem">
            <h2>
                "Memory"<small>{move || about.get().view()}</small>
                <span class="formula end">
                    {move || offset_formula(&live.moment.read(), &live.focus.read()).view()}
                </span>
            </h2>
            <Drawing label="The buffer's slots in order" of_memory=true draw />
        </section>
    }
    .into_any()
}

pub fn routes() -> AnyView {
    let live = live();
    let drawing = move |draw: fn(&Scene, &Focus, f64) -> Svg| {
        move |width| draw(&live.moment.read().scene, &live.focus.read(), width)
    };
    let fits = memo(move || pictures::routes::fits(&live.moment.read().scene));
    let hidden = memo(move || live.moment.with(|moment| moment.scene.results_hidden));
    let drawn = move || {
        view! {
            <section class="routes">
                <h2>"Array"<small>"each colour follows its axis"</small></h2>
                <Drawing label="The array, and the steps to the chosen element" draw=drawing(pictures::routes::grids) />
            </section>
            <section class="routes">
                <h2>
                    "Memory"
                    <small>
                        {move || {
                            if hidden.get() {
                                "make your prediction first"
                            } else {
                                "point at any cell to see the route to it"
                            }
                        }}
                    </small>
                </h2>
                <Drawing
                    label="The buffer, and the same steps as jumps"
                    of_memory=true
                    draw=drawing(pictures::routes::ribbons)
                />
            </section>
        }
    };
    (move || {
        if fits.get() { untrack(drawn).into_any() } else { untrack(|| (array(), memory())).into_any() }
    })
    .into_any()
}

pub fn walker() -> AnyView {
    let live = live();
    let heading = memo(move || walker_heading(&live.moment.read()));
    view! {
        <section class="walk">
            <h2>{move || heading.get().0.view()}<small>{move || heading.get().1.view()}</small></h2>
            <Drawing
                label="How the walker moves"
                draw=move |width| pictures::walkers::draw(&live.moment.read(), width)
            />
        </section>
    }
    .into_any()
}

pub fn code() -> AnyView {
    let live = live();
    let line = |(code, value, current): (Rich, String, bool)| {
        view! {
            <div class=if current { "cur" } else { "line" }>
                <span>{code.view()}</span>
                <i>{value}</i>
            </div>
        }
    };
    let title = memo(move || listing_title(&live.moment.read().scene));
    let store = store();
    let program = memo(move || store.scene.with(|scene| AsLoop::new(scene)?.program()));
    let is_offered = store.watch(|state| !state.embed && state.panels.is_empty());
    let open = move |_| {
        store.glance(|state| state.open(Tab::Explore));
        program.get_untracked().into_iter().for_each(|code| store.open_code(&code, None));
    };
    view! {
        <section class="listing">
            <h2>
                {title}
                <button
                    class="link end make"
                    hidden=move || !is_offered.get() || program.read().is_none()
                    on:click=open
                >
                    "Make this my loop"
                </button>
            </h2>
            <div class="code">{move || listing(&live.moment.read()).lines.into_iter().map(line).collect_view()}</div>
        </section>
    }
    .into_any()
}
