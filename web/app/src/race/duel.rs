//! Choosing the lines to race, and the bars of two lines against each other.

use leptos::prelude::*;
use stridelab::plan::Target;
use stridelab_lab::race::{Duel, Duellist};
use stridelab_lab::state::Drawn;
use stridelab_lab::words::format::{duration, separated};

use crate::controls::{Choices, setting};
use crate::store::{Place, store};

#[component]
pub fn Lines() -> impl IntoView {
    let store = store();
    let lines = store.watch(|state| {
        let lines =
            state.drawn().filter(|_| !state.is_loop()).map(|drawn| drawn.script.working_lines()).unwrap_or_default();
        Vec::from_iter(lines.into_iter().map(|(line, code)| (Some(line), format!("{line}: {code:.40}"))))
    });
    let raced = store.watch(|state| state.drawn().filter(|_| state.has_work()).map(|it| it.statement().lines.start));
    let instead = store.watch(|state| match state.drawn().and_then(Drawn::built) {
        _ if state.has_work() => "",
        None => "The selected line has no array, so an example is raced.",
        Some(_) if state.is_loop() => "",
        Some(_) => "The selected line does no work, so a copy of its array is raced.",
    });
    let menus = move || {
        let lines = lines.get();
        let others =
            [(None, "every backend".into())].into_iter().chain(lines.iter().filter(|it| it.0 != raced.get()).cloned());
        let against = Choices::new(
            others,
            move || store.read(|state| state.against).filter(|&line| Some(line) != raced.get()),
            move |line| store.edit(Place::Address, |state| state.against = line),
        );
        let select = move |line: Option<usize>| store.edit(Place::Address, |state| state.select_line(line));
        let (count, own) = (lines.len(), Choices::new(lines, move || raced.get(), select));
        (count > 0).then(|| {
            view! {
                <section class="lines-raced">
                    <h2>"Code"</h2>
                    {setting("Race", own.menu("Line to race"))}
                    {(count > 1).then(|| setting("against", against.menu("Line to race it against")))}
                    <p class="note">
                        "These are Stridelab's kernels. Advice has a script that times your library's own."
                    </p>
                </section>
            }
        })
    };
    view! {
        {menus}
        <p class="note" hidden=move || instead.get().is_empty()>
            {instead}
        </p>
    }
}

pub fn bars(duel: &Duel) -> AnyView {
    let times = Duel::BACKENDS.iter().flat_map(|&backend| duel.0.iter().filter_map(move |side| side.time(backend)));
    let longest = times.fold(0.0, f64::max);
    let row = |backend: Target, place: usize| {
        let (side, time) = (&duel.0[place], duel.0[place].time(backend));
        let missing = if duel.is_finished() { "not timed" } else { "–" };
        view! {
            <tr class:wins=duel.lead(backend).is_some_and(|(winner, _)| winner == place)>
                <th scope="row">
                    <span class="m">{backend.name()}</span>
                    <small>"line " {side.line}</small>
                </th>
                <td class="track">
                    {time
                        .map(|time| {
                            view! { <i class="length" style:width=format!("{:.2}%", 100.0 * time / longest)></i> }
                        })}
                </td>
                <td>{time.map_or(missing.into(), duration)}</td>
            </tr>
        }
    };
    let about = |Duellist { line, code, calls, .. }: &Duellist| {
        view! {
            <p>
                <b>"Line " {*line} ": "</b>
                <code>{code.clone()}</code>
                <span class="note">{separated(calls.iter().map(|call| call.label()), "; then ")}</span>
            </p>
        }
    };
    view! {
        <section class="bars duel">
            <h2>"Time"<small>"shorter is faster"</small></h2>
            {duel.0.each_ref().map(about)}
            <table>
                <tbody>{Duel::BACKENDS.map(|backend| [0, 1].map(|place| row(backend, place)))}</tbody>
            </table>
        </section>
    }
    .into_any()
}
