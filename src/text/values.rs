//! Values as a nested list, `array(...)`, `tensor(...)` or NumPy's `print`, which has no commas.

use winnow::Parser;
use winnow::combinator::{alt, preceded};
use winnow::token::{take, take_while};

use super::pasted::{Paste, PastedLayout};
use super::printed;
use crate::code::dtypes;
use crate::code::unreadable;
use crate::code::{LONGEST_TEXT, Library};
use crate::error::{ErrorCode, Result, quoted};
use crate::job::Storage;
use crate::layout::{MAX_RANK, View};
use crate::ops::DType;
use crate::walk::offset_by_division;

/// What follows `array(` or `tensor(`, and whose spelling that is.
fn inside_call(text: &str) -> Option<(&str, Library)> {
    let (before, inside) = text.split_once('(')?;
    match before.trim_end().rsplit(['.', ' ', '=', '\n']).next()? {
        "array" | "asarray" | "Array" | "matrix" => Some((inside, Library::NumPy)),
        "tensor" | "Tensor" => Some((inside, Library::PyTorch)),
        _ => None,
    }
}

/// The text as `read` takes it, if it is values. A flat list of sizes with commas is a shape instead.
pub fn as_list(text: &str) -> Option<String> {
    if inside_call(text).is_some() {
        return Some(text.into());
    }
    let is_label = |label: &str| {
        label.ends_with([':', '=']) && label.chars().all(|it| it.is_alphanumeric() || " _:=".contains(it))
    };
    let text = text.find("[[").filter(|&at| is_label(text[..at].trim_end())).map_or(text, |at| &text[at..]);
    let Some(inside) = text.strip_prefix('[').filter(|_| !text.contains("strides")) else { return table(text) };
    let items: Vec<&str> = inside.split(']').next().unwrap_or_default().split(',').map(str::trim).collect();
    let is_shape_buffer = matches!(items.last(), Some(&("99" | "102")))
        && items[0].parse().is_ok_and(|rank: u8| 2 * usize::from(rank) + 4 == items.len());
    (!(items.iter().all(|item| is_size(item)) || is_shape_buffer)).then(|| text.into())
}

fn is_size(item: &str) -> bool {
    item.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_')
}

/// Rows of numbers with no brackets, as a spreadsheet copies them. One column of sizes is a shape.
fn table(text: &str) -> Option<String> {
    // Beside semicolons or between spaces, a comma may be a decimal mark.
    let is_tight =
        |row: &str| row.contains([';', ' ']) && row.split(',').skip(1).any(|after| after.starts_with(char::is_numeric));
    let cells = |row| str::split(row, [' ', ',', ';']).filter(|cell| !cell.is_empty()).collect::<Vec<_>>();
    let rows: Vec<Vec<&str>> = text.lines().map(cells).collect();
    let is_shape = rows.iter().all(|row| row.len() == 1 && is_size(row[0]));
    let is_table = rows.len() > 1
        && !is_shape
        && !text.lines().any(is_tight)
        && rows.concat().iter().all(|cell| cell.parse::<f64>().is_ok());
    is_table.then(|| format!("[{}]", rows.iter().map(|row| format!("[{}]", row.join(" "))).collect::<String>()))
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
        shape = printed::read(rest, "", "", None)?.layout.view.shape().to_vec();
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
    let view = layout_after(rest, &shape, dtype, library)?;
    if view.count() != items.len() as u64 {
        return Err(unreadable(format!("the shape holds {} values, but {} are listed", view.count(), items.len())));
    }
    let mut values = Storage::zeroed(dtype, view.buffer_length())?;
    for (place, item) in items.into_iter().enumerate() {
        let value = dtype.parse_value(truth(item).unwrap_or(item));
        let offset = view.offset() + offset_by_division(place as u64, view.shape(), view.strides());
        values.set(offset as usize, value.map_err(|error| unreadable(format!("value {}: {error}", place + 1)))?);
    }
    let layout = PastedLayout { view, dtype: Some(dtype), guess: false };
    Ok(Paste { layout, values: Some(values), library, readings: Vec::new() })
}

/// C order, unless strides are printed after the call that holds the values.
fn layout_after(rest: &str, shape: &[u64], dtype: DType, library: Option<Library>) -> Result<View> {
    let mut depth = 1;
    let closes = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    };
    let after = rest.split_once(closes).map_or("", |(_, after)| after.trim_matches([' ', '\n', ',', ';']));
    if after.is_empty() {
        return View::contiguous(shape);
    }
    let context = if library == Some(Library::PyTorch) { "torch" } else { "" };
    let read = |text: String| printed::read(&format!("{text} {}", dtypes::in_words(dtype)), "", context, None).ok();
    // One list that is the shape is no list of strides.
    let view =
        read(after.into()).filter(|it| it.layout.view.shape() == shape).or_else(|| read(format!("{shape:?} {after}")));
    let view = view.map(|paste| paste.layout.view).filter(|view| view.buffer_length() <= LONGEST_TEXT as u64);
    view.ok_or_else(|| unreadable(format!("the values are followed by {}", quoted(after))))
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
