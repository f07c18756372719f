//! The steps in which elements of several arrays move.

use stridelab::job::Operand;
use stridelab::ops::Number;
use stridelab::plan::zip::{Load, ZipKernel, ZipMethod};
use stridelab::plan::{Grid, Method, Target};
use stridelab::trace::Step;
use stridelab::walk::{Element, Event, Reading};

use crate::explore::{Moment, Scene};
use crate::sentences::names::{Said, outcome, output_name};
use crate::words::format::{counted, listed, separated, value, with_sign};
use crate::words::{Rich, Term, rich, styled, term};

/// `None` for a step that concerns only a fold, and reads as it does in any reduction.
pub fn of_step(moment: &Moment, step: &Step) -> Option<Said> {
    let scene = &*moment.scene;
    Some(match &step.event {
        Event::Share { thread, .. } => share(moment, *thread),
        Event::SubArray { output, .. } => (
            rich!["The elements of ", output_name(scene, *output), format!(" start with {}.", starts(moment))],
            "Each pair is found by division, combined, and folded at once.".into(),
        ),
        Event::Chunk { .. } => chunk(scene, step),
        Event::Workgroup { group, .. } => workgroup(scene, *group)?,
        Event::Load { input, offsets } => load(scene, step, Operand::INPUTS[*input], offsets),
        Event::Store { elements, .. } | Event::Read { elements, .. } if is_scalar(scene) && elements.len() == 1 => {
            single(moment, step, elements[0])
        }
        Event::Store { elements, values, staged } => store(scene, elements, values, *staged),
        Event::Read { how, elements, .. } => read(scene, step, *how, elements),
        _ => return None,
    })
}

fn is_scalar(scene: &Scene) -> bool {
    matches!(scene.plan.target, Target::Naive | Target::Odometer)
}

/// `x`, `x and y`, `x, y and z`.
fn and_list<T: ToString>(items: &[T]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => {
            format!("{} and {}", listed(others.iter().map(T::to_string)), last.to_string())
        }
        _ => listed(items.iter().map(T::to_string)),
    }
}

/// The first few, with an ellipsis for the rest.
fn some<T: ToString>(items: impl ExactSizeIterator<Item = T>) -> String {
    let more = if items.len() > 8 { ", …" } else { "" };
    listed(items.take(8)) + more
}

fn offsets_at(scene: &Scene, element: Element) -> String {
    let (job, at) = (&scene.plan.job, scene.plan.job.offsets(element));
    and_list(&Vec::from_iter(
        job.arrays().into_iter().map(|array| format!("{} at {}", scene.subject.array_name(array), at[array])),
    ))
}

fn starts(moment: &Moment) -> String {
    let own = moment.scene.trace.steps[moment.index..].iter().find_map(|step| step.elements().first());
    own.map_or("no element".into(), |&element| offsets_at(&moment.scene, element))
}

fn share(moment: &Moment, thread: u64) -> Said {
    let opening = match &moment.scene.plan.method {
        Method::Odometer(method) if method.threads.value > 1 => format!("Thread {thread} seeks to its share"),
        _ => "Every wheel starts at 0".into(),
    };
    let odometer = term(Term::Odometer, "odometer");
    (
        format!("{opening}, with {}.", starts(moment)).into(),
        rich!["Press Play, or step with →. One ", odometer, " moves every offset, by addition alone."],
    )
}

fn grid_of(scene: &Scene) -> Option<&Grid> {
    match &scene.plan.method {
        Method::Vector(method) => Some(&method.grid),
        Method::Zip(ZipMethod::Tiles(method)) => Some(&method.grid),
        _ => None,
    }
}

fn chunk(scene: &Scene, step: &Step) -> Said {
    let Some(grid) = grid_of(scene) else { return Said::default() };
    let (noun, number) = (if scene.plan.job.is_fused() { "piece" } else { "tile" }, step.group);
    let headline = match scene.plan.target {
        Target::Threads => format!("Thread {} is free, so it claims {noun} {number}.", step.thread),
        _ if grid.chunks > 1 => format!("Work on {noun} {number} starts."),
        _ => format!("The whole array is one {noun}."),
    };
    let sizes = grid.chunk(scene.plan.loops(), number).sizes;
    let shape = if sizes.len() > 1 { format!(", as {}", separated(&sizes, " × ")) } else { String::new() };
    let stage =
        if scene.plan.job.is_fused() { " They are combined into a small stage, and folded from there." } else { "" };
    let elements = counted(sizes.iter().product::<u64>(), "element");
    (
        headline.into(),
        format!("The plan has {}; this one holds {elements}{shape}.{stage}", counted(grid.chunks, noun)).into(),
    )
}

