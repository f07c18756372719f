//! Spells an edit of the builder in the code, where it has an obvious spelling. Each attempt is read back and checked.

use stridelab::code::{Library, Span};

use super::script::Script;
use super::selection::{Code, Drawn, Sight};
use super::spelling::{reduction_call, type_in};
use crate::state::subject::Subject;
use crate::state::zip::Kind;

/// Each attempt reads the whole program again.
const MOST_ATTEMPTS: usize = 12;

/// The code that makes `wanted` of what was `before`.
pub fn rewritten(code: &Code, before: &Subject, wanted: &Subject) -> Option<(Code, Subject)> {
    let drawn = code.drawn.as_ref().filter(|drawn| drawn.script == code.script)?;
    let line = drawn.statement().lines.start;
    let attempt = |text: &String, heeds_strides: bool| {
        let (code, subject) = Code::read(text, Some(line), code.call).ok()?;
        // A loop that has grown too long for the page is still whole.
        let stops = |script: &Script| if script.is_cut_short() { 0 } else { script.program.stops().count() };
        let is_whole = code.is_current() && stops(&code.script) <= stops(&drawn.script);
        // A copy that is appended to a view is drawn as work, and its result is the layout that was asked for.
        let made = code.drawn.as_ref()?.array().filter(|_| matches!(drawn.sight, Sight::Layout(_)));
        let got = made.map_or(subject.clone()?, |array| code.script.layout(array));
        // A named size may be that of other axes too, which then follow.
        let resized =
            before.axes.iter().zip(&wanted.axes).zip(&got.axes).filter(|((old, new), _)| old.size != new.size);
        let follows =
            !heeds_strides && drawn.run().is_some() && resized.into_iter().all(|((_, new), got)| new.size == got.size);
        (is_whole && (follows || agree(&got, wanted, heeds_strides))).then_some((code, subject?))
    };
    let data = |it: &Subject| (it.fill, it.seed, it.cells.clone(), it.kind, it.zip.op, it.zip.to);
    // The library chooses the strides of a result, and `y` has a line of its own.
    if data(before) != data(wanted) || (before.axes == wanted.axes && before.zip != wanted.zip) {
        return None;
    }
    let of_size = resized(drawn, before, wanted).into_iter().take(MOST_ATTEMPTS).find_map(|text| attempt(&text, false));
    of_size.or_else(|| respelled(drawn, before, wanted).into_iter().find_map(|text| attempt(&text, true)))
}

fn agree(got: &Subject, wanted: &Subject, heeds_strides: bool) -> bool {
    let axes = |it: &Subject| {
        Vec::from_iter(
            it.axes
                .iter()
                .map(|axis| (axis.size, axis.reduced, (heeds_strides && axis.size > 1).then_some(axis.stride))),
        )
    };
    let work = |it: &Subject| (it.dtype, it.kind, it.kind.reduces().then_some((it.op, it.keepdims, it.ddof, it.p)));
    let y = |it: &Subject| it.y().ok().filter(|_| it.kind.combines()).map(|y| y.shape().to_vec());
    let offset = |it: &Subject| it.view().ok().filter(|_| heeds_strides).map(|view| view.offset());
    (axes(got), work(got), y(got), offset(got)) == (axes(wanted), work(wanted), y(wanted), offset(wanted))
}

/// The places where a number is written, up to the end of the drawn statement.
fn literals(drawn: &Drawn, number: u64) -> Vec<Span> {
    let (text, digits) = (&drawn.script.text[..drawn.statement().span.end], number.to_string());
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let spans = text.match_indices(&digits).map(|(at, _)| at..at + digits.len());
    spans.filter(|span| !text[..span.start].ends_with(is_word) && !text[span.end..].starts_with(is_word)).collect()
}

/// With one literal changed, and with it any that is the number of elements, as in `arange(24).reshape(2, 3, 4)`.
fn resized(drawn: &Drawn, before: &Subject, wanted: &Subject) -> Vec<String> {
    let (old, new) = (before.shape(), wanted.shape());
    let changed: Vec<_> = old.iter().zip(&new).filter(|(old, new)| old != new).collect();
    let (&[(&from, &to)], true) = (changed.as_slice(), old.len() == new.len()) else { return Vec::new() };
    let counts = literals(drawn, old.iter().product());
    let each = |size: Span| {
        let text = drawn.script.with(&size, &to.to_string());
        let with_count = counts.iter().rfind(|count| count.end < size.start);
        let count = new.iter().fold(1u64, |count, &size| count.saturating_mul(size));
        let both = with_count.map(|span| format!("{}{count}{}", &text[..span.start], &text[span.end..]));
        [text].into_iter().chain(both)
    };
    literals(drawn, from).into_iter().flat_map(each).collect()
}

/// With the reduction written afresh, or with something appended to the array.
fn respelled(drawn: &Drawn, before: &Subject, wanted: &Subject) -> Vec<String> {
    let (Some(array), script) = (drawn.array(), &*drawn.script) else { return Vec::new() };
    let (place, library) = (&script.array(array).place, script.library(array));
    let span = if matches!(drawn.sight, Sight::Work(..)) { &place.receiver } else { &place.whole };
    if span.is_empty() || !drawn.statement().made.contains(&array) {
        return Vec::new();
    }
    let appended = suffixes(before, wanted, library).into_iter().map(|suffix| script.operand(span) + &suffix);
    if wanted.kind != Kind::Reduce {
        return appended.map(|longer| script.with(span, &longer)).collect();
    }
    let calls =
        [script.operand(span)].into_iter().chain(appended).filter_map(|array| reduction_call(wanted, &array, library));
    calls.map(|call| script.with(&place.whole, &call)).collect()
}

fn suffixes(before: &Subject, wanted: &Subject, library: Library) -> Vec<String> {
    let in_numpy = library == Library::NumPy;
    let either = |numpy: &str, pytorch: &str| if in_numpy { numpy } else { pytorch }.to_owned();
    let first_change =
        before.axes.iter().zip(&wanted.axes).position(|(old, new)| old.stride != new.stride).unwrap_or(0);
    let (skipped, next) = (":, ".repeat(first_change), first_change + 1);
    vec![
        ".T".into(),
        format!(".{}({first_change}, {next})", either("swapaxes", "transpose")),
        format!("[{skipped}::-1]"),
        format!("[{skipped}::2]"),
        either(".copy()", ".contiguous()"),
        either(".copy('F')", ".T.contiguous().T"),
        format!(".{}({})", either("astype", "to"), type_in(library, wanted.dtype)),
    ]
}
