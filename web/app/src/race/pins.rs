//! Races kept for comparison, and saving them.

use leptos::prelude::*;
use stridelab::internals::Walker;

use super::heat::Heat;
use super::{csv, races};
use crate::browser;
use crate::controls::{Choices, named};
use crate::draw::format::duration;
use crate::words::switch_name;

fn label(heat: &Heat) -> String {
    let subject = &heat.setup.subject;
    let listed = |items: Vec<String>| items.join(",");
    let shape = listed(subject.shape().iter().map(u64::to_string).collect());
    let axes = listed(subject.axes_where(|axis| axis.reduced).map(|axis| axis.to_string()).collect());
    let off: String =
        heat.setup.off.iter().map(|&switch| format!(", {} off", switch_name(switch).to_lowercase())).collect();
    format!("{} over {axes} of {} ({shape}){off}", subject.op, subject.dtype)
}

#[component]
pub fn Pins() -> impl IntoView {
    let races = races();
    let backend = RwSignal::new(Walker::Simd);
    let unpinned = move || {
        races
            .heat
            .get()
            .filter(|heat| !heat.outcomes.is_empty() && !races.busy() && !races.pinned.read().contains(heat))
    };
    let all = move || unpinned().into_iter().chain(races.pinned.get()).collect::<Vec<_>>();
    let rows = move || {
        let (all, first_pin) = (all(), usize::from(unpinned().is_some()));
        let time = |heat: &Heat| heat.timed(backend.get()).map(|timed| timed.total());
        let longest = all.iter().filter_map(time).fold(0.0, f64::max);
        let row = |(place, heat): (usize, &Heat)| {
            let unpin = place.checked_sub(first_pin).map(|pin| {
                view! { <button class="link" aria-label="Unpin" on:click=move |_| races.pinned.update(|pinned| _ = pinned.remove(pin))>"×"</button> }
            });
            view! {
                <li class:current=place < first_pin>
                    <span>{if place < first_pin { "This race".into() } else { label(heat) }}</span>
                    <span class="m">{time(heat).map_or("–".into(), duration)}{unpin}</span>
                    <i style:width=format!("{:.1}%", time(heat).map_or(0.0, |time| 100.0 * time / longest))></i>
                </li>
            }
        };
        all.iter().enumerate().map(row).collect_view()
    };
    let pin = move |_| {
        let heat = unpinned();
        races.pinned.update(|pinned| pinned.extend(heat));
    };
    view! {
        <section class="pins">
            <h2>"Pinned"<small>"shorter is faster"</small><span class="end">{Choices::new(named(Walker::ALL), move || backend.get(), move |it| backend.set(it)).menu("Backend to compare")}</span></h2>
            <ul>{rows}</ul>
            <Show when=move || races.pinned.read().is_empty()><p class="note">"Pin a race, change one thing, and race again."</p></Show>
            <div class="row">
                <button class="btn" disabled=move || unpinned().is_none() on:click=pin>"Pin this race"</button>
                <button class="btn" disabled=move || all().is_empty() on:click=move |_| browser::save_text("stridelab-race.csv", &csv::table(&all()))>"Save as CSV"</button>
            </div>
        </section>
    }
}
