//! What NumPy or PyTorch does with a copy or a combination, from the same planners that Compare shows.

use stridelab::Op;
use stridelab::code::Library;
use stridelab::job::{Job, Operand};
use stridelab::plan::{Loop, Planner, Tuning};

use crate::export::finding::{Finding, SHORT, size};
use crate::words::format::signed;

pub fn advice(job: &Job, library: Library) -> (Finding, String) {
    let (planner, name) =
        if library == Library::NumPy { (Planner::NumPy, "NumPy") } else { (Planner::PyTorch, "PyTorch") };
    if job.is_fused() {
        let is_dot =
            job.name() == Op::Sum.name() && job.second.as_ref().is_some_and(|second| second.op.operator() == Some('*'));
        let cure = if is_dot {
            "einsum or a matrix product does without it"
        } else {
            "Take a few rows at a time, so that it stays in the cache"
        };
        return (
            Finding::Copies,
            format!(
                "{name} first builds the whole combined array, a temporary of {}, and then reads it again. {cure}.",
                size(job)
            ),
        );
    }
    let Ok(plan) = planner.repartition(job, &Tuning::default()) else {
        return (Finding::Copies, "It must be flipped first, which is one more pass over it.".into());
    };
    let is_strided = |inner: &Loop| job.arrays().into_iter().find(|&array| !(0..=1).contains(&inner.strides[array]));
    match plan.loops.last().map(|inner| (inner, is_strided(inner))) {
        Some((inner, _)) if inner.size < SHORT && plan.loops.len() > 1 => (
            Finding::ShortInnerLoop,
            format!(
                "{name}'s inner loop is only {} long here, so much of the time goes on starting it. Store the short axis first, or take it a slice at a time.",
                inner.size
            ),
        ),
        Some((inner, Some(array))) => {
            let (verb, stride) =
                (if array == Operand::Output { "writes" } else { "reads" }, signed(inner.strides[array]));
            let cure = if job.second.is_some() {
                "Store both inputs in the same order"
            } else {
                "Often the view can be used as it is, with no copy"
            };
            let text = format!(
                "{name}'s inner loop {verb} {} with a stride of {stride}, so it cannot take whole vectors. {cure}.",
                match array {
                    Operand::Output => "the result",
                    Operand::Second => "the second input",
                    _ if job.second.is_some() => "the first input",
                    _ => "the input",
                }
            );
            (Finding::StridedInnerLoop, text)
        }
        inner => (
            Finding::NothingAmiss,
            format!(
                "Nothing is amiss: {name} goes through every array in straight runs of {}, and stretches without copying.",
                inner.map_or(1, |(inner, _)| inner.size)
            ),
        ),
    }
}
