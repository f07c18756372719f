//! One sentence on what the current step does, and a quieter one on where that leaves things.

use stridelab::ops::Number;
use stridelab::plan::Target;
use stridelab::trace::Step;
use stridelab::walk::Event;

use super::names::{Said, outcome, outputs_name};
use super::{combines, reads, starts, zip};
use crate::explore::{MOST_STEPS, Moment, Scene};
use crate::words::format::listed;
use crate::words::{Rich, Term, rich, styled, term};

pub fn headline(moment: &Moment) -> Said {
    let scene = &*moment.scene;
    let Some(step) = moment.step() else {
        return ("There are no outputs, so there is nothing to do.".into(), "A kept axis has size 0.".into());
    };
    let of_zip = scene.is_zip().then(|| zip::of_step(moment, step));
    let (headline, detail) = of_zip.flatten().unwrap_or_else(|| of_step(moment, step));
    if !scene.trace.complete && moment.index + 1 == MOST_STEPS {
        let remark = format!("The trace stops here, after {MOST_STEPS} steps. Shrink the array to see a whole walk.");
        return (headline, remark.into());
    }
    let names_thread = scene.plan.target == Target::Threads && !matches!(step.event, Event::Chunk { .. });
    (headline, if names_thread { rich![styled("b", format!("Thread {}. ", step.thread)), detail] } else { detail })
}

fn of_step(moment: &Moment, step: &Step) -> Said {
    let scene = &*moment.scene;
    match &step.event {
        Event::SubArray { output, start } => starts::sub_array(scene, *output, *start),
        Event::Share { thread, first, count, offset } => starts::share(scene, *thread, *first, *count, *offset),
        Event::Chunk { .. } => starts::piece(scene, step),
        Event::Workgroup { second_pass, group, split, outputs } => {
            starts::workgroup(scene, *second_pass, *group, *split, outputs)
        }
        Event::Read { how, states, .. } => reads::read(moment, step, *how, states),
        Event::Combine { what, outputs, parts, results } => {
            combines::combine(moment, step, *what, (outputs, parts.len(), results[0]))
        }
        Event::Partials { outputs, .. } => {
            let results = if outputs.len() == 1 { "a partial result" } else { "partial results" };
            let headline = format!("Workgroup {} leaves {results} for the second pass.", step.group);
            (headline.into(), rich!["Workgroups cannot wait for each other.", outcome(scene, step)])
        }
        Event::Write { outputs, values } => (results(scene, outputs, values), meaning(scene, step, values[0])),
        // The recorder makes no steps of the first three, and only a zip has the others.
        Event::Turn { .. }
        | Event::Invocations(_)
        | Event::Accumulated { .. }
        | Event::Load { .. }
        | Event::Store { .. } => Said::default(),
    }
}

fn results(scene: &Scene, outputs: &[u64], values: &[Number]) -> Rich {
    let shown = listed(values.iter().take(4).map(|&value| scene.result(value, 9)))
        + if values.len() > 4 { ", …" } else { "" };
    let (noun, verb) = if values.len() == 1 { ("result", " is ") } else { ("results", " are ") };
    rich![format!("The {noun} for "), outputs_name(scene, outputs), verb, styled("b", shown), "."]
}

/// What the first of a step's results stands for.
fn meaning(scene: &Scene, step: &Step, value: Number) -> Rich {
    let (op, recipe) = (scene.subject.op, scene.plan.job.recipe());
    match u64::try_from(value.to_i64()) {
        _ if step.rescaled => {
            "The running value left the range of its type, so the elements were read again, scaled to fit.".into()
        }
        _ if scene.plan.job.depth == 0 => format!("There are no elements, so this is what {op} gives for none.").into(),
        Ok(index) if recipe.fold.is_indexed() && !scene.results_hidden => {
            rich![
                term(Term::Index, "Index"),
                format!(" {index} is "),
                scene.place(true, index),
                " on the reduced axes."
            ]
        }
        _ => format!("{op}: {}.", recipe.formula).into(),
    }
}
