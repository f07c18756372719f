//! The arguments of one call, which are taken in order or by any of their keywords.

use super::python::{Atom, Node};
use crate::error::{Error, ErrorCode, Result, invalid};
use crate::layout::{MAX_RANK, Order};
use crate::names::quoted;

pub struct Arguments<'a> {
    function: &'a str,
    left: Vec<&'a Node<'a>>,
}

impl<'a> Arguments<'a> {
    pub fn new(function: &'a str, given: &'a [Node<'a>]) -> Self {
        Self { function, left: given.iter().collect() }
    }

    pub fn refuse(&self, problem: impl std::fmt::Display) -> Error {
        invalid(format!("{} {problem}", self.function))
    }

    /// The number of arguments that have no keyword.
    pub fn positional(&self) -> usize {
        self.left.iter().filter(|node| node.keyword.is_none()).count()
    }

    /// `None` also stands for Python's `None`.
    fn take(&mut self, keywords: &[&str]) -> Option<&'a Node<'a>> {
        let place = self.left.iter().position(|node| node.keyword.is_none_or(|own| keywords.contains(&own)))?;
        Some(self.left.remove(place)).filter(|node| !node.is_name("None"))
    }

    fn read<T>(&mut self, keywords: &[&str], kind: &str, read: impl Fn(&Node<'a>) -> Option<T>) -> Result<Option<T>> {
        let value = self.take(keywords).map(read);
        value.map(|value| value.ok_or_else(|| self.refuse(format!("needs {kind} as its {}", keywords[0])))).transpose()
    }

    fn needed<T>(&self, keywords: &[&str], value: Option<T>) -> Result<T> {
        value.ok_or_else(|| self.refuse(format!("needs its {}", keywords[0])))
    }

    pub fn maybe_integer(&mut self, keywords: &[&str]) -> Result<Option<i64>> {
        self.read(keywords, "a whole number", Node::integer)
    }

    pub fn integer(&mut self, keywords: &[&str]) -> Result<i64> {
        let value = self.maybe_integer(keywords)?;
        self.needed(keywords, value)
    }

    pub fn maybe_list(&mut self, keywords: &[&str]) -> Result<Option<Vec<i64>>> {
        self.read(keywords, "at most 32 whole numbers", |node| node.integers().filter(|all| all.len() <= MAX_RANK))
    }

    pub fn list(&mut self, keywords: &[&str]) -> Result<Vec<i64>> {
        let value = self.maybe_list(keywords)?;
        self.needed(keywords, value)
    }

    /// A list that may also be spread over the arguments, as in `reshape(2, 3)`.
    pub fn maybe_spread(&mut self, keywords: &[&str]) -> Result<Option<Vec<i64>>> {
        let count = self.left.iter().take_while(|node| node.keyword.is_none() && node.integer().is_some()).count();
        match count {
            0 => self.maybe_list(keywords),
            1..=MAX_RANK => Ok(self.left.drain(..count).map(Node::integer).collect()),
            _ => Err(ErrorCode::TooLarge.because(format!("rank {count} is above the limit of {MAX_RANK}"))),
        }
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

    pub fn order(&mut self) -> Result<Option<Order>> {
        self.read(&["order"], "'C' or 'F'", |node| match node.literal()? {
            Atom::Text(letter) => letter.to_ascii_lowercase().parse().ok(),
            _ => None,
        })
    }

    pub fn finish(self) -> Result<()> {
        match self.left.first().map(|node| node.keyword) {
            None => Ok(()),
            Some(Some(keyword)) => Err(self.refuse(format!("takes no argument {} here", quoted(keyword)))),
            Some(None) => Err(self.refuse("was given too many arguments")),
        }
    }
}
