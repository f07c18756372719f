//! The loops of NumPy's iterator for `sum`.

use super::{Decision, Loop, Repartition};
use crate::layout::{Axes, View};

pub fn repartition(view: &View, axes: Axes) -> Repartition {
    let mut plan = Repartition::start(view, axes);
    let has_no_say = |each: &Loop| each.stride == 0 || each.size == 1;
    // An insertion sort from the innermost loop out. It cannot be a library sort: "no say" is not "equal".
    for mover in (0..plan.loops.len()).rev() {
        let moving = &plan.loops[mover];
        let rivals =
            (mover + 1..plan.loops.len()).filter(|&rival| !has_no_say(moving) && !has_no_say(&plan.loops[rival]));
        if let Some(place) = rivals.take_while(|&rival| moving.stride.abs() < plan.loops[rival].stride.abs()).last() {
            plan.loops[mover..=place].rotate_left(1);
        }
    }
    plan.record(Decision::Order("NumPy sorts the axes by absolute stride, kept or reduced, the smallest innermost."));
    plan.drop_unit_axes();
    plan.merge(0..plan.loops.len(), Loop::fit_around);
    plan
}
