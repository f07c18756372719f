//! A bar for each contender, with its figures and its tick.

use leptos::prelude::*;
use stridelab::internals::{Switch, Walker};

use super::heat::{Heat, Setup};
use super::races;
use super::runner::{Contender, GpuPhases, Outcome, Timed};
use crate::draw::format::{counted, duration, figure};

pub fn sentences(heat: Option<&Heat>, busy: bool) -> (String, String) {
    let Some(heat) = heat else {
        return (
            "Race this layout on five backends.".into(),
            "Press Run. Each is timed off the main thread, and its result is checked.".into(),
        );
    };
    let finished = heat.outcomes.len() == heat.setup.contenders().len();
    let Some((winner, timed)) = heat.winner().filter(|_| finished) else {
        return (
            if busy { "The race is on." } else { "The race did not finish." }.into(),
            "The backends take turns, so that none slows another.".into(),
        );
    };
    let headline = match heat.ceiling.map(|ceiling| heat.setup.gigabytes_per_second(timed.total()) / ceiling) {
        Some(share) if share > 1.1 => {
            format!("{} wins, faster than main memory: the data is in the cache.", winner.name())
        }
        Some(share) if share >= 0.01 => {
            format!("{} wins, at {:.0}% of what memory can deliver.", winner.name(), 100.0 * share)
        }
        _ => format!("{} wins.", winner.name()),
    };
    let detail = match heat.timed(Walker::WebGpu) {
        Some(_) if heat.machine.software_adapter => {
            "The WebGPU adapter here is software, so its time says nothing about a real GPU.".into()
        }
        Some(gpu) => {
            format!("The GPU spends {:.0}% of its time receiving the data.", 100.0 * gpu.upload() / gpu.total())
        }
        None => "The GPU took no part; its row says why.".into(),
    };
    (headline, detail)
}

fn about(contender: Contender, heat: Option<&Heat>) -> String {
    match contender {
        Contender::Backend(Walker::Naive) => "divides at every element".into(),
        Contender::Backend(Walker::Odometer) => "adds and carries".into(),
        Contender::Backend(Walker::Simd) => "4 lanes".into(),
        Contender::Backend(Walker::Threads) => heat.map_or("4 lanes on each core".into(), |heat| {
            format!("up to {}, 4 lanes each", counted(heat.machine.threads, "thread"))
        }),
        Contender::Backend(Walker::WebGpu) if heat.is_some_and(|heat| heat.machine.software_adapter) => {
            "software adapter; with copies".into()
        }
        Contender::Backend(Walker::WebGpu) => "copies included".into(),
        Contender::CopyFirst => "then simd, as NumPy does".into(),
    }
}

fn percent(part: f64, whole: f64) -> String {
    format!("{:.2}%", (100.0 * part / whole).min(100.0))
}

#[component]
pub fn Bars(setup: Memo<Setup>) -> impl IntoView {
    let races = races();
    move || {
        let heat = races.heat.get();
        let heat = heat.as_ref();
        let scale = heat.map_or(1.0, |heat| {
            let fastest = heat
                .outcomes
                .iter()
                .filter_map(|(_, outcome)| outcome.timed())
                .map(|timed| timed.fastest + timed.upload());
            1.04 * fastest.map(|time| heat.setup.gigabytes_per_second(time)).chain(heat.ceiling).fold(1e-9, f64::max)
        });
        let ceiling = heat.and_then(|heat| heat.ceiling);
        let contenders = heat.map_or_else(|| setup.read().contenders(), |heat| heat.setup.contenders());
        let gpu = heat.and_then(|heat| Some((heat, heat.timed(Walker::WebGpu)?.gpu?)));
        view! {
            <table style:--ceiling=ceiling.map(|ceiling| percent(ceiling, scale)) class:ceiled=ceiling.is_some()>
                <thead>
                    <tr>
                        <th>"backend"</th>
                        <th class="track">{ceiling.map(|ceiling| view! { <b class="ceiling">"ceiling "{figure(ceiling)}" GB/s"</b> })}</th>
                        <th>"GB/s"</th><th>"median"</th><th>"speed-up"</th><th>"checked"</th>
                    </tr>
                </thead>
                <tbody>{contenders.into_iter().map(|contender| row(contender, heat, scale)).collect_view()}</tbody>
            </table>
            {gpu.map(|(heat, gpu)| phases(heat, gpu))}
        }
    }
}

