//! The arguments of one call, which are taken in order or by any of their keywords.

use super::spellings::has_keyword;
use super::types;
use crate::code::library::Library;
use crate::code::stop::Span;
use crate::code::value::Value;
use crate::error::{Error, ErrorCode, Result, invalid, quoted};
use crate::layout::MAX_RANK;
use crate::ops::DType;

pub const AXIS: &[&str] = &["axis", "dim", "dims", "dimension"];
pub const SHAPE: &[&str] = &["shape", "newshape", "size", "sizes"];

#[derive(Clone)]
pub struct Argument<'a> {
    pub keyword: Option<&'a str>,
    pub value: Value,
    pub span: Span,
}

pub struct Arguments<'a> {
    function: &'a str,
    left: Vec<Argument<'a>>,
    /// Whose keywords count. `None` takes both libraries'.
    pub library: Option<Library>,
    /// Whether a list may be spread over the arguments, as in `reshape(2, 3)`.
    pub spreads: bool,
    has_only_keywords: bool,
}

impl<'a> Arguments<'a> {
    pub fn new(function: &'a str, left: Vec<Argument<'a>>) -> Self {
        Self { function, left, library: None, spreads: true, has_only_keywords: false }
    }

    /// The library raises.
    pub fn refuse(&self, job: impl std::fmt::Display) -> Error {
        invalid(format!("{} {job}", self.function))
    }

    /// The library may well take it.
    pub fn not_read(&self, what: impl std::fmt::Display) -> Error {
        ErrorCode::Unsupported.because(format!("{} {what} is not read here", self.function))
    }

    /// The number of arguments that have no keyword.
    pub fn positional(&self) -> usize {
        self.left.iter().filter(|argument| argument.keyword.is_none()).count()
    }

    pub fn first(&self) -> Option<&Value> {
        self.left.first().filter(|argument| argument.keyword.is_none()).map(|argument| &argument.value)
    }

    pub fn has_keyword_left(&self) -> bool {
        self.positional() < self.left.len()
    }

    pub fn replace_first(&mut self, value: Value) {
        self.left[0].value = value;
    }

    pub fn all(&mut self) -> Vec<Argument<'a>> {
        std::mem::take(&mut self.left)
    }

    /// From here on, an argument with no keyword is left over.
    pub fn only_keywords(&mut self) -> &mut Self {
        self.has_only_keywords = true;
        self
    }

    pub fn take(&mut self, keywords: &[&str]) -> Option<Argument<'a>> {
        let is_wanted = |own| keywords.contains(&own) && self.library.is_none_or(|library| has_keyword(library, own));
        let place = self.left.iter().position(|it| it.keyword.map_or(!self.has_only_keywords, is_wanted))?;
        Some(self.left.remove(place))
    }

    /// `None` also stands for Python's `None`.
    pub fn read<T>(&mut self, keywords: &[&str], read: impl Fn(&Value) -> Option<T>) -> Result<Option<T>> {
        let Some(Argument { value, .. }) = self.take(keywords).filter(|it| it.value != Value::None) else {
            return Ok(None);
        };
        read(&value).map(Some).ok_or_else(|| self.misfit(keywords[0], &value))
    }

    fn misfit(&self, keyword: &str, value: &Value) -> Error {
        let is_float = |value: &Value| matches!(value, Value::Float(_));
        let counts = AXIS.contains(&keyword) || SHAPE.contains(&keyword);
        match counts && value.items().map_or(is_float(value), |items| items.iter().any(is_float)) {
            true => self.refuse(format!("needs whole numbers as its {keyword}, not {value}; // divides into one")),
            false => self.not_read(format!("with {value} as its {keyword}")),
        }
    }

    pub fn needed<T>(&self, keywords: &[&str], value: Option<T>) -> Result<T> {
        // It may be among the arguments that are not understood.
        value.ok_or_else(|| self.finish().err().unwrap_or_else(|| self.refuse(format!("needs its {}", keywords[0]))))
    }

    pub fn maybe_integer(&mut self, keywords: &[&str]) -> Result<Option<i64>> {
        self.read(keywords, Value::integer)
    }

    pub fn integer(&mut self, keywords: &[&str]) -> Result<i64> {
        let value = self.maybe_integer(keywords)?;
        self.needed(keywords, value)
    }

    pub fn maybe_list(&mut self, keywords: &[&str]) -> Result<Option<Vec<i64>>> {
        self.read(keywords, Value::integers)?.map(within_rank).transpose()
    }

    pub fn list(&mut self, keywords: &[&str]) -> Result<Vec<i64>> {
        let value = self.maybe_list(keywords)?;
        self.needed(keywords, value)
    }

    pub fn maybe_spread(&mut self, keywords: &[&str]) -> Result<Option<Vec<i64>>> {
        let is_number = |it: &&Argument<'_>| it.keyword.is_none() && it.value.number().is_some();
        let count = self.left.iter().take_while(is_number).count();
        if count < 2 || !self.spreads {
            return self.maybe_list(keywords);
        }
        within_rank((0..count.min(MAX_RANK + 1)).map(|_| self.integer(keywords)).collect::<Result<_>>()?).map(Some)
    }

    pub fn spread(&mut self, keywords: &[&str]) -> Result<Vec<i64>> {
        let value = self.maybe_spread(keywords)?;
        self.needed(keywords, value)
    }

    pub fn sizes(&self, sizes: &[i64]) -> Result<Vec<u64>> {
        sizes
            .iter()
            .map(|&size| size.try_into().map_err(|_| self.refuse(format!("cannot take a size of {size}"))))
            .collect()
    }

    pub fn flag(&mut self, keywords: &[&str]) -> Result<Option<bool>> {
        self.read(keywords, |value| if let Value::Bool(truth) = *value { Some(truth) } else { None })
    }

    pub fn float(&mut self, keywords: &[&str]) -> Result<Option<f64>> {
        self.read(keywords, |value| Some(value.number()?.to_f64()))
    }

    pub fn dtype(&mut self) -> Result<Option<DType>> {
        let library = self.library;
        self.read(&["dtype"], |value| types::named(value, library))
    }

    /// One of NumPy's orders, as a capital.
    pub fn order(&mut self, letters: &str) -> Result<Option<char>> {
        self.read(&["order"], |value| match value {
            Value::Text(text) => {
                text.to_ascii_uppercase().parse().ok().filter(|&letter: &char| letters.contains(letter))
            }
            _ => None,
        })
    }

    pub fn finish(&self) -> Result<()> {
        match (self.left.iter().find_map(|argument| argument.keyword), self.left.len()) {
            (_, 0) => Ok(()),
            (Some(keyword), _) => Err(self.not_read(format!("with the argument {}", quoted(keyword)))),
            (None, _) => Err(self.not_read("with this many arguments")),
        }
    }
}

fn within_rank(list: Vec<i64>) -> Result<Vec<i64>> {
    let too_long = || ErrorCode::TooLarge.because(format!("the rank is above the limit of {MAX_RANK}"));
    Some(list).filter(|list| list.len() <= MAX_RANK).ok_or_else(too_long)
}
