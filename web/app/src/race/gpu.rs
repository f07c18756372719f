//! The GPU's kernels against its own ceiling, and the test of the visitor's adapter.

use leptos::prelude::*;
use stridelab::plan::{Rung, Target};
use stridelab_lab::race::{Heat, Setup, kernels};
use stridelab_lab::words::format::duration;

use super::bars::{percent, table};
use super::context::{Measurement, races};
use crate::controls::copy_button;
use crate::reactive::memo;
use crate::store::{Place, store};

#[component]
pub fn Kernels(setup: Memo<Setup>) -> impl IntoView {
    let (store, races) = (store(), races());
    let is_on_gpu = store.watch(|state| state.is_on_gpu());
    let has_three = memo(move || races.heat.read().as_ref().and_then(|it| it.kernel(Rung::BlockPerOutput)).is_some());
    let can_compare = store.watch(|state| state.has_work() && state.subject.kind.reduces() && !state.is_on_gpu());
    let bars = move || {
        let heat = races.heat.get();
        let setup = heat.as_ref().map_or_else(|| setup.get(), |heat| heat.setup.clone());
        let all = has_three.get() || (is_on_gpu.get() && !heat.as_ref().is_some_and(Heat::is_finished));
        let alone = heat.as_ref().and_then(|heat| heat.kernels.as_deref());
        (table("kernel", setup.kernels(all), &setup, alone), heat.as_ref().and_then(phases))
    };
    let compare = move |_| {
        store.edit(Place::Address, |state| state.walk_with(Some(Target::WebGpu)));
        races.start(store, Measurement::Race);
    };
    let report = move |report: String| {
        let text = report.clone();
        view! {
            <div class="gpu-report">
                <pre tabindex="0" aria-label="The report on this GPU">
                    {text}
                </pre>
                {copy_button("Copy the report", move || report.clone())}
            </div>
        }
    };
    view! {
        <h2>"GPU kernels"<small>{move || kernels::clock_note(races.heat.read().as_ref())}</small></h2>
        {bars}
        <div class="row wrap gpu-actions">
            <button class="btn" hidden=move || !can_compare.get() disabled=move || races.busy() on:click=compare>
                "Race all three kernels"
            </button>
            <button
                class="btn"
                disabled=move || races.busy()
                on:click=move |_| races.start(store, Measurement::TestGpu)
            >
                "Test this GPU"
            </button>
            <span class="note">"The test checks some 400 cases and runs a benchmark. It takes a minute or two."</span>
        </div>
        {move || races.gpu_report.get().map(report)}
    }
}

fn phases(heat: &Heat) -> Option<AnyView> {
    let parts: Vec<_> = kernels::phases(heat)?.into_iter().zip(["bar3", "bar", "bar2"]).collect();
    let total: f64 = parts.iter().map(|((_, time), _)| time).sum();
    let share =
        |&((_, time), class): &(_, &'static str)| view! { <i class=class style:width=percent(time, total)></i> };
    let key = |&((name, time), class): &((&'static str, f64), &'static str)| {
        view! {
            <span class="phase">
                <i class=class></i>
                {name}
                " "
                <b class="m">{duration(time)}</b>
            </span>
        }
    };
    let shown = view! {
        <div class="phases">
            <span class="note">"A run with its upload"</span>
            <div>
                <div class="stack">{parts.iter().map(share).collect_view()}</div>
                <p>{parts.iter().map(key).collect_view()}</p>
            </div>
            <p class="note">{kernels::adapter_note(heat)}</p>
        </div>
    };
    Some(shown.into_any())
}
