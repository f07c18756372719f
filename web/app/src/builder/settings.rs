//! The view expression, the op, the data, and how the walk is run.

use leptos::prelude::*;
use stridelab::job::Fill;
use stridelab::layout::{MAX_COUNT, Order};
use stridelab::ops::Parameter;
use stridelab::plan::{Rung, Switch, Target};
use stridelab::{Condition, DType, Op};
use stridelab_lab::state::{
    Kind, MOST_THREADS, State, Subject, WORKGROUP_SIZES, integer, number, rung_name, switch_name,
};
use stridelab_lab::words::{Term, format, term};

use super::zip;
use crate::controls::{Complaint, menu, named, setting, switch, toggle};
use crate::field::field;
use crate::store::{Place, store};

fn parameter(name: &'static str, get: fn(&Subject) -> f64, set: fn(&mut Subject, f64)) -> AnyView {
    let parse = move |state: &mut State, text: &str| number(name, text).map(|value| set(&mut state.subject, value));
    setting(name, field(name.into(), Place::Reduction, None, move |state| get(&state.subject).to_string(), parse))
}

#[component]
pub fn Expression() -> impl IntoView {
    let typed = store().typed_view;
    let expression = field(
        "View expression".into(),
        Place::View,
        None,
        |state| state.subject.origin.as_ref().map_or(String::new(), |origin| origin.expression.clone()),
        move |state, text| {
            typed.set(text.into());
            state.subject.set_view(text)
        },
    );
    view! {
        <section class="expression">
            <label class="kv">
                <b>"View"</b>
                {expression}
            </label>
            <Complaint place=Place::View />
        </section>
    }
}

#[component]
pub fn Reduction() -> impl IntoView {
    let store = store();
    let wanted = store.watch(|state| state.subject.op.recipe().parameter());
    let condition = store.watch(|state| state.subject.condition);
    let parameters = move || {
        wanted.get().map(|wanted| match wanted {
            Parameter::P => parameter("p", |subject| subject.p, |subject, p| subject.p = p),
            Parameter::Ddof => parameter("ddof", |subject| subject.ddof, |subject, ddof| subject.ddof = ddof),
            Parameter::Condition => view! {
                {menu(
                    "Condition",
                    Place::Reduction,
                    named(Condition::ALL),
                    |state| state.subject.condition,
                    |state, it| state.subject.condition = it,
                )}
                {move || {
                    condition
                        .get()
                        .uses_value()
                        .then(|| parameter("value", |subject| subject.value, |subject, it| subject.value = it))
                }}
                {move || {
                    condition
                        .get()
                        .uses_eps()
                        .then(|| parameter("eps", |subject| subject.eps, |subject, it| subject.eps = it))
                }}
            }
            .into_any(),
        })
    };
    let (kind, kinds) = (store.watch(|state| state.subject.kind), Kind::ALL.iter().map(|&kind| (kind, kind.label())));
    let keepdims = switch("Keep dims", store.watch(|state| state.subject.keepdims), move || {
        store.edit(Place::Reduction, |state| state.subject.keepdims ^= true);
    });
    view! {
        <section>
            <h2 class="unfolded">"Work"</h2>
            {menu("Kind", Place::Reduction, kinds, |state| state.subject.kind, |state, kind| state.subject.kind = kind)}
            {move || zip::settings(kind.get())}
            <div hidden=move || {
                !kind.get().reduces()
            }>
                {menu(
                    "Operation",
                    Place::Reduction,
                    named(Op::ALL),
                    |state| state.subject.op,
                    |state, op| state.subject.op = op,
                )} {parameters} {setting(term(Term::Keepdims, "Keep dims"), keepdims)}
            </div>
            <Complaint place=Place::Reduction />
        </section>
    }
}

#[component]
pub fn Data() -> impl IntoView {
    let store = store();
    let fills =
        [(Fill::Random, "Random"), (Fill::Counting, "Counting"), (Fill::Ties, "With ties"), (Fill::Nan, "With NaN")];
    let seed = field(
        "Seed".into(),
        Place::Data,
        Some(|_| 1),
        |state| state.subject.seed.to_string(),
        |state, text| integer("the seed", text, 0..=u32::MAX.into()).map(|seed| state.subject.seed = seed as u32),
    );
    let slot = field(
        "Offset of the slot to type into".into(),
        Place::Data,
        None,
        |state| state.slot().to_string(),
        |state, text| integer("the slot", text, 0..=MAX_COUNT as i64).map(|offset| state.selected = Some(offset)),
    );
    let value = field(
        "Value of the slot".into(),
        Place::Data,
        None,
        |state| state.subject.contents().at(state.slot()).to_string(),
        State::type_into_slot,
    );
    let typed = store.watch(|state| if state.subject.has_pasted_cells() { 0 } else { state.subject.cells.len() });
    let given = store.watch(|state| match &state.subject {
        subject if subject.has_pasted_cells() => Some(format::counted(subject.cells.len(), "pasted value")),
        Subject { file, .. } => Some(file.clone()).filter(|file| !file.is_empty()),
    });
    let forget = move |name: String| {
        view! {
            <p class="kv file">
                <span>{name}</span>
                <button
                    class="link"
                    on:click=move |_| store.edit(Place::Data, |state| state.subject.forget_own_values())
                >
                    "Forget"
                </button>
            </p>
        }
    };
    view! {
        <section>
            <h2 class="unfolded">"Data"</h2>
            {move || given.get().map(forget)}
            {menu(
                "Type",
                Place::Data,
                named(DType::ALL),
                |state| state.subject.dtype,
                |state, dtype| state.subject.set_dtype(dtype),
            )}
            <div hidden=move || {
                given.read().is_some()
            }>
                {menu(
                    "Values",
                    Place::Data,
                    fills,
                    |state| state.subject.fill,
                    |state, fill| state.subject.fill = fill,
                )} {setting("Seed", seed)}
            </div>
            <div class="kv slot">
                <span>"Slot"</span>
                {slot}
                <span>"holds"</span>
                {value}
            </div>
            <Show when=move || { typed.get() > 0 }>
                <button class="link" on:click=move |_| store.edit(Place::Data, |state| state.subject.cells.clear())>
                    "Clear "
                    {move || format::counted(typed.get(), "typed value")}
                </button>
            </Show>
            <Complaint place=Place::Data />
        </section>
    }
}

