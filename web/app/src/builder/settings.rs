//! The view expression, the op, the data, and how the walk is run.

use leptos::prelude::*;
use stridelab::internals::{Fill, MAX_COUNT, Order, Parameter, Switch, Walker};
use stridelab::{Condition, DType, ErrorCode, Op};

use crate::controls::{Choices, Complaint, field, named, setting, switch, toggle};
use crate::draw::{format, term};
use crate::explore::CACHE_LINES;
use crate::glossary::Term;
use crate::state::{MOST_THREADS, State, Subject, WORKGROUP_SIZES, integer, number};
use crate::store::{Place, store};
use crate::words::switch_name;

fn menu<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    place: Place,
    options: impl IntoIterator<Item = (T, impl ToString)>,
    get: fn(&State) -> T,
    set: fn(&mut State, T),
) -> AnyView {
    let store = store();
    setting(
        label,
        Choices::new(options, move || store.read(get), move |value| store.edit(place, |state| set(state, value)))
            .menu(label),
    )
}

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
            <label class="kv"><b>"View"</b>{expression}</label>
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
                {menu("Condition", Place::Reduction, named(Condition::ALL), |state| state.subject.condition, |state, it| state.subject.condition = it)}
                {move || condition.get().uses_value().then(|| parameter("value", |subject| subject.value, |subject, it| subject.value = it))}
                {move || condition.get().uses_eps().then(|| parameter("eps", |subject| subject.eps, |subject, it| subject.eps = it))}
            }
            .into_any(),
        })
    };
    let keepdims = switch("Keep dims", store.watch(|state| state.subject.keepdims), move || {
        store.edit(Place::Reduction, |state| state.subject.keepdims ^= true);
    });
    view! {
        <section>
            <h2>"Reduction"</h2>
            {menu("Operation", Place::Reduction, named(Op::ALL), |state| state.subject.op, |state, op| state.subject.op = op)}
            {parameters}
            {setting(term(Term::Keepdims, "Keep dims"), keepdims)}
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
        |state| slot(state).to_string(),
        |state, text| integer("the slot", text, 0..=MAX_COUNT as i64).map(|offset| state.selected = Some(offset)),
    );
    let value = field(
        "Value of the slot".into(),
        Place::Data,
        None,
        |state| state.subject.contents().at(self::slot(state)).to_string(),
        |state, text| {
            let (offset, length) = (self::slot(state), state.subject.view()?.buffer_length());
            if offset as u64 >= length {
                return Err(
                    ErrorCode::OutOfBounds.because(format!("there is no slot {offset} in a buffer of {length}"))
                );
            }
            state.subject.set_cell(state.subject.contents().source_of(offset), text)
        },
    );
    let typed = store.watch(|state| state.subject.cells.len());
    let given = store.watch(|state| {
        let Subject { given, file, .. } = &state.subject;
        let reach = state.subject.base().view().map_or(0, |view| view.buffer_length());
        let repeats = given.as_ref().is_some_and(|given| reach > given.length());
        (!file.is_empty()).then(|| format!("{file}{}", if repeats { ", repeated past its end" } else { "" }))
    });
    let forget = move |name: String| {
        view! { <p class="kv file"><span>{name}</span><button class="link" on:click=move |_| store.edit(Place::Data, |state| state.subject.forget_file())>"Forget"</button></p> }
    };
    view! {
        <section>
            <h2>"Data"</h2>
            {move || given.get().map(forget)}
            {menu("Type", Place::Data, named(DType::ALL), |state| state.subject.dtype, |state, dtype| state.subject.set_dtype(dtype))}
            <div hidden=move || given.read().is_some()>
                {menu("Values", Place::Data, fills, |state| state.subject.fill, |state, fill| state.subject.fill = fill)}
                {setting("Seed", seed)}
            </div>
            <div class="kv slot"><span>"Slot"</span>{slot}<span>"holds"</span>{value}</div>
            <Show when=move || { typed.get() > 0 }>
                <button class="link" on:click=move |_| store.edit(Place::Data, |state| state.subject.cells.clear())>
                    "Clear "{move || format::counted(typed.get(), "typed value")}
                </button>
            </Show>
            <Complaint place=Place::Data />
        </section>
    }
}

fn slot(state: &State) -> i64 {
    state.selected.unwrap_or(0)
}

#[component]
pub fn Walking() -> impl IntoView {
    let store = store();
    let walker = store.watch(|state| state.walk.walker);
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
        let (switches, settings) = match walker.get() {
            Walker::Naive => (vec![Switch::BlockedSum], Vec::new()),
            Walker::Odometer => (vec![Switch::Squash, Switch::PlainRun, Switch::Block4, Switch::BlockedSum], libnd4j()),
            Walker::Simd => (vec![Switch::Squash, Switch::Reorder, Switch::BlockedSum], vec![mix()]),
            Walker::Threads => (vec![Switch::Squash, Switch::Reorder, Switch::BlockedSum], vec![mix(), threads()]),
            Walker::WebGpu => (vec![Switch::Squash, Switch::Reorder], vec![workgroup()]),
        };
        switches.iter().map(optimisation).chain(settings).collect_view()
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
                "Thresholds, pieces and workgroups are shrunk to suit a small array, and the cache is a model of "
                {CACHE_LINES}" lines. Race uses the full sizes."
            </p>
        </section>
    }
}