fn row(contender: Contender, heat: Option<&Heat>, scale: f64) -> AnyView {
    let remark = |text: String| view! { <td class="remark" colspan="5">{text}</td> }.into_any();
    let cells = match heat.and_then(|heat| Some((heat, heat.outcome(contender)?))) {
        None => view! { <td class="track"></td><td colspan="4" class="i3">"–"</td> }.into_any(),
        Some((_, Outcome::Refused(why))) => remark(format!("Not run: {why}.")),
        Some((heat, Outcome::Stopped { after, done })) => remark(format!(
            "Stopped at its time budget: {:.0}% done after {:.1} s.",
            100.0 * done / heat.setup.elements() as f64,
            after / 1e3
        )),
        Some((heat, Outcome::Timed(timed))) => timed_cells(heat, contender, timed, scale),
    };
    let wins = heat.is_some_and(|heat| heat.winner().is_some_and(|(winner, _)| winner == contender));
    view! { <tr class:wins=wins><th scope="row"><span class="m">{contender.name()}</span><small>{about(contender, heat)}</small></th>{cells}</tr> }.into_any()
}

fn timed_cells(heat: &Heat, contender: Contender, timed: &Timed, scale: f64) -> AnyView {
    let speed = |time: f64| heat.setup.gigabytes_per_second(time + timed.upload());
    let unblocked = heat.setup.off.contains(&Switch::BlockedSum)
        && heat.setup.sums_floats()
        && contender != Contender::Backend(Walker::WebGpu);
    let (check, meaning) = match timed.check {
        Some((_, error)) if unblocked => (
            if error == 0.0 { "error 0".into() } else { format!("error {error:.1e}") },
            "the worst error relative to the blocked sum",
        ),
        Some((true, _)) => ("✓".into(), "agrees with the reference"),
        Some((false, error)) => (format!("✗ off by {error:.1e}"), "differs from the reference"),
        None => ("no reference".into(), "naive passed its time budget"),
    };
    let speed_up =
        heat.timed(Walker::Naive).map_or("–".into(), |naive| format!("{}×", figure(naive.total() / timed.total())));
    let spread = match timed.samples {
        0 => "one run: the time budget allows no more".into(),
        samples => format!(
            "{samples} samples, from {} to {}",
            duration(timed.fastest + timed.upload()),
            duration(timed.slowest + timed.upload())
        ),
    };
    view! {
        <td class="track" title=spread>
            <i class="length" style:width=percent(speed(timed.median), scale)></i>
            <i class="whisker" style:left=percent(speed(timed.slowest), scale) style:width=percent(speed(timed.fastest) - speed(timed.slowest), scale)></i>
            {(timed.samples < 3).then(|| view! { <small>{counted(timed.samples.max(1), "run")}" within the time budget"</small> })}
        </td>
        <td>{figure(speed(timed.median))}</td>
        <td>{duration(timed.total())}</td>
        <td>{speed_up}</td>
        <td class="check" title=meaning>{check}</td>
    }
    .into_any()
}

fn phases(heat: &Heat, gpu: GpuPhases) -> AnyView {
    let parts = [("upload", gpu.upload, "bar3"), ("kernel", gpu.kernel, "bar"), ("read-back", gpu.readback, "bar2")];
    let total: f64 = parts.iter().map(|part| part.1).sum();
    let speed = match heat.machine.software_adapter {
        true => String::new(),
        false => format!("The kernel alone reads {} GB/s. ", figure(heat.setup.gigabytes_per_second(gpu.kernel))),
    };
    let compiling = if gpu.compile > 0.0 {
        format!("Compiling shaders took {}, and is not counted.", duration(gpu.compile))
    } else {
        "The shaders were already compiled.".into()
    };
    view! {
        <div class="phases">
            <span class="note">"webgpu's phases"</span>
            <div>
                <div class="stack">{parts.map(|(_, time, class)| view! { <i class=class style:width=percent(time, total)></i> })}</div>
                <p>{parts.map(|(name, time, class)| view! { <span class="phase"><i class=class></i>{name}" "<b class="m">{duration(time)}</b></span> })}</p>
            </div>
            <p class="note">"Adapter: "{heat.machine.adapter.clone()}". "{speed}{compiling}</p>
        </div>
    }
    .into_any()
}
