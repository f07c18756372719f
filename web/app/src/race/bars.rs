//! A bar for each contender, with its figures and its tick.

use leptos::prelude::*;
use stridelab_lab::race::{Contender, Heat, Outcome, RacedLoop, Setup, Timed, report};
use stridelab_lab::state::{State, Tab};
use stridelab_lab::words::format::{counted, duration, figure};

use super::context::races;
use crate::store::{Place, store};

pub fn percent(part: f64, whole: f64) -> String {
    format!("{:.2}%", (100.0 * part / whole).min(100.0))
}

#[component]
pub fn Bars(setup: Memo<Setup>) -> impl IntoView {
    let races = races();
    move || {
        let heat = races.heat.get();
        let setup = heat.as_ref().map_or_else(|| setup.get(), |heat| heat.setup.clone());
        table("backend", setup.contenders(), &setup, heat.as_ref())
    }
}

pub fn table(heading: &'static str, contenders: Vec<Contender>, setup: &Setup, heat: Option<&Heat>) -> AnyView {
    let (scale, ceiling) = (heat.map_or(1.0, Heat::full_scale), heat.and_then(|heat| heat.ceiling));
    let label = |ceiling| view! { <b class="ceiling">"ceiling " {figure(ceiling)} " GB/s"</b> };
    let loops = heat.into_iter().flat_map(|heat| heat.loops().iter().map(move |own| loop_row(own, heat, scale)));
    let rows: Vec<_> =
        loops.chain(contenders.into_iter().map(|contender| row(contender, setup, heat, scale))).collect();
    view! {
        <table style:--ceiling=ceiling.map(|ceiling| percent(ceiling, scale)) class:ceiled=ceiling.is_some()>
            <thead>
                <tr>
                    <th>{heading}</th>
                    <th class="track">{ceiling.map(label)}</th>
                    <th>"GB/s"</th>
                    <th>"median"</th>
                    <th>"speed-up"</th>
                    <th>"checked"</th>
                </tr>
            </thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}

fn row(contender: Contender, setup: &Setup, heat: Option<&Heat>, scale: f64) -> AnyView {
    let remark = |text: String| {
        view! {
            <td class="remark" colspan="5">
                {text}
            </td>
        }
        .into_any()
    };
    let cells = match heat.and_then(|heat| Some((heat, heat.outcome(contender)?))) {
        None => view! {
            <td class="track"></td>
            <td colspan="4" class="i3">
                "–"
            </td>
        }
        .into_any(),
        Some((_, Outcome::Refused(why))) => remark(format!("Not run: {why}.")),
        Some((heat, Outcome::Stopped { after, done })) => remark(report::stopped(heat, *after, *done)),
        Some((heat, Outcome::Timed(timed))) => timed_cells(heat, report::check(heat, contender, timed), timed, scale),
    };
    let wins = heat
        .is_some_and(|heat| heat.outcomes.len() > 1 && heat.winner().is_some_and(|(winner, _)| winner == contender));
    view! {
        <tr class:wins=wins>
            <th scope="row">{name(contender)} <small>{report::about(contender, setup, heat)}</small></th>
            {cells}
        </tr>
    }
    .into_any()
}

fn loop_row(own: &RacedLoop, heat: &Heat, scale: f64) -> AnyView {
    let cells = match &own.timed {
        Some(timed) => timed_cells(heat, report::loop_check(own), timed, scale),
        None => view! {
            <td class="remark" colspan="5">
                {own.verdict.clone()}
            </td>
        }
        .into_any(),
    };
    view! {
        <tr class="yours">
            <th scope="row">
                <span class="m">"your loop"</span>
                <small>"line " {own.line} ", compiled"</small>
            </th>
            {cells}
        </tr>
    }
    .into_any()
}

/// The name of a backend or a kernel leads to its walk.
fn name(contender: Contender) -> AnyView {
    let (store, Contender::Backend(_) | Contender::Kernel(_)) = (store(), contender) else {
        return view! { <span class="m">{contender.name()}</span> }.into_any();
    };
    let walk = move |_| {
        store.edit(Place::Address, |state| {
            if state.is_loop() {
                state.open_subject(Setup::new(&State { race_size: Some(0), ..state.clone() }).subject);
            }
            match contender {
                Contender::Kernel(rung) => state.walk_kernel(rung, None),
                Contender::Backend(walker) => state.walk_with(Some(walker)),
                _ => {}
            }
            state.open(Tab::Explore);
        });
    };
    view! {
        <button class="m to-walk" title="See its walk" on:click=walk>
            {contender.name()}
        </button>
    }
    .into_any()
}

fn timed_cells(heat: &Heat, (check, meaning): (String, &'static str), timed: &Timed, scale: f64) -> AnyView {
    let speed = |time: f64| heat.setup.gigabytes_per_second(time);
    let (speed_up, spread) = (report::speed_up(heat, timed), report::spread(timed));
    view! {
        <td class="track" title=spread>
            <i class="length" style:width=percent(speed(timed.median), scale)></i>
            <i
                class="whisker"
                style:left=percent(speed(timed.slowest), scale)
                style:width=percent(speed(timed.fastest) - speed(timed.slowest), scale)
            ></i>
            {(timed.samples < 3)
                .then(|| view! { <small>{counted(timed.samples.max(1), "run")}" within the time budget"</small> })}
        </td>
        <td>{figure(speed(timed.median))}</td>
        <td>{duration(timed.median)}</td>
        <td>{speed_up}</td>
        <td class="check" title=meaning>
            {check}
        </td>
    }
    .into_any()
}