#[component]
pub fn Walking() -> impl IntoView {
    let store = store();
    let (walker, kind) = (store.watch(|state| state.walk.walker), store.watch(|state| state.subject.kind));
    let optimisation = move |&which: &Switch| {
        let on = store.watch(move |state| !state.walk.off.contains(&which));
        let control = switch(switch_name(which), on, move || {
            store.edit(Place::Walker, |state| toggle(&mut state.walk.off, which))
        });
        match which {
            Switch::Squash => setting(term(Term::Squash, switch_name(which)), control),
            Switch::PlainRun => setting(term(Term::PlainRun, switch_name(which)), control),
            _ => setting(switch_name(which), control),
        }
    };
    let threads = || {
        let counts = (1..=MOST_THREADS).map(|count| (count, count));
        menu(
            "Threads on offer",
            Place::Walker,
            counts,
            |state| state.walk.threads,
            |state, count| state.walk.threads = count,
        )
    };
    let libnd4j = move || {
        let orders = [(None, "as the layout"), (Some(Order::C), "c"), (Some(Order::F), "f")];
        let step = field(
            "Output step".into(),
            Place::Walker,
            Some(|_| 1),
            |state| state.walk.output_step.to_string(),
            |state, text| integer("the output step", text, 1..=64).map(|step| state.walk.output_step = step as u64),
        );
        vec![
            threads(),
            menu("Order label", Place::Walker, orders, |state| state.walk.order, |state, it| state.walk.order = it),
            setting("Output step", step),
        ]
    };
    let workgroup = || {
        menu(
            "Workgroup size",
            Place::Walker,
            named(&WORKGROUP_SIZES),
            |state| state.walk.workgroup,
            |state, it| state.walk.workgroup = it,
        )
    };
    let kernel = || {
        let rungs = Rung::ALL.iter().map(|&rung| (rung, rung_name(rung)));
        menu("Kernel", Place::Walker, rungs, |state| state.walk.rung, |state, it| state.walk.rung = it)
    };
    let mix = move || {
        let toggle = move || store.edit(Place::Walker, |state| state.walk.mixes ^= true);
        let control = switch("Mix loops in the lanes", store.watch(|state| state.walk.mixes), toggle);
        let has_effect = move || store.scene.with(|scene| scene.walk.mixes == scene.mixes_lanes());
        view! {
            {setting("Mix loops in the lanes", control)}
            <p class="note" hidden=has_effect>
                "These lanes cannot mix. That takes a short fastest loop, kept and reduced loops with no gaps, "
                "and four rows of them: try shape (16, 3) over axis 0."
            </p>
        }
        .into_any()
    };
    let own = move || {
        let reduces = kind.get().reduces();
        let tiled = vec![Switch::Squash, Switch::Reorder, Switch::Tiling];
        let blocked = [tiled.as_slice(), &[Switch::BlockedSum]].concat();
        let (switches, settings) = match walker.get() {
            Target::Naive => (vec![Switch::BlockedSum], Vec::new()),
            Target::Odometer if !reduces => (vec![Switch::Squash], Vec::new()),
            Target::Odometer => (vec![Switch::Squash, Switch::PlainRun, Switch::Block4, Switch::BlockedSum], libnd4j()),
            Target::Simd => (blocked, reduces.then(mix).into_iter().collect()),
            Target::Threads => (blocked, reduces.then(mix).into_iter().chain([threads()]).collect()),
            Target::WebGpu => (tiled, reduces.then(kernel).into_iter().chain([workgroup()]).collect()),
        };
        switches.iter().filter(|&&which| kind.get().heeds(which)).map(optimisation).chain(settings).collect_view()
    };
    let hide = switch("Hide results", store.watch(|state| state.results_hidden), move || {
        store.glance(|state| state.results_hidden ^= true)
    });
    view! {
        <section>
            <h2>"Walker"<small class="m">{move || walker.get().name()}</small></h2>
            {own}
            {setting("Hide results", hide)}
            <Complaint place=Place::Walker />
            <p class="note">
                "Thresholds, pieces and workgroups are shrunk to suit a small array. Race uses the full sizes."
            </p>
        </section>
    }
}
