//! Why a line raises.

use stridelab::View;
use stridelab::code::{ArrayId, Cause, Stop};
use stridelab::layout::{Clash, lined_up};

use crate::sentences::names::Said;
use crate::state::Script;
use crate::words::format::{listed, with_sign};
use crate::words::{rich, styled};

/// The offset of the element that is this far along two axes, taken as one.
pub fn along(view: &View, Clash { outer, inner, .. }: Clash, index: u64) -> i64 {
    let size = view.shape()[inner];
    view.offset() + (index / size) as i64 * view.strides()[outer] + (index % size) as i64 * view.strides()[inner]
}

/// The last axis of the lined-up shapes on which two arrays clash, with their sizes on it.
pub fn clash_of(script: &Script, inputs: [ArrayId; 2]) -> Option<(usize, [u64; 2])> {
    let shapes = inputs.map(|input| script.array(input).view.shape());
    let rank = shapes[0].len().max(shapes[1].len());
    let sizes = (0..rank).map(|axis| (axis, shapes.map(|shape| lined_up(shape, rank, axis).unwrap_or(1))));
    sizes.rev().find(|&(_, [a, b])| a != b && a != 1 && b != 1)
}

pub fn headline(script: &Script, stop: &Stop) -> Said {
    match (&*stop.cause, &stop.source) {
        (&Cause::Unmergeable { clash, .. }, Some((source, _))) => {
            let (subject, view) = (script.layout(*source), &script.array(*source).view);
            let end = view.shape()[clash.inner];
            let jumps =
                (end - 2..=end).map(|index| with_sign(along(view, clash, index + 1) - along(view, clash, index)));
            let axes = subject.axis_list([clash.outer, clash.inner], " and ");
            let why = format!("The jumps through memory would be {}, and an axis has only one stride.", listed(jumps));
            (rich![styled("m", "view"), " fails: no single stride steps through ", axes, "."], why.into())
        }
        (&Cause::Mismatch { inputs, .. }, _) => {
            let [a, b] = clash_of(script, inputs).unwrap_or_default().1;
            let why = "Shapes line up from the right. Each pair of sizes must be equal, or one of them must be 1.";
            (format!("The shapes do not broadcast: {a} meets {b}.").into(), why.into())
        }
        _ => {
            let message = stop.error.to_string();
            let (cause, hint) = message.split_once("; ").unwrap_or((&message, ""));
            (
                format!("This line fails: {cause}.").into(),
                if hint.is_empty() { String::new() } else { format!("Hint: {hint}.") }.into(),
            )
        }
    }
}
