//! Edits that buttons offer. A way out of an error is read back, so that only those that work are offered.

use stridelab::code::{ArrayId, Cause, Library, Made, Outcome, Span, Stop};
use stridelab::error::{Result, invalid};

use super::facts;
use crate::state::{Drawn, LARGEST, Script, Sight, integer, reduction_call};
use crate::words::format::tuple;
use crate::words::{Rich, rich};

const MOST_OFFERED: usize = 4;
const SIZED: [&str; 10] = ["view", "reshape", "zeros", "ones", "empty", "rand", "randn", "arange", "expand", "eye"];
/// Calls that do the same in the other library, or nearly.
const COUNTERPARTS: [(&str, &str); 9] = [
    ("permute", "transpose"),
    ("transpose", "permute"),
    ("view", "reshape"),
    ("contiguous", "copy"),
    ("clone", "copy"),
    ("copy", "clone"),
    ("astype", "to"),
    ("amax", "max"),
    ("amin", "min"),
];

/// A change to the code, as a button offers it.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    /// The new part of the code.
    pub label: String,
    /// The whole of the new code, and the line to select in it.
    pub text: String,
    pub line: usize,
    pub remark: Rich,
}

pub fn ways_out(drawn: &Drawn) -> Vec<Offer> {
    let Some(stop) = drawn.stop() else { return Vec::new() };
    let (script, line) = (&*drawn.script, drawn.statement().lines.start);
    let offer = |(span, part): (Span, String)| {
        let mended = Script::read(&script.with(&span, &part)).ok()?;
        let statement = mended.program.statements.get(drawn.statement)?;
        let Outcome::Arrays(arrays) = &statement.outcome else { return None };
        let remark = rich!["gives ", facts::layout(&mended.layout(arrays[0])), " · ", facts::costs(&mended, statement)];
        Some(Offer { label: part, text: mended.text.clone(), line, remark })
    };
    edits(script, stop).into_iter().filter_map(offer).take(MOST_OFFERED).collect()
}

/// Views and a sum to append to the layout that is drawn.
pub fn additions(drawn: &Drawn) -> Vec<Offer> {
    let (script, statement) = (&*drawn.script, drawn.statement());
    let Sight::Layout(array) = drawn.sight else { return Vec::new() };
    let (own, in_numpy) = (script.array(array), script.library(array) == Library::NumPy);
    let (rank, span) = (own.view.rank(), &own.place.whole);
    let suits = rank > 0 && statement.made.clone().last() == Some(array);
    let all = [
        (".T", rank == 2 || (in_numpy && rank > 2)),
        ("[::2]", true),
        ("[::-1]", in_numpy),
        (".reshape(-1)", rank > 1),
        (".sum(0)", true),
    ];
    let offer = |(suffix, _): (&str, bool)| Offer {
        label: suffix.into(),
        text: script.with(span, &(script.operand(span) + suffix)),
        line: statement.lines.start,
        remark: Rich::default(),
    };
    all.into_iter().filter(|&(_, applies)| suits && applies).map(offer).collect()
}

fn edits(script: &Script, stop: &Stop) -> Vec<(Span, String)> {
    if let Cause::Mismatch { inputs, spans } = &*stop.cause {
        return [1, 0]
            .into_iter()
            .flat_map(|side| realigned(script, inputs[side], inputs[1 - side], &spans[side]))
            .collect();
    }
    let Some((_, receiver)) = &stop.source else { return Vec::new() };
    let whole = receiver.start.min(stop.span.start)..stop.span.end;
    let (text, array) = (&script.text[whole.clone()], script.operand(receiver));
    let (before, after) =
        (&script.text[whole.start..receiver.start], &script.text[receiver.end.min(whole.end)..whole.end]);
    let renamed =
        |from: &str, to: &str| after.strip_prefix(&format!(".{from}(")).map(|rest| format!("{array}.{to}({rest}"));
    let parts: Vec<String> = match &*stop.cause {
        Cause::Unmergeable { .. } => {
            renamed("view", "reshape").into_iter().chain([format!("{array}.contiguous(){after}")]).collect()
        }
        Cause::NeedsFloat => vec![format!("{before}{array}.float(){after}")],
        Cause::Foreign => COUNTERPARTS.iter().filter_map(|(from, to)| renamed(from, to)).collect(),
        Cause::NegativeStep => {
            let Some(start) = after.strip_suffix("::-1") else { return Vec::new() };
            let axis = start.matches(',').count() - start.matches("None").count().min(start.matches(',').count());
            let is_last = script.text[whole.end..].starts_with(']');
            let axis = if start.contains("...") { is_last.then_some(-1) } else { Some(axis as i64) };
            let flipped = axis.map(|axis| format!("{array}.flip({axis}){start}:{}", if is_last { "]" } else { "" }));
            return Vec::from_iter(flipped.map(|part| (whole.start..whole.end + usize::from(is_last), part)));
        }
        _ if text.contains("reshape(") || text.contains("view(") => {
            let sizes = after.match_indices(char::is_numeric).filter(|(at, _)| after[..*at].ends_with(['(', ' ', ',']));
            let open = |(at, _)| {
                format!("{before}{array}{}-1{}", &after[..at], after[at..].trim_start_matches(char::is_numeric))
            };
            [text.replace(" / ", " // ")].into_iter().chain(sizes.take(8).map(open)).collect()
        }
        _ => Vec::new(),
    };
    parts.into_iter().map(|part| (whole.clone(), part)).collect()
}

