//! Steps that read elements.

use stridelab::plan::{Method, Target};
use stridelab::trace::{Scope, Step};
use stridelab::walk::{Element, Reading, Running};

use super::names::{Said, now_holds, outcome, outputs_name};
use crate::explore::{Moment, Scene};
use crate::words::format::{counted, listed, signed};
use crate::words::{Rich, Term, rich, styled, term};

pub fn read(moment: &Moment, step: &Step, how: Reading, states: &[Running]) -> Said {
    let (scene, elements) = (&*moment.scene, step.elements());
    let values = styled("b", listed(elements.iter().take(8).map(|element| scene.value_at(element.offset, 6))));
    let (first, outputs) = (elements[0], outputs_name(scene, &moment.outputs()));
    let holds = now_holds(scene, step, first.output, states[0]);
    match how {
        Reading::Single => {
            let headline =
                if scene.plan.target == Target::Naive { division(scene, first) } else { turning(moment, first) };
            (headline, rich!["Read ", values, "; ", holds, "."])
        }
        Reading::Block => {
            (turning(moment, first), rich!["Four cursors share one odometer, and read ", values, " for ", outputs, "."])
        }
        Reading::Quarters => (
            rich!["Four cursors read ", values, ", one from each quarter of the run."],
            "Each keeps a state of its own, so none waits for another.".into(),
        ),
        Reading::Tail => (
            rich![values, " is left over from the groups of four, so it goes alone."],
            rich!["This is the tail.", outcome(scene, step)],
        ),
        Reading::Along { accumulator } => (
            rich![four_lanes(elements, values), " from one run."],
            rich![
                format!("One instruction updates accumulator {accumulator}. All four lanes belong to "),
                outputs,
                "."
            ],
        ),
        Reading::Across if scene.mixes_lanes() => {
            let served: Vec<_> = elements.iter().map(|element| element.output).collect();
            (
                rich![four_lanes(elements, values), " just as they lie in memory."],
                rich![
                    "They serve ",
                    outputs_name(scene, &served),
                    ". Each lane keeps a state of its own, and is sorted out later."
                ],
            )
        }
        Reading::Across if scene.bundles_runs() => (
            rich!["Four ", term(Term::Lane, "lanes"), " load ", values, " from a bundle, for four different outputs."],
            rich![
                "The bundle holds the same row of several blocks, end to end. One instruction updates ",
                outputs,
                "."
            ],
        ),
        Reading::Across => (
            rich![four_lanes(elements, values), " for four different outputs."],
            rich!["One instruction updates ", outputs, ", and no lane needs another's value."],
        ),
        Reading::Rescan => (
            "This block can win, so it is read again to find the index.".into(),
            rich!["The first pass tracked only values.", outcome(scene, step)],
        ),
        Reading::Grid => grid(moment, values),
    }
}

fn division(scene: &Scene, element: Element) -> Rich {
    let (index, rank) = (element.index, scene.subject.axes_where(|axis| axis.reduced).count());
    let opening =
        format!("{} {} index {index} into ", counted(rank, "division"), if rank == 1 { "turns" } else { "turn" });
    rich![opening, scene.place(true, index), ", at offset ", element.offset, "."]
}

fn four_lanes(elements: &[Element], values: Rich) -> Rich {
    let verb = match elements[1].offset - elements[0].offset {
        1 => " load ".into(),
        distance => format!(" gather, {} apart, ", signed(distance)),
    };
    rich!["Four ", term(Term::Lane, "lanes"), verb, values]
}

fn grid(moment: &Moment, values: Rich) -> Said {
    let (elements, steps) = (moment.now(), &moment.scene.trace.steps);
    let mut outputs: Vec<_> = elements.iter().map(|element| element.output).collect();
    outputs.sort_unstable();
    outputs.dedup();
    let sharing = match (elements.len(), outputs.len()) {
        (1, _) => "It works alone".into(),
        (_, 1) => "They share one output".into(),
        (invocations, outputs) if invocations == outputs => "Each has an output of its own".into(),
        (_, outputs) => format!("They share {outputs} outputs"),
    };
    let stride_loop = term(Term::GridStride, "grid-stride loop");
    let then = match steps.get(moment.index + 1) {
        Some(next) if next.elements().is_empty() => rich![", and this is the last round of the ", stride_loop],
        _ => rich![", and the ", stride_loop, " skips ahead to the next round"],
    };
    let verb = if elements.len() == 1 { " loads " } else { " load " };
    (rich![term(Term::Invocation, counted(elements.len(), "invocation")), verb, values, "."], rich![sharing, then, "."])
}

/// What the odometer does next.
fn turning(moment: &Moment, cursor: Element) -> Rich {
    let (scene, moves) = (&moment.scene, moment.moves());
    let Some((last, wrapped)) = moves.split_last() else { return standing(moment, cursor) };
    let said = |place: usize, change: i64| {
        let words = match change {
            0 => "no move".into(),
            ..0 => format!("back {}", -change),
            _ => format!("forward {change}"),
        };
        styled(scene.subject.loop_hue(&scene.plan.loops()[place]), words)
    };
    let plain_run = matches!(&scene.plan.method, Method::Odometer(method) if method.plain_run);
    let opening = match (wrapped.len(), plain_run) {
        (0, true) => rich!["The run goes on: "],
        (0, false) => rich!["The inner wheel turns: "],
        (1, true) => rich!["The run ends, so the next wheel turns: "],
        (1, false) => rich!["The inner wheel is full, so it ", term(Term::Carry, "carries"), ": "],
        (count, _) => rich![format!("{count} loops are full, so they "), term(Term::Carry, "carry"), ": "],
    };
    let back =
        wrapped.first().map(|first| rich![said(first.place, wrapped.iter().map(|each| each.change).sum()), ", then "]);
    rich![opening, back.unwrap_or_default(), said(last.place, last.change), "."]
}

/// For a read that no turn follows.
fn standing(moment: &Moment, cursor: Element) -> Rich {
    let is_cut_off = moment.index + 1 == moment.scene.trace.steps.len();
    let owner = if moment.step().is_some_and(|step| step.scope == Scope::Share) {
        "this thread's share"
    } else {
        "this output"
    };
    match (moment.now().len(), is_cut_off) {
        (1, true) => format!("The cursor is at offset {}.", cursor.offset).into(),
        (1, false) => format!("Offset {} is the last of {owner}.", cursor.offset).into(),
        (_, true) => "The four cursors move in step.".into(),
        (_, false) => "The four cursors reach their last elements together.".into(),
    }
}
