//! One sentence on what the current step does, and a quieter one on where that leaves things.

use leptos::prelude::*;
use stridelab::internals::{Combining, Event, GpuShape, Number, Reading, Running, Spot, Walker};

use super::scene::{MOST_STEPS, Route, Scene};
use super::{Moment, live};
use crate::draw::format::{counted, listed, signed};
use crate::draw::{Rich, rich, styled, term};
use crate::glossary::Term;
use crate::store::store;

#[component]
pub fn Headline() -> impl IntoView {
    let (live, store) = (live(), store());
    let sentences = Memo::new(move |_| live.moment.with(sentences));
    let hidden = store.watch(|state| state.results_hidden);
    view! {
        <section class="say">
            <h1 aria-live=move || if store.playing.get() { "off" } else { "polite" } aria-atomic="true">{move || sentences.get().0.view()}</h1>
            <div class="aside-line">
                <p>{move || sentences.get().1.view()}</p>
                <Show when=move || hidden.get()>
                    <button class="link b" on:click=move |_| store.glance(|state| state.results_hidden = false)>"Reveal results"</button>
                </Show>
                <code class="call end">{move || store.scene.with(|scene| scene.subject.call()).view()}</code>
            </div>
        </section>
    }
}

fn sentences(moment: &Moment) -> (Rich, Rich) {
    let scene = &*moment.scene;
    let Some(step) = moment.step() else {
        return ("There are no outputs, so there is nothing to do.".into(), "A kept axis has size 0.".into());
    };
    let (headline, detail) = match &step.event {
        Event::SubArray { output, start } => (
            rich!["The sub-array of ", output_name(scene, *output), " starts at offset ", *start, "."],
            rich!["libnd4j calls it a ", term(Term::Tad, "TAD"), ". Each of its elements is found by division."],
        ),
        Event::Share { thread, first, count, offset } => share(scene, *thread, *first, *count, *offset),
        Event::Piece { piece } => piece_start(scene, *piece, step.thread),
        Event::Workgroup { second_pass, group, split, outputs } => {
            workgroup_start(scene, *second_pass, *group, *split, outputs)
        }
        Event::Read { how, spots, states } => read(moment, *how, spots, states),
        Event::Combine { what, outputs, parts, results } => combine(scene, *what, outputs, parts, results),
        Event::Partials { outputs, states, .. } => (
            rich![format!("Workgroup {} leaves a partial result for the second pass.", step.group)],
            rich![
                "For ",
                output_name(scene, outputs[0]),
                " it holds ",
                scene.spelled(states[0]),
                ". Workgroups cannot wait for each other."
            ],
        ),
        Event::Write { outputs, values } => write(scene, outputs, values),
        Event::Turn { .. } | Event::Invocations(_) => Default::default(),
    };
    if !scene.trace.complete && moment.index + 1 == MOST_STEPS {
        return (
            headline,
            format!("The trace stops here, after {MOST_STEPS} steps. Shrink the array to see a whole walk.").into(),
        );
    }
    match scene.walk.walker {
        Walker::Threads if !matches!(step.event, Event::Piece { .. }) => {
            (headline, rich![styled("b", format!("Thread {}. ", step.thread)), detail])
        }
        _ => (headline, detail),
    }
}

fn output_name(scene: &Scene, output: u64) -> Rich {
    if scene.problem.outputs == 1 {
        "the output".into()
    } else {
        styled(scene.output_hue(), format!("output {output}"))
    }
}

fn outputs_name(scene: &Scene, outputs: &[u64]) -> Rich {
    match outputs {
        &[only] => output_name(scene, only),
        few if few.len() <= 4 => styled(scene.output_hue(), format!("outputs {}", listed(few))),
        many => styled(scene.output_hue(), counted(many.len(), "output")),
    }
}

fn share(scene: &Scene, thread: u64, first: u64, count: u64, offset: i64) -> (Rich, Rich) {
    let noun = if scene.subject.axes.iter().all(|axis| axis.reduced) { "element" } else { "output" };
    match &scene.route {
        Route::Odometer(plan) if plan.threads.value > 1 => (
            format!("Thread {thread} seeks to {noun} {first}, at offset {offset}, for its share of {count}.").into(),
            "The seek is the only division. Here the threads' shares run one after another.".into(),
        ),
        _ => (
            format!("Every wheel starts at 0, and the offset at {offset}.").into(),
            rich![
                "Press Play, or step with →. The ",
                term(Term::Odometer, "odometer"),
                " finds each element by addition alone."
            ],
        ),
    }
}

fn piece_start(scene: &Scene, piece: u64, thread: u64) -> (Rich, Rich) {
    let Route::Vector(plan) = &scene.route else { return Default::default() };
    let (loops, pieces) = (&plan.repartition.loops, plan.grid.pieces());
    let region = plan.grid.region(loops, piece);
    let size = format!(
        "{} of {} each",
        counted(region.count(loops, false), "output"),
        counted(region.count(loops, true), "element")
    );
    let headline = match scene.walk.walker {
        Walker::Threads => format!("Thread {thread} is free, so it claims piece {piece}."),
        _ if pieces == 1 => "The whole array is one piece, read in memory order.".into(),
        _ => format!("Piece {piece} starts."),
    };
    (
        headline.into(),
        rich!["The plan has ", term(Term::Piece, counted(pieces, "piece")), format!("; this one covers {size}.")],
    )
}

