//! A row for each axis, and the one-click changes.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use stridelab::View;
use stridelab::error::Result;
use stridelab::layout::Order;
use stridelab_lab::sentences::captions;
use stridelab_lab::state::{Axis, LARGEST, State, Subject, Units, integer};
use stridelab_lab::words::{Term, term};

use crate::browser;
use crate::controls::{Choices, Complaint, setting};
use crate::field::field;
use crate::reactive::memo;
use crate::store::{Place, store};
use crate::text::ToView;

const GROWN: u64 = 1 << 24;
const SHRUNK: u64 = 64;

#[component]
pub fn Layout() -> impl IntoView {
    let store = store();
    let rank = store.watch(|state| state.subject.axes.len());
    // The axis whose row was touched last, which the buttons for one axis act on.
    let touched = RwSignal::new(usize::MAX);
    let active = memo(move || rank.get().checked_sub(1).map(|last| touched.get().min(last)));
    let button = move |label: &'static str, edit: fn(&mut Subject) -> Result<()>| {
        view! {
            <button class="btn" on:click=move |_| store.try_edit(Place::Layout, |state| edit(&mut state.subject))>
                {label}
            </button>
        }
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
        Some(State::unit),
        |state| state.in_units(state.subject.view().map_or(0, |view| view.offset())),
        |state, text| state.read_units("the offset", text).map(|offset| state.subject.set_offset(offset)),
    );
    let name =
        store.watch(|state| state.drawn().and_then(|drawn| Some(drawn.script.label(drawn.built()?)?.to_owned())));
    let (is_old, is_asked_for) = (store.watch(|state| state.walk.version == 1), RwSignal::new(false));
    let shows_all = memo(move || is_old.get() || is_asked_for.get());
    let layout = store.watch(|state| state.subject.view().ok());
    view! {
        <section>
            <h2>
                <span>
                    "Layout"
                    {move || {
                        name.get()
                            .map(|name| {
                                view! {
                                    " of "
                                    <code>{name}</code>
                                }
                            })
                    }}
                </span>
                <span class="badges end">{move || layout.get().as_ref().map(badges)}</span>
            </h2>
            <div class="axes" class:roleless=move || !store.read(|state| state.subject.kind.reduces())>
                <div class="axis note">
                    <span></span>
                    <span>"size"</span>
                    <span>{term(Term::Stride, "stride").view()}</span>
                    <span hidden=move || {
                        !store.read(|state| state.subject.kind.reduces())
                    }>{term(Term::Reduce, "role").view()}</span>
                </div>
                <For each=move || 0..rank.get() key=|axis| *axis let:axis>
                    <AxisRow axis active touched />
                    <Show when=move || shows_all.get() && active.get() == Some(axis)>
                        <AxisButtons axis touched />
                    </Show>
                </For>
            </div>
            <div class="kv">
                <button class="link" on:click=move |_| store.try_edit(Place::Layout, |state| state.subject.add_axis())>
                    "+ Add axis"
                </button>
                <button
                    class="link"
                    hidden=is_old
                    aria-expanded=move || is_asked_for.get().to_string()
                    on:click=move |_| is_asked_for.update(|asked| *asked = !*asked)
                >
                    {move || if is_asked_for.get() { "Fewer changes" } else { "More changes" }}
                </button>
                {units.menu("Units of the strides")}
            </div>
            <div hidden=move || !shows_all.get()>{setting(term(Term::Offset, "Offset"), offset)}</div>
            <Complaint place=Place::Layout />
            <div class="quick" hidden=move || !shows_all.get()>
                {button("C order", |subject| subject.set_order(Order::C))}
                {button("F order", |subject| subject.set_order(Order::F))}
                {button("Transpose", Subject::transpose)}
                {button("Grow", |subject| subject.resize(GROWN))}
                {button("Shrink", |subject| subject.resize(SHRUNK.min(subject.view()?.count())))}
            </div>
        </section>
    }
}

/// The buttons for one axis. They are drawn under all the rows, but Tab reaches them straight from their own.
#[component]
fn AxisButtons(axis: usize, touched: RwSignal<usize>) -> impl IntoView {
    let store = store();
    let button = move |label: &'static str,
                       target: Signal<Option<usize>>,
                       edit: fn(&mut Subject, usize) -> Result<()>| {
        let act = move |event: MouseEvent| {
            let Some(target) = target.get() else { return };
            store.try_edit(Place::Layout, |state| edit(&mut state.subject, axis));
            if target != axis {
                touched.set(target);
            }
            // These buttons may be replaced by another row's, which must not cost a keyboard its place.
            if event.detail() == 0 {
                browser::focus_soon(&format!("[data-edit='{label}']"));
            }
        };
        view! {
            <button class="btn" data-edit=label aria-disabled=move || target.get().is_none().to_string() on:click=act>
                {label}
            </button>
        }
    };
    let row = move |by: isize| {
        let is_a_row = move |target: &usize| store.read(|state| *target < state.subject.axes.len());
        Signal::derive(move || axis.checked_add_signed(by).filter(is_a_row))
    };
    let name = move || store.read(|state| state.subject.axes.get(axis).map(|_| state.subject.coloured(axis).view()));
    view! {
        <div class="on-axis" role="group" aria-label=format!("Change axis {axis}")>
            <p class="note">"For "{name}", the row last touched:"</p>
            <div class="quick">
                {button("Flip", row(0), Subject::flip)} {button("Step 2", row(0), Subject::take_every_other)}
                {button("Broadcast", row(0), Subject::broadcast)}
                {button("Up", row(-1), |subject, axis| subject.swap_with_next(axis - 1))}
                {button("Down", row(1), Subject::swap_with_next)} {button("Remove", row(0), Subject::remove_axis)}
            </div>
        </div>
    }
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
        Some(State::unit),
        move |state| show(state, |state, own| state.in_units(own.stride)),
        move |state, text| state.read_units("a stride", text).map(|stride| state.subject.set_stride(axis, stride)),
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
                hidden=move || !store.read(|state| state.subject.kind.reduces())
                aria-label=move || format!("{} axis {axis}", role())
                on:click=move |_| store.edit(Place::Layout, |state| state.subject.axes[axis].reduced ^= true)
            >
                {role}
            </button>
        </div>
    }
}

fn badges(view: &View) -> impl IntoView + use<> {
    let badge = |(text, term): (&'static str, Term)| {
        view! {
            <button class="badge" popovertarget=term.id()>
                {text}
            </button>
        }
    };
    captions::badges(view).into_iter().map(badge).collect_view()
}
