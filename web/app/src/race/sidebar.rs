//! What is raced, with which optimisations, and the button that starts it.

use leptos::prelude::*;
use stridelab::internals::Switch;

use super::heat::{RUN_LIMIT_MS, Setup, USUAL_SIZE};
use super::{Job, races};
use crate::controls::{Choices, setting, switch, toggle};
use crate::draw::{format, rich};
use crate::state::Tab;
use crate::store::{Place, store};
use crate::words::switch_name;

const SIZES: [u64; 5] = [1 << 16, 1 << 20, 1 << 22, USUAL_SIZE, 1 << 26];

#[component]
pub fn Sidebar(setup: Memo<Setup>) -> impl IntoView {
    let (store, races) = (store(), races());
    let built = store.watch(|state| state.subject.shape());
    let axis_row = move |axis: usize| {
        let own = setup.read().subject.axes[axis].clone();
        let lock = move |_| store.edit(Place::Address, |state| state.subject.axes[axis].locked ^= true);
        view! {
            <tr class=format!("a{}", own.hue)>
                <th scope="row">{setup.read().subject.axis_name(axis)}</th>
                <td>{own.size}</td>
                <td>{format::fitted(own.stride, 9)}</td>
                <td><input type="checkbox" aria-label=format!("Lock the size of axis {axis}") prop:checked=own.locked on:change=lock /></td>
            </tr>
        }
    };
    let sizes = move || {
        let count: u64 = built.read().iter().product();
        let label = |size: u64| {
            (size, format!("{} to {}", if size < count { "Shrink" } else { "Grow" }, format::rounded(size)))
        };
        let from_address = Some(setup.read().size).filter(|size| *size > 0 && !SIZES.contains(size));
        let options = [(0, format!("As built, {}", format::rounded(count)))]
            .into_iter()
            .chain(SIZES.into_iter().chain(from_address).map(label));
        let choices = Choices::new(
            options,
            move || setup.read().size,
            move |size| store.edit(Place::Address, |state| state.race_size = Some(size)),
        );
        setting("Elements", choices.menu("Elements to race"))
    };
    let origin = move || {
        let setup = setup.get();
        let from = setup.subject.tuple(built.get().into_iter().enumerate());
        (setup.subject.shape() != built.get()).then(|| {
            rich![
                format!("{} elements, from ", format::rounded(setup.elements())),
                from,
                " with the same stride order and merges.",
                if setup.subject.given.is_some() { " Your values are repeated or cut to fit." } else { "" }
            ]
            .view()
        })
    };
    let optimisation = move |&which: &Switch| {
        let on = store.watch(move |state| !state.race_off.contains(&which));
        let note = move || match which {
            Switch::Squash => "Merges loops that continue each other".into(),
            Switch::PlainRun => "No carry test in odometer's inner loop".into(),
            Switch::Block4 => "Four cursors at once in odometer".into(),
            Switch::Reorder => "Puts the smallest stride innermost".into(),
            Switch::BlockedSum if setup.read().sums_floats() => "Keeps a long sum accurate on the CPU".into(),
            Switch::BlockedSum => format!("No effect on {} of {}", setup.read().subject.op, setup.read().subject.dtype),
        };
        let control = switch(switch_name(which), on, move || {
            store.edit(Place::Address, |state| toggle(&mut state.race_off, which))
        });
        view! { <div class="opt"><span>{switch_name(which)}</span>{control}<span class="note">{note}</span></div> }
    };
    let press = move |_| if races.busy() { races.cancel() } else { races.start(store, Job::Race) };
    let label = move || {
        if races.busy() {
            "Cancel"
        } else if races.heat.read().is_some() {
            "Run again"
        } else {
            "Run"
        }
    };
    view! {
        <aside class="racing" aria-label="Race settings">
            <section>
                <h2>"Layout"<button class="link note end" on:click=move |_| store.edit(Place::Address, |state| state.open(Tab::Explore))>"Edit"</button></h2>
                <p>{move || setup.read().subject.sentence().view()}</p>
                <table class="sizes">
                    <thead><tr><td></td><th>"size"</th><th>"stride"</th><th>"lock"</th></tr></thead>
                    <tbody>{move || (0..setup.read().subject.axes.len()).map(axis_row).collect_view()}</tbody>
                </table>
                {sizes}
                <p class="note">{origin}</p>
            </section>
            <section class="start">
                <button class="btn go" on:click=press>{label}</button>
                <div class="progress" class:idle=move || !races.busy()>
                    <progress aria-label="Progress" value=move || races.progress.get().map_or(0.0, |progress| progress.1)></progress>
                    <p class="note">{move || races.progress.get().map_or("Ready".into(), |progress| progress.0)}</p>
                </div>
            </section>
            <section class="switches">
                <h2>"Optimisations"</h2>
                <p class="note">"Predict, turn one off, then measure."</p>
                {Switch::ALL.iter().map(optimisation).collect_view()}
            </section>
            <p class="note foot">
                "The median of up to 15 batches after a warm-up; whiskers span them all. A run is stopped after "
                {RUN_LIMIT_MS / 1e3}" s."
            </p>
        </aside>
    }
}