fn workgroup_start(scene: &Scene, second_pass: bool, group: u64, split: u64, outputs: &[u64]) -> (Rich, Rich) {
    let Route::Gpu(_, dispatch) = &scene.route else { return Default::default() };
    let who = term(
        Term::Workgroup,
        if second_pass { format!("In the second pass, workgroup {group}") } else { format!("Workgroup {group}") },
    );
    let detail = match dispatch.first.splits {
        splits if second_pass => format!("The first pass left {splits} partial results for each output."),
        1 => "On a GPU the workgroups run side by side; here they take turns.".into(),
        splits => format!("Outputs are few, so {splits} workgroups share each one. This is number {split}."),
    };
    (rich![who, " takes ", outputs_name(scene, outputs), "."], detail.into())
}

fn read(moment: &Moment, how: Reading, spots: &[Spot], states: &[Running]) -> (Rich, Rich) {
    let scene = &*moment.scene;
    let values = || listed(spots.iter().take(8).map(|spot| scene.element(spot.offset, 6)));
    let holds = || {
        rich![
            "Read ",
            styled("b", values()),
            "; ",
            output_name(scene, spots[0].output),
            " now holds ",
            scene.spelled(states[0]),
            "."
        ]
    };
    let distance = spots.get(1).map_or(0, |second| second.offset - spots[0].offset);
    let loading = || if distance == 1 { "load".into() } else { format!("gather, {} apart,", signed(distance)) };
    match how {
        Reading::Single if scene.walk.walker == Walker::Naive => {
            let (index, rank) = (spots[0].index, scene.subject.axes_where(|axis| axis.reduced).count());
            let verb = if rank == 1 { "turns" } else { "turn" };
            (
                rich![
                    format!("{} {verb} index {index} into ", counted(rank, "division")),
                    scene.place(true, index),
                    ", at offset ",
                    spots[0].offset,
                    "."
                ],
                holds(),
            )
        }
        Reading::Single => (
            turning(moment)
                .unwrap_or_else(|| format!("Offset {} is the last of this stretch.", spots[0].offset).into()),
            holds(),
        ),
        Reading::Block => (
            turning(moment).unwrap_or_else(|| "The four cursors reach their last elements together.".into()),
            rich![
                "Four cursors share one odometer, and read ",
                styled("b", values()),
                " for ",
                outputs_name(scene, &moment.outputs()),
                "."
            ],
        ),
        Reading::Quarters => (
            rich!["Four cursors read ", styled("b", values()), ", one from each quarter of the run."],
            "Each keeps a state of its own, so none waits for another.".into(),
        ),
        Reading::Tail => (
            rich![styled("b", values()), " is left over from the groups of four, so it goes alone."],
            rich!["This is the tail. Its state holds ", scene.spelled(states[0]), "."],
        ),
        Reading::Along { accumulator } => (
            rich![
                "Four ",
                term(Term::Lane, "lanes"),
                format!(" {} ", loading()),
                styled("b", values()),
                " from one run."
            ],
            rich![
                format!("One instruction updates accumulator {accumulator}. All four lanes belong to "),
                output_name(scene, spots[0].output),
                "."
            ],
        ),
        Reading::Across if scene.mixes_lanes() => (
            rich!["Four ", term(Term::Lane, "lanes"), " load ", styled("b", values()), " just as they lie in memory."],
            rich![
                "They serve ",
                outputs_name(scene, &spots.iter().map(|spot| spot.output).collect::<Vec<_>>()),
                ". Each lane keeps a state of its own, and is sorted out later."
            ],
        ),
        Reading::Across => (
            rich![
                "Four ",
                term(Term::Lane, "lanes"),
                format!(" {} ", loading()),
                styled("b", values()),
                " for four different outputs."
            ],
            rich![
                "One instruction updates ",
                outputs_name(scene, &moment.outputs()),
                ", and no lane needs another's value."
            ],
        ),
        Reading::Rescan => (
            "This block can win, so it is read again to find the index.".into(),
            rich![
                "The first pass tracked only values. Now ",
                output_name(scene, spots[0].output),
                " holds ",
                scene.spelled(states[0]),
                "."
            ],
        ),
        Reading::Grid => {
            let together = matches!(&scene.route, Route::Gpu(_, dispatch) if dispatch.first.shape == GpuShape::Rows);
            let neighbours = if together {
                "Neighbours read neighbouring elements of a row"
            } else {
                "Neighbours work on neighbouring outputs"
            };
            (
                rich![
                    term(Term::Invocation, counted(spots.len(), "invocation")),
                    if spots.len() == 1 { " loads " } else { " load " },
                    styled("b", values()),
                    "."
                ],
                rich![neighbours, "; then each skips ahead, in a ", term(Term::GridStride, "grid-stride loop"), "."],
            )
        }
    }
}

