//! A row for each axis, and the one-click changes.

use leptos::prelude::*;
use stridelab::ErrorCode;
use stridelab::internals::{MAX_COUNT, Order, Properties, Result};

use crate::controls::{Choices, Complaint, field, setting};
use crate::draw::term;
use crate::glossary::Term;
use crate::state::{Axis, State, Subject, Units, integer};
use crate::store::{Place, store};

const LARGEST: i64 = MAX_COUNT as i64;
const GROWN: u64 = 1 << 24;
const SHRUNK: u64 = 64;

#[component]
pub fn Layout() -> impl IntoView {
    let store = store();
    let rank = store.watch(|state| state.subject.axes.len());
    // The axis whose row was touched last, which the buttons for one axis act on.
    let touched = RwSignal::new(usize::MAX);
    let active = Memo::new(move |_| rank.get().checked_sub(1).map(|last| touched.get().min(last)));
    let button = move |label: &'static str, edit: fn(&mut Subject) -> Result<()>| {
        view! { <button class="btn" on:click=move |_| store.try_edit(Place::Layout, |state| edit(&mut state.subject))>{label}</button> }
    };
    let axis_button = move |label: &'static str, edit: fn(&mut Subject, usize) -> Result<()>| {
        let act =
            move |_| _ = active.get().map(|axis| store.try_edit(Place::Layout, |state| edit(&mut state.subject, axis)));
        view! { <button class="btn" on:click=act>{label}</button> }
    };
    let mover = move |label: &'static str, by: isize| {
        let target = move || active.get()?.checked_add_signed(by).filter(|&target| target < rank.get());
        let act = move |_| {
            if let (Some(axis), Some(target)) = (active.get(), target()) {
                store.edit(Place::Layout, |state| state.subject.axes.swap(axis, target));
                touched.set(target);
            }
        };
        view! { <button class="btn" aria-disabled=move || target().is_none().to_string() on:click=act>{label}</button> }
    };
    let units = [(Units::Elements, "in elements"), (Units::Bytes, "in bytes")];
    let units = Choices::new(
        units,
        move || store.read(|state| state.units),
        move |units| store.edit(Place::Layout, |state| state.units = units),
    );
    let offset = field(
        "Offset".into(),
        Place::Layout,
        Some(unit),
        |state| in_units(state, state.subject.view().map_or(0, |view| view.offset())),
        |state, text| from_units(state, "the offset", text).map(|offset| state.subject.set_offset(offset)),
    );
    let active_name = move || {
        active
            .get()
            .and_then(|axis| store.read(|state| state.subject.axes.get(axis).map(|_| state.subject.coloured(axis))))
    };
    view! {
        <section>
            <h2>"Layout"<span class="badges end">{move || store.scene.with(|scene| badges(scene.properties))}</span></h2>
            <div class="axes">
                <div class="axis note">
                    <span></span>
                    <span>"size"</span>
                    <span>{term(Term::Stride, "stride").view()}</span>
                    <span>{term(Term::Reduce, "role").view()}</span>
                </div>
                <For each=move || 0..rank.get() key=|axis| *axis let:axis>
                    <AxisRow axis active touched />
                </For>
            </div>
            <div class="kv">
                <button class="link" on:click=move |_| store.try_edit(Place::Layout, |state| state.subject.add_axis())>"+ Add axis"</button>
                {units.menu("Units of the strides")}
            </div>
            {setting(term(Term::Offset, "Offset"), offset)}
            <Complaint place=Place::Layout />
            <div class="quick">
                {button("C order", |subject| subject.set_order(Order::C))}
                {button("F order", |subject| subject.set_order(Order::F))}
                {button("Transpose", transpose)}
                {button("Grow", |subject| subject.resize(GROWN))}
                {button("Shrink", |subject| subject.resize(SHRUNK.min(subject.view()?.count())))}
            </div>
            <Show when=move || active.get().is_some()>
                <p class="note on-axis">"For "{move || active_name().map(|name| name.view())}", the row last touched:"</p>
                <div class="quick">
                    {axis_button("Flip", Subject::flip)}
                    {axis_button("Step 2", Subject::take_every_other)}
                    {axis_button("Broadcast", Subject::broadcast)}
                    {mover("Up", -1)}
                    {mover("Down", 1)}
                    {axis_button("Remove", Subject::remove_axis)}
                </div>
            </Show>
        </section>
    }
}