fn workgroup(scene: &Scene, group: u64) -> Option<Said> {
    let Method::Zip(ZipMethod::Gpu(method)) = &scene.plan.method else { return None };
    let (side, invocations) = (method.dispatch.tile_side, method.dispatch.invocations);
    let takes = match method.dispatch.kernel.value {
        ZipKernel::Transpose { .. } => format!("a tile of up to {side} × {side}"),
        ZipKernel::Run { width } => format!("up to {} elements", invocations * width),
    };
    Some((
        rich![term(Term::Workgroup, format!("Workgroup {group}")), format!(" takes {takes}.")],
        "On a GPU the workgroups run side by side; here they take turns.".into(),
    ))
}

fn load(scene: &Scene, step: &Step, input: Operand, offsets: &[i64]) -> Said {
    let (name, slots) = (scene.subject.array_name(input), counted(offsets.len(), "slot"));
    let load = scene.plan.tiling().map(|tiling| &tiling.loads[usize::from(input == Operand::Second)].value);
    let (headline, why) = match load {
        None => (
            format!("The workgroup reads {slots} of {name} into its own memory."),
            "Neighbours read along the input's fastest loop.",
        ),
        Some(Load::Transpose(_)) if !is_sliver(scene, step, input) => (
            format!("A block of {name}, {slots} in all, is transposed in registers."),
            "Each vector is loaded along the input's fastest loop, and stored along the innermost.",
        ),
        Some(Load::Splat) => (
            format!("The value {} of {name} is repeated along its run.", value(scene.input_at(input, offsets[0]), 9)),
            "A stride of 0 needs only one load.",
        ),
        Some(Load::Shuffle(_)) => (
            format!("A vector of the row is shuffled out of {slots} of {name}."),
            "A table says which lane of which load goes where.",
        ),
        Some(Load::Runs) => (
            format!("Short runs of {name} are copied side by side, from {slots}."),
            "Each load takes a whole vector, even past the end of its run.",
        ),
        Some(Load::Gather | Load::Transpose(_) | Load::InPlace) => (
            format!("From {name}, {slots} {} gathered singly.", if offsets.len() == 1 { "is" } else { "are" }),
            "No vector load fits them.",
        ),
    };
    (headline.into(), format!("It loads {}. {why}", some(offsets.iter())).into())
}

/// Whether the step's tile is too narrow for its transpose.
fn is_sliver(scene: &Scene, step: &Step, input: Operand) -> bool {
    let (Some(grid), Some(tiling)) = (grid_of(scene), scene.plan.tiling()) else { return false };
    let Load::Transpose(transpose) = &tiling.loads[usize::from(input == Operand::Second)].value else { return false };
    let sizes = grid.chunk(scene.plan.loops(), step.group).sizes;
    !transpose.runs_over && sizes[transpose.across.clone()].iter().product::<u64>() < tiling.lanes
}

fn shown(scene: &Scene, number: Number) -> String {
    if scene.results_hidden { "?".into() } else { value(number, 9) }
}

/// `7 + 400 = 407`.
fn working(scene: &Scene, element: Element) -> Rich {
    let (job, result) = (&scene.plan.job, styled("b", shown(scene, scene.value_of(element))));
    let [x, y] = Operand::INPUTS.map(|input| value(scene.input_at(input, job.offsets(element)[input]), 9));
    match () {
        () if job.second.is_some() => rich![scene.subject.combined(&x, &y), " = ", result],
        () if job.result_type() != job.dtype => rich![format!("{x}, cast to "), result, ","],
        () => result,
    }
}

