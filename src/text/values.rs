//! Values as a nested list, `array(...)`, `tensor(...)` or NumPy's `print`, which has no commas.

use winnow::Parser;
use winnow::combinator::{alt, preceded};
use winnow::token::{take, take_while};

use super::paste::{Paste, PastedLayout};
use super::{Library, dtypes, printed, unreadable};
use crate::error::{ErrorCode, Result};
use crate::layout::{MAX_RANK, View};
use crate::names::quoted;
use crate::ops::{DType, Number};
use crate::storage::Storage;

/// What follows `array(` or `tensor(`, and whose spelling that is.
fn inside_call(text: &str) -> Option<(&str, Library)> {
    let (before, inside) = text.split_once('(')?;
    match before.trim_end().rsplit(['.', ' ', '=', '\n']).next()? {
        "array" | "asarray" | "Array" | "matrix" => Some((inside, Library::NumPy)),
        "tensor" | "Tensor" => Some((inside, Library::PyTorch)),
        _ => None,
    }
}

/// A flat list of sizes with commas is a shape. Any other list is values, unless strides come with it.
pub fn looks_like_values(text: &str) -> bool {
    if inside_call(text).is_some() {
        return true;
    }
    let Some(inside) = text.strip_prefix('[').filter(|_| !text.contains("strides")) else { return false };
    let first = inside.split(']').next().unwrap_or_default();
    let is_size = |item: &str| item.trim().bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let is_shape_buffer =
        [", 99]", ", 102]", ",99]", ",102]"].iter().any(|end| text.ends_with(end)) && !first.contains(['[', '.']);
    !(first.split(',').all(is_size) || is_shape_buffer)
}

fn item<'a>(input: &mut &'a str) -> winnow::Result<&'a str> {
    let between = take_while(0.., |letter: char| letter.is_whitespace() || letter == ',');
    let word = take_while(1.., |letter: char| !letter.is_whitespace() && !"[](),".contains(letter));
    preceded(between, alt((word, take(1usize)))).parse_next(input)
}

/// The shape and the items of a nested list, which is read with no recursion.
fn nested<'a>(input: &mut &'a str) -> Result<(Vec<u64>, Vec<&'a str>)> {
    let (mut sizes, mut open, mut items) = ([None; MAX_RANK], Vec::<u64>::new(), Vec::new());
    let mut rank = None;
    let uneven =
        |items: &[&str], how: String| unreadable(format!("the lists are uneven after {} values: {how}", items.len()));
    loop {
        match item(input)
            .map_err(|_| unreadable(format!("the text ends inside {} open brackets", open.len().max(1))))?
        {
            "..." | "…" => {
                let message = "the print was cut short by ..., so values are missing; print it whole, or save and drop a .npy file";
                return Err(unreadable(message));
            }
            "[" if open.len() == MAX_RANK => {
                return Err(
                    ErrorCode::TooLarge.because(format!("the lists are nested deeper than the limit of {MAX_RANK}"))
                );
            }
            "[" => {
                open.push(0);
                continue;
            }
            "]" => {
                let count = open.pop().ok_or_else(|| unreadable("a bracket closes that was never opened"))?;
                let size = *sizes[open.len()].get_or_insert(count);
                if size != count {
                    return Err(uneven(&items, format!("one has {count} items, and the first had {size}")));
                }
            }
            value if *rank.get_or_insert(open.len()) == open.len() => items.push(value),
            value => return Err(uneven(&items, format!("{} is at another depth than the first value", quoted(value)))),
        }
        match open.last_mut() {
            Some(count) => *count += 1,
            None => break,
        }
    }
    let shape: Vec<u64> = sizes.into_iter().flatten().collect();
    if rank.is_some_and(|rank| rank != shape.len()) {
        return Err(uneven(&items, "values and lists stand side by side".into()));
    }
    Ok((shape, items))
}

fn truth(item: &str) -> Option<&'static str> {
    [("true", "1"), ("false", "0")]
        .into_iter()
        .find(|(word, _)| item.eq_ignore_ascii_case(word))
        .map(|(_, digit)| digit)
}

pub fn read(text: &str) -> Result<Paste> {
    let (mut rest, library) = inside_call(text).map_or((text, None), |(inside, library)| (inside, Some(library)));
    let (mut shape, items) = nested(&mut rest)?;
    if library.is_none() && !rest.trim_matches([' ', '\n', ',', ';']).is_empty() {
        return Err(unreadable(format!("the list is followed by {}", quoted(rest.trim()))));
    }
    if items.is_empty() && (rest.contains("shape=") || rest.contains("size=")) {
        shape = printed::read(rest, "", None)?.layout.view.shape().to_vec();
    }
    let dtype =
        match rest.split_once("dtype") {
            Some((_, after)) => stated_type(after)?,
            None if items.is_empty()
                || !items.iter().all(|item| truth(item).is_some() || item.parse::<i128>().is_ok()) =>
            {
                if library == Some(Library::PyTorch) { DType::F32 } else { DType::F64 }
            }
            None if items.iter().all(|item| truth(item).is_some()) => DType::Bool,
            None => DType::I64,
        };
    let view = View::contiguous(&shape)?;
    if view.count() != items.len() as u64 {
        return Err(unreadable(format!("the shape holds {} values, but {} are listed", view.count(), items.len())));
    }
    let mut values = Storage::zeroed(dtype, view.count())?;
    for (place, item) in items.into_iter().enumerate() {
        let value = Number::parse(truth(item).unwrap_or(item), dtype);
        values.set(place, value.map_err(|error| unreadable(format!("value {}: {error}", place + 1)))?);
    }
    let layout = PastedLayout { view, dtype: Some(dtype), guess: false };
    Ok(Paste { layout, values: Some(values), library, readings: Vec::new() })
}

fn stated_type(after: &str) -> Result<DType> {
    let name = after.split([',', ')']).next().unwrap_or_default().trim_matches(['=', ' ', '\'', '"']);
    match name.rsplit('.').next().unwrap_or(name) {
        // Python's own types, which are not PyTorch's of the same names.
        "float" if !name.contains('.') => Ok(DType::F64),
        "int" if !name.contains('.') => Ok(DType::I64),
        word => dtypes::named(word).filter(|_| word.len() > 2).unwrap_or_else(|| Ok(dtypes::numpy_code(word)?.0)),
    }
}
