//! Indices, and the calls that cut an array into several views.

use super::arguments::AXIS;
use super::call::Call;
use super::views::with_pytorchs_new_axes;
use crate::code::library::Library;
use crate::code::program::ArrayId;
use crate::code::stop::{Cause, Reading, Stop};
use crate::code::value::Value;
use crate::error::ErrorCode;
use crate::layout::{Derive, MAX_RANK, Pick, axis_in};

const MOST_PIECES: i64 = 1024;

fn pick(value: &Value, call: &Call<'_>) -> Reading<Pick> {
    match *value {
        Value::Slice([_, _, Some(..0)]) if call.is_in(Library::PyTorch) => {
            Err(Stop::raise("PyTorch has no negative strides, so a step must be above 0").because(Cause::NegativeStep))
        }
        Value::Slice([start, stop, step]) => Ok(Pick::Slice { start, stop, step: step.unwrap_or(1) }),
        Value::Ellipsis => Ok(Pick::Rest),
        Value::None => Ok(Pick::NewAxis),
        Value::Float(_) if !call.is_lenient => {
            Err(Stop::raise(format!("an index must be a whole number, not {value}")))
        }
        Value::List(_) | Value::Tuple(_) | Value::Array(_) => {
            Err(Stop::skip("a list or an array as an index gathers into a copy, which no strides describe"))
        }
        _ => value
            .integer()
            .map(Pick::At)
            .ok_or_else(|| Stop::skip("expected a whole number, a slice, None or ... as an index")),
    }
}

pub fn index(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    call.given.library = call.array(array).traits.library.filter(|_| !call.is_lenient);
    let mut picks = Vec::new();
    let given = call.given.all();
    for argument in given.iter().take(2 * MAX_RANK + 2) {
        // A tuple by itself is the whole index.
        let items = argument.value.items().filter(|_| given.len() == 1 && matches!(argument.value, Value::Tuple(_)));
        for item in items.as_deref().unwrap_or(std::slice::from_ref(&argument.value)) {
            picks.push(pick(item, call).map_err(|stop| call.blame(stop.at(&argument.span), array))?);
        }
    }
    picked(call, array, &picks).map(Value::Array).map_err(|stop| call.blame(stop, array))
}

fn picked(call: &mut Call<'_>, array: ArrayId, picks: &[Pick]) -> Reading<ArrayId> {
    if call.is_in(Library::PyTorch) && picks.iter().filter(|pick| **pick == Pick::Rest).count() > 1 {
        return Err(Stop::skip("an index with two ... is not read here"));
    }
    let mut derived = Derive(&call.array(array).view).index(picks)?;
    let is_scalar = call.is_in(Library::NumPy) && derived.view.rank() == 0 && !picks.contains(&Pick::Rest);
    if is_scalar {
        derived = Derive(&derived.view).copy(None)?;
    } else if call.is_in(Library::PyTorch) {
        derived = with_pytorchs_new_axes(derived)?;
    }
    let made = call.derive(array, derived)?;
    call.program.arrays[made].is_scalar = is_scalar;
    Ok(made)
}

pub fn split(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    let keywords = ["sections", "indices_or_sections", "chunks", "split_size", "split_size_or_sections"];
    let how =
        if call.name == "unbind" { Some(Value::Int(1)) } else { call.given.read(&keywords, |it| Some(it.clone()))? };
    let (how, view) = (call.given.needed(&keywords, how)?, call.array(array).view.clone());
    let axis = axis_in(call.given.maybe_integer(AXIS)?.unwrap_or(0), view.rank())?;
    let ends = ends(call, &how, view.shape()[axis] as i64)?;
    let mut pieces = Vec::new();
    for (start, stop) in [0].iter().chain(&ends).zip(&ends) {
        let slice = Pick::Slice { start: Some(*start), stop: Some(*stop), step: 1 };
        let piece = Derive(&view).pick(&[axis], if call.name == "unbind" { Pick::At(*start) } else { slice })?;
        pieces.push(Value::Array(call.derive(array, piece)?));
    }
    Value::tuple(pieces, call.program)
}

/// Where each piece ends.
fn ends(call: &Call<'_>, how: &Value, size: i64) -> Reading<Vec<i64>> {
    let numbers =
        how.integers().filter(|_| size > 0).ok_or_else(|| call.given.not_read(format!("of {size} by {how}")))?;
    let counted = |count: i64, end: &dyn Fn(i64) -> i64| match count {
        ..=MOST_PIECES => Ok((1..=count).map(|piece| end(piece).min(size)).collect()),
        _ => Err(ErrorCode::TooLarge.because(format!("no more than {MOST_PIECES} pieces are followed")).into()),
    };
    let of_length = |length: i64| counted((size + length - 1) / length, &|piece| piece * length);
    match (how.integer(), call.name) {
        (Some(..=0), _) => Err(call.given.refuse(format!("needs a number above 0, not {how}")).into()),
        (Some(count), "chunk") => of_length((size + count - 1) / count),
        (Some(length), _) if call.is_in(Library::PyTorch) => of_length(length),
        (Some(count), "split") if size % count != 0 => {
            Err(call.given.refuse(format!("cannot cut {size} into {count} equal pieces")).into())
        }
        (Some(count), _) => counted(count, &|piece| piece * (size / count) + piece.min(size % count)),
        (None, _) if call.is_in(Library::NumPy) => Ok([numbers, vec![size]].concat()),
        (None, name) => {
            let mut ends = numbers.clone();
            (1..ends.len()).for_each(|piece| ends[piece] = ends[piece].saturating_add(ends[piece - 1]));
            if name == "chunk" || ends.last() != Some(&size) || numbers.iter().any(|&length| length < 0) {
                return Err(call.given.refuse(format!("cannot cut {size} into pieces of {how}")).into());
            }
            Ok(ends)
        }
    }
}
