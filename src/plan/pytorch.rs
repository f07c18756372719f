//! The loops of PyTorch's `TensorIterator`: for `sum`, for a copy, and for `x + y`.

use super::loops::Loop;
use super::repartition::{Decision, Repartition, deciders};
use crate::error::{ErrorCode, Result};
use crate::job::{Job, Operand};

pub fn repartition(job: &Job) -> Result<Repartition> {
    if let Some((axis, stride)) =
        job.inputs().flat_map(|view| view.strides().iter().enumerate()).find(|(_, stride)| **stride < 0)
    {
        let message = format!("PyTorch has no negative strides, and axis {axis} has stride {stride}");
        return Err(ErrorCode::Unsupported.because(message));
    }
    let (mut plan, deciders) = (Repartition::start(job), deciders(job));
    for start in (0..plan.loops.len()).rev() {
        let mut mover = start;
        for rival in start + 1..plan.loops.len() {
            let (own, other) = (&plan.loops[mover], &plan.loops[rival]);
            let goes_by_strides = job.destination().is_some() || (own.reduced && other.reduced);
            match if goes_by_strides { goes_inside(own, other, &deciders) } else { Some(own.reduced) } {
                Some(true) => {
                    plan.loops.swap(mover, rival);
                    mover = rival;
                }
                Some(false) => break,
                None => {}
            }
        }
    }
    plan.record(Decision::Order(match (job.destination(), &job.second) {
        (None, _) => "PyTorch puts the reduced axes inside, sorted by stride; kept axes stay in order.",
        (_, None) => "PyTorch orders a copy's loops by the destination.",
        _ => "In PyTorch the first array that can tell two axes apart decides, and its smaller stride goes inside.",
    }));
    plan.lay_result_out(job);
    plan.drop_unit_axes();
    plan.merge(0..plan.loops.len(), &job.arrays());
    Ok(plan)
}

/// `None` leaves the pair undecided, so that a later rival may still move it.
fn goes_inside(mover: &Loop, rival: &Loop, deciders: &[Operand]) -> Option<bool> {
    deciders.iter().find_map(|&operand| match (mover.strides[operand], rival.strides[operand]) {
        (0, _) | (_, 0) => None,
        (own, other) if own != other => Some(own < other),
        _ => (mover.size < rival.size).then_some(true),
    })
}
