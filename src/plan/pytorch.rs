//! The loops of PyTorch's `TensorIterator` for `sum`.

use super::{Decision, Loop, Repartition};
use crate::error::{ErrorCode, Result};
use crate::layout::{Axes, View};

pub fn repartition(view: &View, axes: Axes) -> Result<Repartition> {
    if let Some((axis, stride)) = view.strides().iter().enumerate().find(|(_, stride)| **stride < 0) {
        let message = format!("PyTorch has no negative strides, and axis {axis} has stride {stride}");
        return Err(ErrorCode::Unsupported.because(message));
    }
    let mut plan = Repartition::start(view, axes);
    for start in (0..plan.loops.len()).rev() {
        let mut mover = start;
        for rival in start + 1..plan.loops.len() {
            match goes_inside(&plan.loops[mover], &plan.loops[rival]) {
                Some(true) => {
                    plan.loops.swap(mover, rival);
                    mover = rival;
                }
                Some(false) => break,
                None => {}
            }
        }
    }
    plan.record(Decision::Order("PyTorch puts the reduced axes inside, sorted by stride; kept axes stay in order."));
    plan.drop_unit_axes();
    plan.merge(0..plan.loops.len(), Loop::fit_around);
    Ok(plan)
}

/// `None` leaves the pair undecided, so that a later rival may still move it.
fn goes_inside(mover: &Loop, rival: &Loop) -> Option<bool> {
    match () {
        () if !(mover.reduced && rival.reduced) => Some(mover.reduced),
        () if mover.stride == 0 || rival.stride == 0 => None,
        () if mover.stride != rival.stride => Some(mover.stride < rival.stride),
        () => (mover.size < rival.size).then_some(true),
    }
}