fn transpose(subject: &mut Subject) -> Result<()> {
    subject.axes.reverse();
    Ok(())
}

#[component]
fn AxisRow(axis: usize, active: Memo<Option<usize>>, touched: RwSignal<usize>) -> impl IntoView {
    let store = store();
    // A row may be asked once more after its axis has gone.
    let show = move |state: &State, part: fn(&State, &Axis) -> String| {
        state.subject.axes.get(axis).map_or_else(String::new, |own| part(state, own))
    };
    let name = field(
        format!("Name of axis {axis}"),
        Place::Layout,
        None,
        move |state| show(state, |_, own| own.name.clone()),
        move |state, text| {
            state.subject.axes[axis].name = Axis::tidy_name(text);
            Ok(())
        },
    );
    let size = field(
        format!("Size of axis {axis}"),
        Place::Layout,
        Some(|_| 1),
        move |state| show(state, |_, own| own.size.to_string()),
        move |state, text| state.subject.set_size(axis, integer("a size", text, 0..=LARGEST)? as u64),
    );
    let stride = field(
        format!("Stride of axis {axis}"),
        Place::Layout,
        Some(unit),
        move |state| show(state, |state, own| in_units(state, own.stride)),
        move |state, text| from_units(state, "a stride", text).map(|stride| state.subject.set_stride(axis, stride)),
    );
    let own = store.watch(move |state| {
        state.subject.axes.get(axis).map_or((0, false, false), |own| (own.hue, own.reduced, own.name.is_empty()))
    });
    let role = move || if own.get().1 { "reduce" } else { "keep" };
    view! {
        <div
            class=move || format!("axis a{}{}", own.get().0, if active.get() == Some(axis) { " active" } else { "" })
            on:focusin=move |_| touched.set(axis)
            on:pointerdown=move |_| touched.set(axis)
        >
            <label class="name" class:unnamed=move || own.get().2>
                <span>{move || if own.get().2 { format!("axis {axis}") } else { axis.to_string() }}</span>
                {name}
            </label>
            {size}
            {stride}
            <button
                class=move || format!("role {}", role())
                aria-label=move || format!("{} axis {axis}", role())
                on:click=move |_| store.edit(Place::Layout, |state| state.subject.axes[axis].reduced ^= true)
            >
                {role}
            </button>
        </div>
    }
}

/// What one element counts for in the fields.
fn unit(state: &State) -> i64 {
    if state.units == Units::Bytes { state.subject.dtype.size() as i64 } else { 1 }
}

fn in_units(state: &State, elements: i64) -> String {
    (elements * unit(state)).to_string()
}

fn from_units(state: &State, what: &str, text: &str) -> Result<i64> {
    let (given, unit, dtype) = (integer(what, text, -LARGEST..=LARGEST)?, unit(state), state.subject.dtype);
    if given % unit != 0 {
        return Err(ErrorCode::InvalidArgument
            .because(format!("{given} bytes is not a whole number of {dtype} elements, of {unit} bytes each")));
    }
    Ok(given / unit)
}

fn badges(properties: Properties) -> impl IntoView {
    let Properties { c_contiguous, f_contiguous, gapped, overlapping, broadcast, reversed } = properties;
    let all = [
        (c_contiguous, "C-contiguous", Term::Contiguous),
        (f_contiguous, "F-contiguous", Term::Contiguous),
        (gapped, "gapped", Term::Gapped),
        (overlapping == Some(true), "overlapping", Term::Overlapping),
        (overlapping.is_none(), "may overlap", Term::Overlapping),
        (broadcast, "broadcast", Term::Broadcast),
        (reversed, "reversed", Term::Reversed),
    ];
    let none = all.iter().all(|badge| !badge.0);
    let shown = all.into_iter().chain([(none, "permuted", Term::Contiguous)]).filter(|badge| badge.0);
    shown.map(|(_, text, term)| view! { <button class="badge" popovertarget=term.id()>{text}</button> }).collect_view()
}
