//! Other ways to write a slow line, with the same result.

use stridelab::Op;
use stridelab::code::{ArrayId, Library, Made, Outcome, Span};

use crate::export::Finding;
use crate::sentences::code::ways_out::Offer;
use crate::state::{Drawn, Script};

/// What a piece of a temporary may take, so that it stays in the cache.
const PIECE_BYTES: u64 = 1 << 20;

fn replaced(drawn: &Drawn, span: &Span, part: String, remark: &str) -> Offer {
    let (text, line) = (drawn.script.with(span, &part), drawn.statement().lines.start);
    Offer { label: part, text, line, remark: remark.into() }
}

/// With a new line before the drawn one.
fn preceded(drawn: &Drawn, code: String, remark: &str) -> Offer {
    let (script, statement) = (&drawn.script, drawn.statement());
    let start = script.text[..statement.span.start].rfind('\n').map_or(0, |end| end + 1);
    let lead = &script.text[start..statement.span.start];
    // An indentation or a prompt is repeated, and an earlier statement on the line is not.
    let lead = if lead.contains(';') { "" } else { lead.split('%').next().unwrap_or_default() };
    let text = script.with(&(start..start), &format!("{lead}{code}\n"));
    Offer { label: code, text, line: statement.lines.start + 1, remark: remark.into() }
}

/// Whether the line is still read, and gives an array of the same shape and type.
fn gives_the_same(drawn: &Drawn, offer: &Offer) -> bool {
    let result = |script: &Script, line| match &script.program.statements[script.statement_at(line)?].outcome {
        Outcome::Arrays(arrays) => Some((script.array(arrays[0]).view.shape().to_vec(), script.array(arrays[0]).dtype)),
        _ => None,
    };
    let before = result(&drawn.script, drawn.statement().lines.start);
    before.is_some() && Script::read(&offer.text).is_ok_and(|after| result(&after, offer.line) == before)
}

pub fn of_reduction(drawn: &Drawn, array: ArrayId, finding: Finding) -> Vec<Offer> {
    let (script, own) = (&*drawn.script, drawn.script.array(array));
    let Made::Reduce { source, op, axes, keepdims, .. } = own.made else { return Vec::new() };
    let (x, view, library) = (script.operand(&own.place.receiver), &script.array(source).view, script.library(array));
    let reduced: Vec<usize> = (0..view.rank()).filter(|&axis| axes.contains(axis)).collect();
    let (is_named, mut offers) = (x.chars().all(|it| it.is_alphanumeric() || it == '_'), Vec::new());
    let once = "copies once, so it pays if the array is made that way or read often";
    match (op, reduced.as_slice(), library) {
        (Op::ArgMax | Op::ArgMin, &[axis], Library::PyTorch) => {
            let (name, keep) = (&op.name()["arg".len()..], if keepdims { ", keepdim=True" } else { "" });
            let code = format!("{x}.{name}({axis}{keep}).indices");
            offers.push(replaced(drawn, &own.place.whole, code, "the same indices, from another kernel"));
            if is_named && (view.rank(), axis, finding) == (4, 1, Finding::StridedInnerLoop) {
                offers.push(preceded(drawn, format!("{x} = {x}.to(memory_format=torch.channels_last)"), once));
            }
        }
        (Op::ArgMax | Op::ArgMin, &[axis], Library::NumPy) if is_named && finding == Finding::Copies => {
            let stored = match (view.rank(), axis) {
                (2, 0) => format!("np.asfortranarray({x})"),
                _ if axis + 1 == view.rank() => format!("np.ascontiguousarray({x})"),
                _ => format!("np.moveaxis(np.moveaxis({x}, {axis}, -1).copy(), -1, {axis})"),
            };
            offers.push(preceded(drawn, format!("{x} = {stored}"), once));
        }
        (Op::Sum | Op::Mean | Op::Max | Op::Min, [_, _, ..], Library::NumPy)
            if finding == Finding::ShortInnerLoop && !keepdims =>
        {
            let (mut order, mut code) = (reduced.clone(), x);
            order.sort_by_key(|&axis| -view.strides()[axis].abs());
            for (done, &axis) in order.iter().enumerate() {
                code += &format!(".{op}(axis={})", axis - order[..done].iter().filter(|&&gone| gone < axis).count());
            }
            offers.push(replaced(
                drawn,
                &own.place.whole,
                code,
                "one axis at a time, so that the first pass has long runs",
            ));
        }
        _ => {}
    }
    offers.retain(|offer| gives_the_same(drawn, offer));
    offers
}

