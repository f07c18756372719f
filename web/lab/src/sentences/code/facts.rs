//! The facts under a line: its shape, its strides and what it costs.

use stridelab::code::{Array, ArrayId, Cause, Library, Made, Outcome, Statement, Stop};

use crate::state::{Script, Subject};
use crate::words::format::{bytes, counted, grouped, signed};
use crate::words::{Rich, rich, styled};

/// As Python prints it, with each number in its axis's hue.
pub fn tuple(subject: &Subject, items: impl IntoIterator<Item = String>) -> Rich {
    let items: Vec<Rich> = items.into_iter().enumerate().map(|(axis, item)| styled(subject.hue(axis), item)).collect();
    let end = if items.len() == 1 { ",)" } else { ")" };
    rich!["(", Rich::joined(items, ", "), end]
}

pub fn layout(subject: &Subject) -> Rich {
    let shape = tuple(subject, subject.shape().iter().map(u64::to_string));
    if subject.axes.is_empty() {
        "one number".into()
    } else if subject.shape().contains(&0) {
        rich![shape, " with no elements"]
    } else {
        rich![shape, " strides ", tuple(subject, subject.strides().into_iter().map(signed))]
    }
}

/// What making one array takes. A view takes nothing.
fn cost(script: &Script, array: ArrayId) -> Option<Rich> {
    let own = script.array(array);
    Some(match own.made {
        Made::Scalar => return None,
        Made::New => format!("new, {}", bytes(own.view.buffer_length() * own.dtype.size() as u64)).into(),
        Made::From(_, ref derived) => {
            styled("b", format!("copies {}", bytes(derived.copy_of.as_ref()?.count() * own.dtype.size() as u64)))
        }
        Made::Reduce { source, .. } => {
            format!("reads {}, writes {}", grouped(script.array(source).view.count()), grouped(own.view.count())).into()
        }
        Made::Combine(_, _, inputs) => {
            let repeats = inputs.iter().filter_map(|&input| repeat(script, input, array));
            Rich::joined(repeats.chain([format!("writes {}", bytes(own.bytes())).into()]), ", ")
        }
    })
}

fn repeat(script: &Script, input: ArrayId, result: ArrayId) -> Option<Rich> {
    let (Array { view, made, .. }, shape) = (script.array(input), script.array(result).view.shape());
    let times = script
        .array(result)
        .view
        .count()
        .checked_div(view.count())
        .filter(|&times| times > 1 && *made != Made::Scalar)?;
    let strides =
        tuple(&script.layout(result), view.stretched(shape).ok()?.strides().iter().map(|&stride| signed(stride)));
    Some(rich![
        format!("reads {} {} times by strides ", script.label(input).unwrap_or("an input"), grouped(times)),
        strides
    ])
}

/// What all of a statement's calls take.
pub fn costs(script: &Script, statement: &Statement) -> Rich {
    const MOST: usize = 4;
    let mut all: Vec<Rich> = script
        .calls(statement)
        .into_iter()
        .filter(|array| statement.made.contains(array))
        .filter_map(|array| cost(script, array))
        .take(MOST + 1)
        .collect();
    all.iter_mut().skip(MOST).for_each(|more| *more = "…".into());
    match (all.is_empty(), statement.made.is_empty()) {
        (true, true) => "the same array".into(),
        (true, false) => "a view".into(),
        _ => Rich::joined(all, "; "),
    }
}

pub fn facts(script: &Script, statement: &Statement) -> Option<Rich> {
    Some(match &statement.outcome {
        Outcome::Nothing if statement.is_assert => "✓ holds".into(),
        Outcome::Nothing => {
            let accesses = statement.run.as_ref().map(|run| run.accesses).filter(|&accesses| accesses > 0)?;
            format!("{} {}", grouped(accesses), if accesses == 1 { "read or write" } else { "reads and writes" }).into()
        }
        Outcome::Stopped(stop) if statement.run.is_some() || (statement.is_assert && stop.raises()) => {
            styled("b", format!("Line {}: {}.", statement.line_of(stop), stop.error))
        }
        Outcome::Stopped(Stop { line: Some(line), error, .. }) => format!("Skipped, for line {line}: {error}.").into(),
        // Numbers that are only given names say nothing new.
        Outcome::Value(value) => Some(value)
            .filter(|value| !script.text[statement.span.clone()].ends_with(value.trim_matches(['(', ')'])))?
            .clone()
            .into(),
        Outcome::Arrays(arrays) => {
            let count = if arrays.len() > 1 {
                format!("{}, the first ", counted(arrays.len(), "array"))
            } else {
                String::new()
            };
            rich![count, layout(&script.layout(arrays[0])), " · ", costs(script, statement)]
        }
        Outcome::Stopped(stop) if stop.raises() => {
            let source = if let Cause::Mismatch { inputs, .. } = *stop.cause {
                Some(inputs[0])
            } else {
                stop.source.as_ref().map(|it| it.0)
            };
            styled(
                "b",
                format!(
                    "{} raises an error here",
                    source.map(|it| script.library(it)).map_or("Python", Library::title)
                ),
            )
        }
        Outcome::Stopped(stop) => format!("Skipped: {}.", stop.error).into(),
    })
}

/// The facts under each line, as spans of a class and a text.
pub type Facts = Vec<(usize, Vec<[String; 2]>)>;

pub fn all_facts(script: &Script) -> Facts {
    let spans = |facts: Rich| Vec::from_iter(facts.0.into_iter().map(|span| [span.class, span.text]));
    let under = |statement: &Statement| Some((statement.lines.end - 1, spans(facts(script, statement)?)));
    script.program.statements.iter().filter_map(under).collect()
}

/// The first name that is used as an array, and was never defined.
pub fn missing_name(script: &Script) -> Option<&str> {
    script.program.stops().find_map(|(_, stop)| match &*stop.cause {
        Cause::Undefined(name) if !script.text[stop.span.end..].starts_with('(') => Some(name.as_str()),
        _ => None,
    })
}
