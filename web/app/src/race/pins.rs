//! Races kept for comparison, and saving them.

use leptos::prelude::*;
use stridelab::plan::Target;
use stridelab_lab::race::{Heat, Setup, csv, report};
use stridelab_lab::words::format::duration;

use super::context::races;
use crate::browser;
use crate::controls::{Choices, named};

#[component]
pub fn Pins() -> impl IntoView {
    let races = races();
    let backend = RwSignal::new(Target::Simd);
    let unpinned = move || {
        races
            .heat
            .get()
            .filter(|heat| !heat.outcomes.is_empty() && !races.busy() && !races.pinned.read().contains(heat))
    };
    let all = move || unpinned().into_iter().chain(races.pinned.get()).collect::<Vec<_>>();
    let rows = move || {
        let (all, first_pin) = (all(), usize::from(unpinned().is_some()));
        let time = |heat: &Heat| heat.timed(backend.get()).map(|timed| timed.median);
        let longest = all.iter().filter_map(time).fold(0.0, f64::max);
        let differences = Setup::differences(&Vec::from_iter(all.iter().map(|heat| &heat.setup)));
        let name = |place: usize| match (place < first_pin, differences[place].as_str()) {
            (true, "") => "This race".into(),
            (true, own) => format!("This race: {own}"),
            (false, "") => all[place].setup.label(),
            (false, own) => own.into(),
        };
        let row = |(place, heat): (usize, &Heat)| {
            let unpin = (place >= first_pin).then(|| {
                let gone = heat.clone();
                view! {
                    <button
                        class="link"
                        aria-label="Unpin"
                        on:click=move |_| races.change_pins(|pinned| pinned.retain(|heat| *heat != gone))
                    >
                        "×"
                    </button>
                }
            });
            view! {
                <li class:current=place < first_pin>
                    <span title=heat.setup.label()>{name(place)}{report::loop_times(heat)}</span>
                    <span class="m">{time(heat).map_or("–".into(), duration)}{unpin}</span>
                    <i style:width=format!("{:.1}%", time(heat).map_or(0.0, |time| 100.0 * time / longest))></i>
                </li>
            }
        };
        all.iter().enumerate().map(row).collect_view()
    };
    let pin = move |_| {
        let heat = unpinned();
        races.change_pins(|pinned| pinned.extend(heat));
    };
    let save = move |_| browser::save_text("stridelab-race.csv", &csv::table(&all(), &races.swept.read()));
    view! {
        <section class="pins">
            <h2>
                "Pinned"<small>"shorter is faster"</small>
                <span class="end">
                    {Choices::new(named(Target::ALL), move || backend.get(), move |it| backend.set(it))
                        .menu("Backend to compare")}
                </span>
            </h2>
            <ul>{rows}</ul>
            <Show when=move || races.pinned.read().is_empty()>
                <p class="note">"Pin a race, change one thing, and race again."</p>
            </Show>
            <p class="note" hidden=races.are_kept>
                "This browser is not keeping your races. Save them before you leave."
            </p>
            <div class="row">
                <button class="btn" disabled=move || unpinned().is_none() on:click=pin>
                    "Pin this race"
                </button>
                <button class="btn" disabled=move || all().is_empty() && races.swept.read().is_empty() on:click=save>
                    "Save as CSV"
                </button>
            </div>
        </section>
    }
}
