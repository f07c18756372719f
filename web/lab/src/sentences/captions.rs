//! Headings and short notes beside the pictures.

use crate::state::Subject;
use stridelab::job::Operand;
use stridelab::layout::{Properties, lined_up};
use stridelab::plan::{Method, Target};
use stridelab::trace::Scope;
use stridelab::walk::Element;

use super::names::partial_owner;
use crate::explore::{Focus, Moment, Scene};
use crate::words::{Rich, Term, format, rich, styled, term};

pub fn walker_heading(moment: &Moment) -> (Rich, Rich) {
    let Scene { plan, subject, .. } = &*moment.scene;
    match &plan.method {
        Method::Zip(_) => (styled("m", plan.target), Rich::default()),
        _ if moment.scene.is_zip() => (styled("m", plan.target), Rich::default()),
        Method::Empty => (styled("m", plan.target), "an empty array needs no plan".into()),
        Method::Naive => ("Div and mod".into(), rich!["one ", term(Term::Tad, "TAD"), " for each output"]),
        Method::Odometer(method) => {
            let run =
                if method.plain_run { " on: the fastest loop is no wheel" } else { " off: every loop is a wheel" };
            (term(Term::Odometer, "Odometer"), rich![term(Term::PlainRun, "plain run"), run])
        }
        Method::Vector(_) if plan.target == Target::Threads => {
            ("Threads".into(), rich!["each claims the next free ", term(Term::Piece, "piece")])
        }
        Method::Vector(_) => (term(Term::Lane, "Lanes"), "time runs downward".into()),
        Method::Gpu(_) => {
            let note = match subject.dtype {
                dtype if dtype == plan.job.dtype => "time runs downward".into(),
                dtype => format!("WebGPU cannot run {dtype}, so these values are walked as f32"),
            };
            (rich![term(Term::Workgroup, "Workgroup"), " ", moment.step().map_or(0, |step| step.group)], note.into())
        }
    }
}

/// Whether libnd4j's short cut for one element-wise stride would apply.
pub fn single_stride_note(scene: &Scene) -> String {
    let moving: Vec<_> = scene.plan.loops().iter().filter(|each| each.reduced && each.size > 1).collect();
    match moving.last() {
        None => "Each TAD is a single element.".into(),
        Some(fastest) if moving.windows(2).all(|pair| pair[0].continues(pair[1])) => {
            format!("One stride, {}, would reach every element of a TAD.", format::signed(fastest.stride()))
        }
        Some(_) => "No single stride reaches every element of a TAD.".into(),
    }
}

pub fn offset_formula(moment: &Moment, focus: &Focus) -> Rich {
    let Some(element) = focus.element else {
        return focus.slot.map_or_else(Rich::default, |slot| format!("no element is in slot {slot}").into());
    };
    if moment.scene.is_zip() {
        Rich::default()
    } else {
        rich!["offset = ", offset_sum(&moment.scene, Operand::Input, element)]
    }
}

/// `0 + 1·4 + 3·1 = 7`.
pub fn offset_sum(scene: &Scene, array: Operand, element: Element) -> Rich {
    let (coordinates, view) = (scene.plan.job.coordinates(element.output, element.index), scene.view_of(array));
    let terms = coordinates.iter().zip(view.strides()).enumerate().map(|(axis, (at, &stride))| {
        styled(
            format!("b {}", scene.subject.hue(axis)),
            if stride < 0 { format!("{at}·({})", format::signed(stride)) } else { format!("{at}·{stride}") },
        )
    });
    let sum = Rich::joined([view.offset().into()].into_iter().chain(terms), " + ");
    rich![sum, " = ", styled("mark", view.offset_of(&coordinates))]
}

