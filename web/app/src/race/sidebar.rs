//! What is raced, with which optimisations, and the button that starts it.

use leptos::prelude::*;
use stridelab::plan::Switch;
use stridelab_lab::race::growth::naming;
use stridelab_lab::race::{Setup, USUAL_SIZE, report};
use stridelab_lab::state::{State, Tab, switch_name};
use stridelab_lab::words::{Rich, format};

use super::context::{Measurement, races};
use super::duel::Lines;
use super::jobs::RUN_LIMIT_MS;
use crate::controls::{Choices, fold, setting, switch, toggle};
use crate::offers;
use crate::store::{Place, store};
use crate::text::ToView;

const SIZES: [u64; 5] = [1 << 16, 1 << 20, 1 << 22, USUAL_SIZE, 1 << 26];

#[component]
pub fn Sidebar(setup: Memo<Setup>) -> impl IntoView {
    let (store, races) = (store(), races());
    let built = store.watch(|state| state.subject.shape());
    let kind = store.watch(|state| state.subject.kind);
    let elements = store.watch(|state| state.subject.job_shape().map_or(0, |shape| shape.iter().product::<u64>()));
    let is_loop = store.watch(State::is_loop);
    let growth = store.watch(|state| {
        let (grown, drawn) = (Setup::grown(state)?, state.drawn()?);
        Some((grown.note(), Vec::from_iter((!grown.can_grow).then(|| naming(drawn)).flatten())))
    });
    let axis_row = move |axis: usize| {
        let own = setup.read().subject.axes[axis].clone();
        let lock = move |_| store.edit(Place::Address, |state| state.subject.axes[axis].locked ^= true);
        view! {
            <tr class=format!("a{}", own.hue)>
                <th scope="row">{setup.read().subject.axis_name(axis)}</th>
                <td>{own.size}</td>
                <td>{format::fitted(own.stride, 9)}</td>
                <td>
                    <input
                        type="checkbox"
                        aria-label=format!("Lock the size of axis {axis}")
                        prop:checked=own.locked
                        on:change=lock
                    />
                </td>
            </tr>
        }
    };
    let sizes = move || {
        let count = elements.get();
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
    let origin = move || report::resizing(&setup.read(), &built.read()).map(Rich::view);
    let optimisation = move |&which: &Switch| {
        let on = store.watch(move |state| !state.race_off.contains(&which));
        let note = move || report::switch_note(which, &setup.read());
        let control = switch(switch_name(which), on, move || {
            store.edit(Place::Address, |state| toggle(&mut state.race_off, which))
        });
        view! {
            <div class="opt">
                <span>{switch_name(which)}</span>
                {control}
                <span class="note">{note}</span>
            </div>
        }
    };
    let switches = view! {
        <p class="note">"Predict, turn one off, then measure."</p>
        {move || Switch::ALL.iter().filter(|&&which| kind.get().heeds(which)).map(optimisation).collect_view()}
    };
    let press = move |_| if races.busy() { races.cancel() } else { races.start(store, Measurement::Race) };
    let label = move || {
        if races.busy() {
            "Cancel"
        } else if races.heat.read().as_ref().is_some_and(|heat| heat.setup.is_same(&setup.read())) {
            "Run again"
        } else {
            "Run"
        }
    };
    view! {
        <aside class="racing" aria-label="Race settings">
            <Lines />
            <section>
                <h2>
                    "Layout"
                    <button
                        class="link note end"
                        hidden=store.peek(|state| state.embed)
                        on:click=move |_| store.edit(Place::Address, |state| state.open(Tab::Explore))
                    >
                        "Edit"
                    </button>
                </h2>
                <p>{move || setup.read().subject.sentence().view()}</p>
                <table class="sizes" hidden=is_loop>
                    <thead>
                        <tr>
                            <td></td>
                            <th>"size"</th>
                            <th>"stride"</th>
                            <th>"lock"</th>
                        </tr>
                    </thead>
                    <tbody>{move || (0..setup.read().subject.axes.len()).map(axis_row).collect_view()}</tbody>
                </table>
                {sizes}
                <p class="note" hidden=is_loop>
                    {origin}
                </p>
                {move || {
                    growth
                        .get()
                        .map(|(note, naming)| {
                            view! {
                                <p class="note">{note}</p>
                                {offers::list(naming)}
                            }
                        })
                }}
            </section>
            <section class="start">
                <button class="btn go" on:click=press>
                    {label}
                </button>
                <div class="progress" class:idle=move || !races.busy()>
                    <progress
                        aria-label="Progress"
                        value=move || races.progress.get().map_or(0.0, |progress| progress.1)
                    ></progress>
                    <p class="note">{move || races.progress.get().map_or("Ready".into(), |progress| progress.0)}</p>
                </div>
            </section>
            <section class="switches">{fold("Optimisations", switches.into_any())}</section>
            <p class="note foot">
                "The median of up to 15 batches after a warm-up; whiskers span them all. A run is stopped after "
                {RUN_LIMIT_MS / 1e3}" s."
            </p>
        </aside>
    }
}
