//! Decides what a paste is, once the prompts around it are gone.

use std::str::FromStr;

use super::pasted::{Paste, PasteReading, PastedLayout};
use super::{printed, values};
use crate::code::{Made, Program, dtypes, plain, unreadable};
use crate::error::{Error, Result};

impl FromStr for PastedLayout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Paste::read(text, None)?.layout)
    }
}

/// The words that stand before a bracket in what a library prints. Any other makes the text code.
const PRINTED_CALLS: &str =
    "size sizes shape dims stride strides storage_offset dtype array asarray matrix tensor device";

impl Paste {
    /// `chosen` overrules a guess.
    pub fn read(text: &str, chosen: Option<PasteReading>) -> Result<Self> {
        let whole = plain(text)?;
        let Session { commands, output } = Session::new(&whole);
        if output.is_empty() {
            return Err(unreadable(
                "there is nothing to read; paste a shape such as (3, 4), with its strides if you have them",
            ));
        }
        if is_code(&output) {
            return of_code(text);
        }
        let listed = values::as_list(&output);
        let is_list = output.starts_with('[') && output.ends_with(']');
        let mut paste = match &listed {
            None if chosen != Some(PasteReading::Values) => printed::read(
                &format!("{output} {}", type_made_by(&commands)),
                &commands,
                &whole.to_ascii_lowercase(),
                chosen,
            )?,
            _ => values::read(listed.as_deref().unwrap_or(&output))?,
        };
        if is_list && listed.is_none() && paste.readings.is_empty() && output.matches('[').count() == 1 {
            paste.readings = vec![PasteReading::Shape, PasteReading::Values];
        }
        Ok(paste)
    }

    /// Whether the text is for the reader of code: it makes an array, or it is nothing else.
    pub fn is_code(text: &str) -> bool {
        let makes_arrays = || Program::read(text).is_ok_and(|program| !program.arrays.is_empty());
        makes_arrays() || plain(text).is_ok_and(|whole| is_code(&Session::new(&whole).output))
    }
}

fn is_code(text: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut called =
        text.match_indices('(').filter_map(|(at, _)| text[..at].rsplit(|letter| !is_letter(letter)).next());
    let is_printed = |word: &str| word.is_empty() || PRINTED_CALLS.split(' ').any(|own| own.eq_ignore_ascii_case(word));
    let goes_on = || {
        ["np.", "numpy.", "torch.tensor"].iter().any(|it| text.contains(it))
            && [").", ")[", ")\n"].iter().any(|it| text.contains(it))
    };
    printed::cute_layout(text).is_none() && (!called.all(is_printed) || (values::as_list(text).is_some() && goes_on()))
}

/// The type of all the arrays that a session's commands make, if they are understood and agree.
fn type_made_by(commands: &str) -> String {
    let program = Program::read(commands).ok().filter(|program| program.stops().next().is_none()).unwrap_or_default();
    let first = program.arrays.first().filter(|first| program.arrays.iter().all(|array| array.dtype == first.dtype));
    first.map_or(String::new(), |array| dtypes::in_words(array.dtype))
}

/// The last array that the code makes, or for a reduction the one that it reduces.
fn of_code(text: &str) -> Result<Paste> {
    let program = Program::read(text)?;
    if let Some((statement, stop)) = program.stops().next() {
        return Err(unreadable(format!(
            "there is no shape to take: in line {}, {}",
            statement.lines.start, stop.error
        )));
    }
    let last = program.arrays.last().ok_or_else(|| unreadable("there is no shape to take: the code makes no array"))?;
    let array = if let Made::Reduce { source, .. } = last.made { &program.arrays[source] } else { last };
    let layout = PastedLayout { view: array.view.clone(), dtype: Some(array.dtype), guess: false };
    Ok(Paste { layout, values: None, library: array.traits.library, readings: Vec::new() })
}

/// What was printed, apart from what was typed to get it. If nothing was printed, the output is what was typed.
struct Session {
    commands: String,
    output: String,
}

/// A line such as `x.shape, x.strides`, which is a command even where its prompt was not copied.
fn as_question(line: &str) -> Option<&str> {
    let asks = |part: &str| {
        part.trim().trim_end_matches("()").split_once('.').is_some_and(|(name, attribute)| {
            name.starts_with(char::is_alphabetic) && PRINTED_CALLS.split(' ').take(7).any(|own| own == attribute)
        })
    };
    let inner = line.strip_prefix("print(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(line);
    inner.split(',').all(asks).then_some(line)
}

impl Session {
    fn new(text: &str) -> Self {
        fn numbered<'a>(line: &'a str, start: &str) -> Option<&'a str> {
            line.strip_prefix(start)?.trim_start_matches(|letter: char| letter.is_ascii_digit()).strip_prefix("]:")
        }
        let (mut typed, mut printed) = (Vec::new(), Vec::new());
        let counts = |line: &&str| !line.is_empty() && !line.starts_with("```") && !line.starts_with('#');
        for line in text.lines().map(str::trim).filter(counts) {
            let prompts = [">>>", "julia>", "(Pdb)", "ipdb>", "...:", "$ "];
            match prompts
                .iter()
                .find_map(|prompt| line.strip_prefix(prompt))
                .or(numbered(line, "In ["))
                .or(as_question(line))
            {
                Some(command) => typed.push(command),
                None => printed.push(numbered(line, "Out[").unwrap_or(line)),
            }
        }
        if printed.is_empty() {
            std::mem::swap(&mut typed, &mut printed);
        }
        Self { commands: typed.join("\n"), output: printed.join("\n").trim().trim_matches('`').into() }
    }
}