pub fn array_note(scene: &Scene) -> String {
    let (job, subject) = (&scene.plan.job, &scene.subject);
    let lacking =
        [(subject.dtype, job.input_type())].into_iter().chain(subject.zip.to.zip(job.destination().map(|to| to.dtype)));
    match lacking.take(if subject.kind.combines() { 1 } else { 2 }).find(|(own, walked)| own != walked) {
        _ if !scene.is_zip() => "tinted cells share an output".into(),
        Some((dtype, _)) => format!("WebGPU cannot run {dtype}, so it is walked as f32"),
        None if matches!(scene.plan.target, Target::Naive | Target::Odometer) => "dashed cells repeat a slot".into(),
        None => "tinted cells are the work in hand; dashed ones repeat a slot".into(),
    }
}

pub fn memory_note(scene: &Scene) -> Rich {
    if scene.is_zip() {
        return rich![
            "a buffer for each array; a bar marks each ",
            term(Term::CacheLine, "cache line"),
            " that is held"
        ];
    }
    let slots = format::counted(scene.plan.job.view.buffer_length(), "slot");
    let line = rich![format!(", {} to a ", scene.line_length(Operand::Input)), term(Term::CacheLine, "cache line")];
    rich![slots, line, if scene.plan.job.dtype == scene.subject.dtype { "" } else { " as f32" }]
}

/// The shapes of `x`, `y` and the result, lined up from the right. `None` stands for a missing axis.
pub fn lined_up_shapes(subject: &Subject) -> Vec<(String, Vec<Option<u64>>)> {
    let (Ok(y), Ok(shape)) = (subject.y(), subject.job_shape()) else { return Vec::new() };
    let row = |own: &[u64]| (0..shape.len()).map(|axis| lined_up(own, shape.len(), axis)).collect();
    let [x_name, y_name, _] = subject.names.clone();
    vec![(x_name, row(&subject.shape())), (y_name, row(y.shape())), ("=".into(), row(&shape))]
}

pub fn output_label(scene: &Scene, output: u64) -> String {
    match scene.output_gap() {
        0 => format!("output {output}"),
        _ => format!("output {output}, at output offset {}", scene.output_offset(output)),
    }
}

pub fn output_caption(moment: &Moment, output: u64) -> Rich {
    let (scene, job) = (&moment.scene, &moment.scene.plan.job);
    let has_partials = scene.trace.steps.first().is_some_and(|step| step.scope != Scope::Output);
    let (written, so_far) = (moment.written.get(&output), if has_partials { "merged so far " } else { "so far " });
    let figure = |state| styled("m ink", scene.brief(state, 10).0);
    if let Some(index) = moment.leader(output) {
        let value = format::value(scene.value_of(job.element(&job.coordinates(output, index))), 8);
        rich![if written.is_some() { "" } else { so_far }, styled("m ink", value), " at ", scene.place(true, index)]
    } else if let Some(&value) = written {
        rich![format!("{} is ", scene.subject.op), styled("m ink", scene.result(value, 10))]
    } else if let Some(&state) = moment.running.get(&output) {
        rich![scene.state_name(), " ", so_far, figure(state)]
    } else if let Some(&(state, at)) = moment.partial.get(&output) {
        rich![partial_owner(&scene.trace.steps[at]).unwrap_or_default(), " ", figure(state)]
    } else if moment.visited.range((output, 0)..(output + 1, 0)).next().is_some() {
        "under way".into()
    } else {
        "waiting".into()
    }
}

/// What kind of layout this is, with the term that explains each word.
pub fn badges(view: &stridelab::View) -> Vec<(&'static str, Term)> {
    let Properties { c_contiguous, f_contiguous, gapped, overlapping, broadcast, reversed } = Properties::of(view);
    let all = [
        (c_contiguous, "C-contiguous", Term::Contiguous),
        (f_contiguous, "F-contiguous", Term::Contiguous),
        (gapped, "gapped", Term::Gapped),
        (overlapping == Some(true), "overlapping", Term::Overlapping),
        (overlapping.is_none(), "may overlap", Term::Overlapping),
        (broadcast, "broadcast", Term::Broadcast),
        (reversed, "reversed", Term::Reversed),
    ];
    let none = all.iter().all(|badge| !badge.0);
    let shown = all.into_iter().chain([(none, "permuted", Term::Contiguous)]).filter(|badge| badge.0);
    shown.map(|(_, text, term)| (text, term)).collect()
}