/// What the odometer does next.
fn turning(moment: &Moment) -> Option<Rich> {
    let (scene, moves) = (&moment.scene, moment.moves());
    let said = |place: usize, change: i64| {
        let words = if change == 0 {
            "no move".into()
        } else {
            format!("{} {}", if change < 0 { "back" } else { "forward" }, change.abs())
        };
        styled(scene.subject.loop_hue(&scene.loops()[place]), words)
    };
    let (last, wrapped) = moves.split_last()?;
    let plain_run = matches!(&scene.route, Route::Odometer(plan) if plan.plain_run);
    let Some(first) = wrapped.first() else {
        return Some(rich![
            if plain_run { "The run goes on: " } else { "The inner wheel turns: " },
            said(last.place, last.change),
            "."
        ]);
    };
    let opening = match wrapped.len() {
        1 if plain_run => rich!["The run ends, so the next wheel turns: "],
        1 => rich!["The inner wheel is full, so it ", term(Term::Carry, "carries"), ": "],
        count => rich![format!("{count} loops are full, so they "), term(Term::Carry, "carry"), ": "],
    };
    Some(rich![
        opening,
        said(first.place, wrapped.iter().map(|each| each.change).sum()),
        ", then ",
        said(last.place, last.change),
        "."
    ])
}

fn combine(scene: &Scene, what: Combining, outputs: &[u64], parts: &[Running], results: &[Running]) -> (Rich, Rich) {
    let giving = || scene.spelled(results[0]);
    let ties = if scene.problem.recipe().fold.is_indexed() {
        "In a tie the index decides, not the order of arrival."
    } else {
        ""
    };
    match what {
        Combining::Quarters => {
            (rich!["The four quarters merge, giving ", giving(), "."], rich!["They merge in order. ", ties])
        }
        Combining::Shares => (
            rich![format!("The {} threads' results merge, giving ", parts.len()), giving(), "."],
            rich!["They merge in order. ", ties],
        ),
        Combining::Lanes => (
            rich!["The four lanes fold into one, giving ", giving(), "."],
            "This horizontal fold is slow, so it comes only once for each block.".into(),
        ),
        Combining::Spill if scene.mixes_lanes() => (
            rich![
                if parts.len() == 1 { "A lane joins " } else { "Four lanes join " },
                outputs_name(scene, outputs),
                "."
            ],
            rich!["Mixed lanes are sorted out only once, after all their rows. ", ties],
        ),
        Combining::Spill => (
            rich!["The lanes spill into ", outputs_name(scene, outputs), "."],
            "Lanes across outputs need no horizontal fold: each goes to a state of its own.".into(),
        ),
        Combining::Pieces { piece } => (
            rich![format!("Piece {piece} joins the result for "), outputs_name(scene, outputs), "."],
            rich![
                "Pieces merge in their own order, so the answer never depends on timing. It now holds ",
                giving(),
                "."
            ],
        ),
        Combining::Partials => (
            format!("The invocations load {}.", counted(parts.len(), "partial result")).into(),
            "The same tree then joins them.".into(),
        ),
        Combining::Tree { distance, fold: true } => (
            format!("The team is not a power of two, so it first folds down to {distance}.").into(),
            rich![format!("Members from {distance} up hand their states to the first few. "), ties],
        ),
        Combining::Tree { distance: 1, .. } => {
            (rich!["The last pair joins, giving ", giving(), "."], rich!["Member 0 now speaks for its team. ", ties])
        }
        Combining::Tree { distance, .. } => (
            format!("The tree halves: {} states become {distance}.", 2 * distance).into(),
            rich![format!("After a barrier, each member joins the one {distance} further on. "), ties],
        ),
    }
}

fn write(scene: &Scene, outputs: &[u64], values: &[Number]) -> (Rich, Rich) {
    let shown = listed(values.iter().take(4).map(|&value| scene.result(value, 9)))
        + if values.len() > 4 { ", …" } else { "" };
    let headline = rich![
        if values.len() == 1 { "The result for " } else { "The results for " },
        outputs_name(scene, outputs),
        if values.len() == 1 { " is " } else { " are " },
        styled("b", shown),
        "."
    ];
    let (op, recipe) = (scene.subject.op, scene.problem.recipe());
    let detail = match u64::try_from(values[0].to_i64()) {
        _ if scene.problem.depth == 0 => format!("There are no elements, so this is what {op} gives for none.").into(),
        Ok(index) if recipe.fold.is_indexed() && !scene.results_hidden => {
            rich![
                term(Term::Index, "Index"),
                format!(" {index} is "),
                scene.place(true, index),
                " on the reduced axes."
            ]
        }
        _ => format!("{op}: {}.", recipe.formula).into(),
    };
    (headline, detail)
}
