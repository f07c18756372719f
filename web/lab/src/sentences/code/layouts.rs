//! The headline over an array that is new or is a view of another, and over an empty stage.

use stridelab::code::{ArrayId, Made};
use stridelab::layout::Properties;

use super::facts::missing_name;
use super::refusals;
use crate::sentences::names::Said;
use crate::state::{Code, Script};
use crate::words::format::grouped;

/// For a line that has no walk.
pub fn still_headline(code: &Code) -> Said {
    let drawn = code.drawn.as_ref();
    match (drawn.map(|drawn| (drawn, drawn.array(), drawn.stop())), missing_name(&code.script)) {
        (Some((drawn, _, Some(stop))), _) => refusals::headline(&drawn.script, stop),
        (Some((drawn, Some(array), _)), _) => headline(&drawn.script, array),
        (_, Some(name)) => (
            format!("The code does not say what {name} is.").into(),
            "Answer under the code, and that becomes its first line.".into(),
        ),
        _ => (
            "There is no array to draw yet.".into(),
            "Type a line such as x = np.arange(12).reshape(3, 4), or choose one of the Examples.".into(),
        ),
    }
}

fn headline(script: &Script, array: ArrayId) -> Said {
    let (own, name) = (script.array(array), script.label(array).unwrap_or("The array"));
    let (view, is_random) = (&own.view, script.program.buffers[own.buffer].is_random);
    let headline = match &own.made {
        _ if view.count() == 0 => format!("{name} has no elements."),
        Made::From(source, derived) if own.is_view() => {
            let (from, (now, was)) =
                (&script.array(*source).view, (Properties::of(view), Properties::of(&script.array(*source).view)));
            let keeps_axis = |(origin, axis): (&Option<usize>, usize)| {
                origin.is_some_and(|old| {
                    (from.shape()[old], from.strides()[old]) == (view.shape()[axis], view.strides()[axis])
                })
            };
            match () {
                () if view == from => "Nothing changes: it is the same view of the same memory.".into(),
                () if view.rank() == from.rank() && derived.origins.iter().zip(0..).all(keeps_axis) => {
                    "A transpose swaps the strides, and moves no data.".into()
                }
                () if now.broadcast && !was.broadcast => {
                    "A stride of 0 repeats the same slots, and copies nothing.".into()
                }
                () if now.overlapping == Some(true) && was.overlapping == Some(false) => {
                    format!("The {} elements overlap in memory, so nothing is copied.", grouped(view.count()))
                }
                () if now.reversed && !was.reversed => {
                    format!("A negative stride walks backwards, from slot {}.", view.offset())
                }
                () if view.count() < from.count() => {
                    format!(
                        "The view has {} of {} elements, left where they lie.",
                        grouped(view.count()),
                        grouped(from.count())
                    )
                }
                () => "New sizes and strides over the same memory: nothing is copied.".into(),
            }
        }
        _ => format!(
            "{name} lies in a new buffer, of {} slot{}.",
            grouped(view.buffer_length()),
            if view.buffer_length() == 1 { "" } else { "s" }
        ),
    };
    let values = match () {
        () if script.program.elements(own.buffer).is_none() => " The values would take too long to work out.",
        () if is_random => " The values are seeded stand-ins.",
        () => "",
    };
    (headline.into(), format!("Point at any cell to see the route to it.{values}").into())
}
