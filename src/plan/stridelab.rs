//! Stridelab's loops: go through memory once, forwards, in long runs, whichever axes are reduced.

use super::repartition::{Decision, Repartition};
use super::tuning::{Switch, Tuning};
use crate::job::{Job, Operand};
use crate::layout::View;

/// Drops size-1 axes, turns negative strides round, orders the loops by stride, and merges them.
pub fn arrange(job: &Job, tuning: &Tuning) -> Repartition {
    let (mut plan, (leader, rule)) = (Repartition::start(job), leader(job));
    plan.drop_unit_axes();
    if tuning.is_on(Switch::Reorder) {
        turn_forwards(&mut plan, leader);
        sort_by_stride(&mut plan, leader);
        plan.record(Decision::Order(rule));
    } else if job.destination().is_none() {
        plan.split();
    }
    if tuning.is_on(Switch::Squash) {
        plan.merge(0..plan.loops.len(), &Operand::ALL);
    } else {
        plan.record(Decision::Skip("Squashing is switched off."));
    }
    plan
}

/// The operand whose order the loops take, and why.
fn leader(job: &Job) -> (Operand, &'static str) {
    let distinct = |view: &View| -> u64 {
        view.shape().iter().zip(view.strides()).filter(|(_, stride)| **stride != 0).map(|(size, _)| size).product()
    };
    match (job.destination(), &job.second) {
        (Some(_), _) => {
            (Operand::Output, "Stridelab sorts the loops by the result's strides, so it is written in order.")
        }
        (_, None) => {
            (Operand::Input, "Stridelab sorts the loops by stride, kept or reduced, so memory is read in order.")
        }
        (_, Some(second)) => (
            if distinct(&second.view) > distinct(&job.view) { Operand::Second } else { Operand::Input },
            "Stridelab sorts the loops by the strides of the larger input, or of x if neither is larger.",
        ),
    }
}

fn turn_forwards(plan: &mut Repartition, leader: Operand) {
    let mut flipped = Vec::new();
    for place in 0..plan.loops.len() {
        if plan.loops[place].strides[leader] < 0 {
            flipped.extend(plan.flip(place));
        }
    }
    if !flipped.is_empty() {
        plan.record(Decision::Flip(flipped));
    }
}

/// Broadcast loops go outermost, since they do not move through memory at all.
fn sort_by_stride(plan: &mut Repartition, leader: Operand) {
    plan.loops.sort_by_key(|each| match each.strides[leader] {
        0 => (0, each.reduced.into()),
        stride => (1, -stride),
    });
}