/// For a reduction of a copy.
pub fn of_copy(drawn: &Drawn, array: ArrayId) -> Vec<Offer> {
    let (script, own) = (&*drawn.script, drawn.script.array(array));
    let Made::Reduce { source, op, .. } = own.made else { return Vec::new() };
    let (copy, whole) = (script.array(source), &own.place.whole);
    let Made::From(earlier, derived) = &copy.made else { return Vec::new() };
    let keeps_places = derived.copy_of.as_ref() == Some(&script.array(*earlier).view);
    let is_whole = own.view.rank() == 0 && !op.recipe().fold.is_indexed();
    if !keeps_places || !(is_whole || copy.view.shape() == script.array(*earlier).view.shape()) {
        return Vec::new();
    }
    let (before, after) = (whole.start..copy.place.whole.start, copy.place.whole.end..whole.end);
    let code = [&script.text[before], &script.operand(&copy.place.receiver), &script.text[after]].concat();
    let offer = replaced(drawn, whole, code, "reads the array where it lies");
    // Without the copy, a reduction of the one flat axis would be of another.
    Vec::from_iter(gives_the_same(drawn, &offer).then_some(offer))
}

/// For a reduction of a combination: the same, on a few rows at a time.
pub fn of_temporary(drawn: &Drawn, array: ArrayId) -> Vec<Offer> {
    Vec::from_iter(in_pieces(drawn, array))
}

fn in_pieces(drawn: &Drawn, array: ArrayId) -> Option<Offer> {
    let (script, own) = (&*drawn.script, drawn.script.array(array));
    let Made::Reduce { source, axes, .. } = own.made else { return None };
    let (temporary, whole) = (script.array(source), &own.place.whole);
    let Made::Combine(op, _, inputs) = temporary.made else { return None };
    let rows = *temporary.view.shape().first().filter(|&&rows| rows > 1 && !axes.contains(0))?;
    let step = (PIECE_BYTES / (temporary.bytes() / rows)).max(1);
    let mut index = String::from("i");
    while script.text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == index) {
        index.push('i');
    }
    let piece = |input: ArrayId| {
        let array = script.array(input);
        let is_here = drawn.statement().made.contains(&input);
        let name = array.name.clone().filter(|name| script.program.names.get(name) == Some(&input));
        let code = if is_here { script.operand(&array.place.whole) } else { name? };
        let is_cut = array.view.rank() == temporary.view.rank() && array.view.shape()[0] == rows;
        Some(if is_cut { format!("{code}[{index}:{index} + {step}]") } else { code })
    };
    // A tuple of results has no one array to join.
    script.partner(array).is_none().then_some(())?;
    let combined = format!("{} {} {}", piece(inputs[0])?, op.operator()?, piece(inputs[1])?);
    let (before, after) = (whole.start..temporary.place.whole.start, temporary.place.whole.end..whole.end);
    let each = [script.text.get(before)?, &combined, script.text.get(after)?].concat();
    let join = if script.library(array) == Library::NumPy { "np.concatenate" } else { "torch.cat" };
    let code = format!("{join}([{each} for {index} in range(0, {rows}, {step})])");
    Some(replaced(drawn, whole, code, "keeps each piece in the cache; this page cannot draw it"))
}
