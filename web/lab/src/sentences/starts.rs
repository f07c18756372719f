//! Steps that start on something: a sub-array, a thread's share, a piece or a workgroup.

use stridelab::plan::{GpuMethod, Method, Switch, Target, VectorMethod};
use stridelab::trace::Step;

use super::names::{Said, output_name, outputs_name};
use crate::explore::Scene;
use crate::words::format::counted;
use crate::words::{Term, rich, term};

pub fn sub_array(scene: &Scene, output: u64, start: i64) -> Said {
    (
        rich!["The sub-array of ", output_name(scene, output), " starts at offset ", start, "."],
        rich!["libnd4j calls it a ", term(Term::Tad, "TAD"), ". Each of its elements is found by division."],
    )
}

pub fn share(scene: &Scene, thread: u64, first: u64, count: u64, offset: i64) -> Said {
    let noun = if scene.subject.axes.iter().all(|axis| axis.reduced) { "element" } else { "output" };
    match &scene.plan.method {
        Method::Odometer(method) if method.threads.value > 1 => (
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

pub fn piece(scene: &Scene, step: &Step) -> Said {
    let Method::Vector(VectorMethod { grid, .. }) = &scene.plan.method else { return Said::default() };
    let (loops, number) = (scene.plan.loops(), step.group);
    let is_in_memory_order =
        loops.is_sorted_by_key(|each| -each.stride()) && loops.iter().all(|each| each.stride() > 0);
    let headline = match scene.plan.target {
        Target::Threads => format!("Thread {} is free, so it claims piece {number}.", step.thread),
        _ if grid.chunks > 1 => format!("Piece {number} starts."),
        _ if is_in_memory_order && scene.tuning().is_on(Switch::Reorder) => {
            "The whole array is one piece, with its loops in memory order.".into()
        }
        _ => "The whole array is one piece.".into(),
    };
    let chunk = grid.chunk(loops, number);
    let (outputs, elements) =
        (counted(chunk.count(loops, false), "output"), counted(chunk.count(loops, true), "element"));
    let size = format!("; this one covers {outputs} of {elements} each.");
    (headline.into(), rich!["The plan has ", term(Term::Piece, counted(grid.chunks, "piece")), size])
}

pub fn workgroup(scene: &Scene, second_pass: bool, group: u64, split: u64, outputs: &[u64]) -> Said {
    let Method::Gpu(GpuMethod { dispatch, .. }) = &scene.plan.method else { return Said::default() };
    let who = term(
        Term::Workgroup,
        if second_pass { format!("In the second pass, workgroup {group}") } else { format!("Workgroup {group}") },
    );
    let detail = match dispatch.first.splits {
        splits if second_pass => format!("The first pass left {splits} partial results for each output."),
        1 => "On a GPU the workgroups run side by side; here they take turns.".into(),
        splits => format!("{splits} workgroups share the elements of each output. This is number {split}."),
    };
    (rich![who, " takes ", outputs_name(scene, outputs), "."], detail.into())
}
