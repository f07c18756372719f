//! The Race tab: the same kernels at full size, timed by the engine in its worker.

mod bars;
mod context;
mod duel;
mod gpu;
mod jobs;
mod kept;
mod pins;
mod runner;
mod sidebar;

use leptos::prelude::*;
use stridelab_lab::race::{Duel, Setup, chart, report};
use stridelab_lab::state::Sweep;

use crate::controls::{Choices, fold};
use crate::drawing::Drawing;
use crate::reactive::memo;
use crate::store::store;
use crate::text::ToView;
use context::{Measurement, races};

pub use context::Races;

#[component]
pub fn Race() -> impl IntoView {
    let (store, races) = (store(), races());
    let setup = store.watch(Setup::new);
    let wanted = store.watch(|state| Duel::new(state).and_then(Result::ok));
    let duel =
        memo(move || wanted.get().map(|it| races.duel.get().filter(|run| run.is_of_the_same(&it)).unwrap_or(it)));
    let sentences = memo(move || match duel.get() {
        Some(duel) => duel.headline(races.busy()),
        None => races.heat.with(|heat| report::headline(heat.as_ref(), races.busy())),
    });
    if std::mem::take(&mut *store.wants_race.write_value()) {
        races.start(store, Measurement::Race);
    }
    let code = store.watch(|state| Setup::grown(state).map(|grown| grown.script.text.clone()));
    let outdated = move |what: &str, measured: &Setup| {
        let other_code = races
            .heat
            .with(|heat| report::of_other_code(heat.as_ref().filter(|_| what == "race")?, code.read().as_deref()));
        report::outdated(what, measured, &setup.read())
            .or(other_code)
            .map(|remark| view! { <b class="ink">{remark}</b> })
    };
    let failure = move || {
        races.failure.get().map(|failure| match failure.code.as_str() {
            "cancelled" => view! {
                <p class="i2" role="status">
                    "Cancelled. Nothing that had finished is lost."
                </p>
            }
            .into_any(),
            "engine_lost" => view! {
                <p class="complaint" role="alert">
                    "The race stopped: "
                    {failure.message}
                    ". Run starts a new engine."
                </p>
            }
            .into_any(),
            _ => view! {
                <p class="complaint" role="alert">
                    "The race cannot run: "
                    {failure.message}
                    "."
                </p>
            }
            .into_any(),
        })
    };
    let bytes = move || {
        races.heat.with(|heat| report::throughput_note(heat.as_ref().map_or(&*setup.read(), |heat| &heat.setup)).view())
    };
    let gpu_first = store.watch(|state| state.is_on_gpu());
    let sweep = store.watch(|state| state.sweep);
    let sweeps = Choices::new(
        [(Sweep::Size, "Size"), (Sweep::Axes, "Axes"), (Sweep::Threads, "Threads"), (Sweep::Stride, "Stride")],
        move || sweep.get(),
        move |sweep| {
            store.glance(|state| state.sweep = sweep);
        },
    );
    let swept = memo(move || races.swept.with(|all| all.iter().find(|swept| swept.sweep == sweep.get()).cloned()));
    let more = view! {
        <div class="more">
            <section class="sweep">
                <h2>
                    "Sweep"<small>{move || chart::about(sweep.get())}</small>
                    <span class="end row">
                        {sweeps.segments("What to sweep")}
                        <button
                            class="btn"
                            disabled=move || races.busy()
                            on:click=move |_| races.start(store, Measurement::Sweep(sweep.get()))
                        >
                            "Sweep"
                        </button>
                    </span>
                </h2>
                <Drawing
                    label="The sweep's times as a chart"
                    draw=move |width| chart::draw(swept.get().as_ref(), width)
                />
                <p class="note">
                    {move || {
                        swept
                            .get()
                            .map(|swept| (
                                swept.note,
                                outdated("sweep", &swept.setup).filter(|_| swept.sweep != Sweep::Stride),
                            ))
                    }}
                </p>
            </section>
            <pins::Pins />
        </div>
    };
    view! {
        <sidebar::Sidebar setup />
        <main class="race" tabindex="0">
            <section class="say">
                <h1 aria-live="polite">{move || sentences.get().0}</h1>
                <p>
                    {move || sentences.get().1}
                    {move || {
                        races
                            .heat
                            .with(|heat| outdated("race", &heat.as_ref().filter(|_| duel.read().is_none())?.setup))
                    }}
                </p>
                {failure}
            </section>
            {move || duel.read().as_ref().map(duel::bars)}
            <div class="heats" class:gpu-first=gpu_first hidden=move || duel.read().is_some()>
                <section class="bars">
                    <h2>"Throughput"<small>{bytes}</small></h2>
                    <bars::Bars setup />
                </section>
                <section class="bars gpu-kernels">
                    <gpu::Kernels setup />
                </section>
            </div>
            {fold("Sweeps and pins", more.into_any())}
        </main>
    }
}