/// Ways to line one operand up with the other.
fn realigned(script: &Script, own: ArrayId, other: ArrayId, span: &Span) -> Vec<(Span, String)> {
    let ([shape, wanted], array) = ([own, other].map(|it| script.array(it).view.shape()), script.operand(span));
    let mut edits = Vec::new();
    if let (&Made::Reduce { keepdims: false, .. }, Some((mut subject, _))) = (&script.array(own).made, script.work(own))
    {
        let place = &script.array(own).place;
        subject.keepdims = true;
        edits.extend(
            reduction_call(&subject, &script.operand(&place.receiver), script.library(own))
                .map(|call| (place.whole.clone(), call)),
        );
    }
    // Its sizes may be found among the other's, with new axes between them.
    let mut left = shape.iter().peekable();
    let picks: Vec<_> = wanted.iter().map(|size| if left.next_if_eq(&size).is_some() { ":" } else { "None" }).collect();
    if left.peek().is_none() {
        edits.push((span.clone(), format!("{array}[{}]", picks.join(", "))));
    } else if shape.len() > 1 {
        edits.push((span.clone(), format!("{array}.T")));
    }
    if shape.len() == 1 && wanted.len() == 1 {
        edits.push((span.clone(), format!("{array}[:, None]")));
    }
    edits
}

/// Whether a name that was never defined stands where only a number can: among sizes, axes or indices.
pub fn is_a_number(script: &Script, name: &str) -> bool {
    let uses = script.program.stops().filter(|(_, stop)| matches!(&*stop.cause, Cause::Undefined(own) if own == name));
    uses.take(1).any(|(statement, stop)| {
        let (before, after) = (&script.text[statement.span.start..stop.span.start], &script.text[stop.span.end..]);
        let callee = before.rsplit_once('(').map_or("", |(callee, _)| callee.trim_end_matches('('));
        !after.starts_with(['.', '[']) && SIZED.iter().any(|call| callee.ends_with(call))
    })
}

/// The library to offer first for a name that was never defined.
pub fn likely_library(script: &Script) -> Library {
    let mentions = |words: &[&str]| words.iter().any(|word| script.text.contains(word));
    if mentions(&["np.", "numpy", "axis", "astype"]) && !mentions(&["torch"]) {
        Library::NumPy
    } else {
        Library::PyTorch
    }
}

/// The code with a first line that defines a name, from the answer to "What shape is it?".
pub fn defined(script: &Script, name: &str, answer: &str, library: Library) -> Result<String> {
    if is_a_number(script, name) {
        return Ok(format!("{name} = {}\n{}", integer(name, answer, 0..=LARGEST)?, script.text));
    }
    let paste = stridelab::text::Paste::read(answer, None)?;
    if paste.values.is_some() || paste.layout.view != stridelab::View::contiguous(paste.layout.view.shape())? {
        return Err(invalid("give only the sizes, such as 1, 21, 513, 513"));
    }
    let sizes = tuple(paste.layout.view.shape());
    let made = if library == Library::NumPy { "np.random.random" } else { "torch.randn" };
    Ok(format!("{name} = {made}({sizes})\n{}", script.text))
}