fn single(moment: &Moment, step: &Step, element: Element) -> Said {
    let (scene, job) = (&*moment.scene, &moment.scene.plan.job);
    let coordinates = scene.subject.short_tuple(job.coordinates(element.output, element.index).into_iter().enumerate());
    let done = match job.destination() {
        Some(_) => {
            rich![working(scene, element), " goes to ", scene.subject.array_name(Operand::Output), coordinates, "."]
        }
        None => rich![working(scene, element), " is folded at once."],
    };
    let (moves, result) = (moment.moves(), outcome(scene, step));
    let change = |array| moves.iter().map(|each| each.change_in(scene.plan.loops(), array)).sum::<i64>();
    if moves.iter().any(|each| each.wraps) {
        return (carry(moment), rich![done, result, " One set of wheels moves every offset."]);
    }
    let changes = Vec::from_iter(
        job.arrays().into_iter().map(|it| format!("{} by {}", scene.subject.array_name(it), with_sign(change(it)))),
    );
    let detail = match () {
        () if scene.plan.target == Target::Naive => format!("Division finds {}.", offsets_at(scene, element)),
        () if moves.is_empty() => format!("The offsets have {}.", offsets_at(scene, element)),
        () => format!("The next step moves {}.", and_list(&changes)),
    };
    (done, rich![detail, result])
}

/// What a carry does to each array.
fn carry(moment: &Moment) -> Rich {
    let (scene, moves) = (&*moment.scene, moment.moves());
    let part = |array, wraps| {
        let own = moves.iter().filter(|each| each.wraps == wraps);
        own.map(|each| each.change_in(scene.plan.loops(), array)).sum::<i64>()
    };
    let verb = |array| match (part(array, true), part(array, false)) {
        (back, forward) if back + forward == 0 => ["stays", "stay"],
        (_, 0) => ["starts again", "start again"],
        (back, forward) if back + forward > 0 => ["moves on", "move on"],
        _ => ["jumps back", "jump back"],
    };
    let mut groups: Vec<([&str; 2], Vec<&str>)> = Vec::new();
    for array in scene.plan.job.arrays() {
        match groups.iter_mut().find(|group| group.0 == verb(array)) {
            Some(group) => group.1.push(scene.subject.array_name(array)),
            None => groups.push((verb(array), vec![scene.subject.array_name(array)])),
        }
    }
    let hue = moves.last().map_or(String::new(), |last| scene.subject.loop_hue(&scene.plan.loops()[last.place]));
    let clause = |(verb, names): ([&str; 2], Vec<&str>)| {
        let text = format!("{} {}", and_list(&names), verb[usize::from(names.len() > 1)]);
        styled(if verb[1] == "move on" { "" } else { &hue }, text)
    };
    rich!["The row ends: ", Rich::joined(groups.into_iter().map(clause), ", and "), "."]
}

fn store(scene: &Scene, elements: &[Element], values: &[Number], staged: bool) -> Said {
    let (job, is_one) = (&scene.plan.job, elements.len() == 1);
    let slots = some(elements.iter().map(|&element| job.offsets(element)[Operand::Output]));
    let place = if staged {
        "the stage".into()
    } else {
        format!("slot{} {slots} of {}", if is_one { "" } else { "s" }, scene.subject.array_name(Operand::Output))
    };
    let values = styled("b", some(values.iter().map(|&number| shown(scene, number))));
    let source = |&input: &Operand| {
        let from = match (scene.plan.loads_ahead(input), scene.plan.target) {
            (false, _) => "is read where it lies",
            (true, Target::WebGpu) => "comes from workgroup memory",
            (true, _) => "comes from the tile that was loaded",
        };
        format!("{} {from}", scene.subject.array_name(input))
    };
    let sources: Vec<_> = Operand::INPUTS[..job.inputs().count()].iter().map(source).collect();
    (
        rich![values, if is_one { " goes to " } else { " go to " }, place, "."],
        format!("Here {}.", and_list(&sources)).into(),
    )
}

fn read(scene: &Scene, step: &Step, how: Reading, elements: &[Element]) -> Said {
    let values = styled("b", some(elements.iter().map(|&element| shown(scene, scene.value_of(element)))));
    let (headline, detail) = match (how, scene.plan.staging()) {
        (Reading::Rescan, _) => (
            rich!["This block can win, so the stage is read again to find the index."],
            "The first pass tracked only values.",
        ),
        (_, Some(_)) => (
            rich!["The fold takes ", values, " from the stage."],
            "The stage is small, and is used again for the next piece.",
        ),
        _ => (rich!["The pairs give ", values, ", to be folded at once."], "The combined array is never stored."),
    };
    (headline, rich![detail, outcome(scene, step)])
}
