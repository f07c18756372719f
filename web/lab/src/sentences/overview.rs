//! What a piece of work comes to, before any walk.

use super::names::Said;
use crate::explore::Scene;
use crate::state::Kind;
use crate::words::format::{bytes, grouped};
use crate::words::rich;

fn many(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `stands_in` is whether the values are not the code's own.
pub fn overview(scene: &Scene, is_walked: bool, stands_in: bool) -> Said {
    let (subject, job) = (&scene.subject, &scene.plan.job);
    let ([x, _, z], combination) = (&subject.names, subject.combination());
    let next = if is_walked { "Press Play to walk it." } else { "Point at any cell to see what it goes with." };
    let pointing = format!("{next}{}", if stands_in { " The values are seeded stand-ins." } else { "" });
    match subject.kind {
        Kind::Reduce | Kind::Fused => {
            let (who, of) = (
                if job.outputs == 1 {
                    "The one output".into()
                } else {
                    format!("Each of {} outputs", grouped(job.outputs))
                },
                if subject.kind == Kind::Fused { &combination } else { x },
            );
            let axes = subject.axis_list(subject.axes_where(|axis| axis.reduced), ", ");
            (
                rich![
                    format!("{who} is the {} of {} of {of}, along ", subject.op, many(job.depth, "element")),
                    axes,
                    "."
                ],
                pointing.into(),
            )
        }
        Kind::Copy => {
            let size = bytes(job.outputs * subject.zip.to.unwrap_or(subject.dtype).size() as u64);
            (format!("{z} is a copy of {x}: {size} go to a new buffer.").into(), pointing.into())
        }
        Kind::Combine => {
            let repeats = |view: &stridelab::View| {
                view.shape()
                    .iter()
                    .zip(view.strides())
                    .filter(|(_, stride)| **stride == 0)
                    .map(|(size, _)| size)
                    .product::<u64>()
            };
            let stretched = job.inputs().map(repeats).zip(&subject.names).find(|(times, _)| *times > 1);
            let headline = stretched
                .map_or(format!("{z} is {combination}, one element at a time."), |(times, name)| {
                    format!("{z} is {combination}: a stride of 0 reads {name} {} times.", grouped(times))
                });
            (headline.into(), pointing.into())
        }
    }
}
