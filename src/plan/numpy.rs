//! The loops of NumPy's iterator: for `sum`, for a copy, and for `x + y`.

use super::loops::Loop;
use super::repartition::{Decision, Repartition, deciders};
use crate::job::{Job, Operand};

pub fn repartition(job: &Job) -> Repartition {
    let (mut plan, deciders) = (Repartition::start(job), deciders(job));
    // An insertion sort from the innermost loop out. It cannot be a library sort: "no say" is not "equal".
    for mover in (0..plan.loops.len()).rev() {
        let verdict = |rival: usize| Some((rival, goes_inside(&plan.loops[mover], &plan.loops[rival], &deciders)?));
        let verdicts = (mover + 1..plan.loops.len()).filter_map(verdict);
        if let Some((place, _)) = verdicts.take_while(|(_, goes_inside)| *goes_inside).last() {
            plan.loops[mover..=place].rotate_left(1);
        }
    }
    plan.record(Decision::Order(match (job.destination(), &job.second) {
        (None, _) => "NumPy sorts the axes by absolute stride, kept or reduced, the smallest innermost.",
        (_, None) => "NumPy orders a copy's loops by the destination.",
        _ => "NumPy moves an axis inwards only if every array that has a say has the smaller stride on it.",
    }));
    plan.lay_result_out(job);
    plan.drop_unit_axes();
    plan.merge(0..plan.loops.len(), &job.arrays());
    plan
}

/// `None` if no operand has a say.
fn goes_inside(mover: &Loop, rival: &Loop, deciders: &[Operand]) -> Option<bool> {
    let stride = |each: &Loop, operand| if each.size == 1 { 0 } else { i64::abs(each.strides[operand]) };
    let pairs = deciders.iter().map(|&operand| (stride(mover, operand), stride(rival, operand)));
    pairs.filter(|&(own, other)| own != 0 && other != 0).map(|(own, other)| own < other).reduce(|a, b| a && b)
}
