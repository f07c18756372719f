//! The part of Python's grammar that view expressions and the headers of `.npy` files are written in.

use std::ops::Range;

use winnow::ascii::multispace0;
use winnow::combinator::{alt, delimited, eof, opt, peek, preceded, terminated};
use winnow::error::{ContextError, StrContext};
use winnow::stream::{Location, Stream};
use winnow::token::{one_of, take_till, take_while};
use winnow::{LocatingSlice, Parser};

use crate::layout::MAX_COUNT;

const DEEPEST: usize = 32;

type Input<'a> = LocatingSlice<&'a str>;
type Parsed<T> = winnow::Result<T>;

#[derive(Debug)]
pub enum Atom<'a> {
    /// From −2⁵³ to 2⁵³.
    Integer(i64),
    Text(&'a str),
    Name(&'a str),
    Ellipsis,
    Tuple(Vec<Node<'a>>),
    List(Vec<Node<'a>>),
    /// Each value has its key as its `keyword`.
    #[cfg_attr(not(feature = "files"), expect(dead_code, reason = "only a .npy header has one"))]
    Dict(Vec<Node<'a>>),
    Slice([Option<i64>; 3]),
}

#[derive(Debug)]
pub enum Trailer<'a> {
    Attribute(&'a str),
    Call(Vec<Node<'a>>),
    Index(Vec<Node<'a>>),
}

/// An atom and what follows it. A chain is flat, so that its length costs no stack. Spans are in bytes.
#[derive(Debug)]
pub struct Node<'a> {
    pub keyword: Option<&'a str>,
    pub atom: Atom<'a>,
    pub trailers: Vec<(Trailer<'a>, Range<usize>)>,
    pub span: Range<usize>,
}

impl<'a> Node<'a> {
    /// The atom, if nothing follows it.
    pub fn literal(&self) -> Option<&Atom<'a>> {
        self.trailers.is_empty().then_some(&self.atom)
    }

    pub fn integer(&self) -> Option<i64> {
        if let Some(&Atom::Integer(integer)) = self.literal() { Some(integer) } else { None }
    }

    /// A tuple or a list of integers, or one by itself.
    pub fn integers(&self) -> Option<Vec<i64>> {
        match self.literal()? {
            Atom::Tuple(items) | Atom::List(items) => items.iter().map(Node::integer).collect(),
            _ => self.integer().map(|only| vec![only]),
        }
    }

    pub fn is_name(&self, name: &str) -> bool {
        matches!(self.literal(), Some(Atom::Name(own)) if *own == name)
    }
}

/// Fails with the byte at which the text goes wrong, and what was expected there.
pub fn parse(text: &str) -> Result<Node<'_>, (usize, &'static str)> {
    let mut input = Input::new(text);
    let whole =
        terminated(|input: &mut _| node(input, 0), (multispace0, expect("the end", eof))).parse_next(&mut input);
    whole.map_err(|error| {
        let label = error
            .context()
            .find_map(|context| if let StrContext::Label(label) = context { Some(*label) } else { None });
        (input.current_token_start(), label.unwrap_or("something else"))
    })
}

fn expect<'a, T>(
    what: &'static str,
    parser: impl Parser<Input<'a>, T, ContextError>,
) -> impl Parser<Input<'a>, T, ContextError> {
    parser.context(StrContext::Label(what))
}

fn refuse<T>(input: &mut Input<'_>, expected: &'static str) -> Parsed<T> {
    expect(expected, winnow::combinator::fail).parse_next(input)
}

/// Takes the symbol if it comes next.
fn takes(input: &mut Input<'_>, symbol: &str) -> Parsed<bool> {
    multispace0.parse_next(input)?;
    opt(symbol).map(|taken| taken.is_some()).parse_next(input)
}

fn name<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    let rest = take_while(0.., |letter: char| letter.is_alphanumeric() || letter == '_');
    preceded(multispace0, (one_of(|letter: char| letter.is_alphabetic() || letter == '_'), rest).take())
        .parse_next(input)
}

fn quoted<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    let between = |mark: char| delimited(mark, take_till(0.., move |letter| letter == mark), mark);
    preceded(multispace0, alt((between('\''), between('"')))).parse_next(input)
}

/// Python 2 printed long integers with an L.
fn integer(input: &mut Input<'_>) -> Parsed<Option<i64>> {
    multispace0.parse_next(input)?;
    let start = input.checkpoint();
    let digits = (opt(one_of(['-', '+'])), one_of('0'..='9'), take_while(0.., ('0'..='9', '_'))).take();
    let Some(text) = opt(terminated(digits, opt('L'))).parse_next(input)? else { return Ok(None) };
    let fractional = peek(opt('.')).parse_next(input)?.is_some();
    match text.replace('_', "").parse::<i64>() {
        Ok(integer) if integer.unsigned_abs() <= MAX_COUNT && !fractional => Ok(Some(integer)),
        _ => {
            input.reset(&start);
            refuse(input, "a whole number no larger than 2^53")
        }
    }
}

fn node<'a>(input: &mut Input<'a>, depth: usize) -> Parsed<Node<'a>> {
    multispace0.parse_next(input)?;
    if depth > DEEPEST {
        return refuse(input, "no more than 32 levels of brackets");
    }
    let start = input.current_token_start();
    let mut own = if takes(input, "(")? {
        match items(input, ")", depth, node)? {
            (mut only, false) if only.len() == 1 => only.remove(0),
            (all, _) => bare(Atom::Tuple(all)),
        }
    } else {
        bare(atom(input, depth)?)
    };
    own.span = start..input.current_token_start();
    loop {
        multispace0.parse_next(input)?;
        let from = input.current_token_start();
        let trailer = if takes(input, ".")? {
            Trailer::Attribute(expect("a name after the dot", name).parse_next(input)?)
        } else if takes(input, "(")? {
            Trailer::Call(items(input, ")", depth, argument)?.0)
        } else if takes(input, "[")? {
            Trailer::Index(items(input, "]", depth, subscript)?.0)
        } else {
            return Ok(own);
        };
        own.span.end = input.current_token_start();
        own.trailers.push((trailer, from..own.span.end));
    }
}

fn bare(atom: Atom<'_>) -> Node<'_> {
    Node { keyword: None, atom, trailers: Vec::new(), span: 0..0 }
}

fn atom<'a>(input: &mut Input<'a>, depth: usize) -> Parsed<Atom<'a>> {
    Ok(if takes(input, "...")? || takes(input, "…")? {
        Atom::Ellipsis
    } else if takes(input, "[")? {
        Atom::List(items(input, "]", depth, node)?.0)
    } else if takes(input, "{")? {
        Atom::Dict(items(input, "}", depth, pair)?.0)
    } else if let Some(integer) = integer(input)? {
        Atom::Integer(integer)
    } else {
        expect("a name, a number or a bracket", alt((quoted.map(Atom::Text), name.map(Atom::Name))))
            .parse_next(input)?
    })
}

/// The items up to the closing bracket, and whether a comma came last.
fn items<'a>(
    input: &mut Input<'a>,
    close: &str,
    depth: usize,
    item: fn(&mut Input<'a>, usize) -> Parsed<Node<'a>>,
) -> Parsed<(Vec<Node<'a>>, bool)> {
    let (mut all, mut comma) = (Vec::new(), true);
    while !takes(input, close)? {
        if !comma {
            return refuse(input, "a comma or a closing bracket");
        }
        all.push(item(input, depth + 1)?);
        comma = takes(input, ",")?;
    }
    Ok((all, comma))
}

fn argument<'a>(input: &mut Input<'a>, depth: usize) -> Parsed<Node<'a>> {
    let keyword = opt(terminated(name, (multispace0, '='))).parse_next(input)?;
    Ok(Node { keyword, ..node(input, depth)? })
}

fn pair<'a>(input: &mut Input<'a>, depth: usize) -> Parsed<Node<'a>> {
    let keyword = expect("a quoted key and a colon", terminated(quoted, (multispace0, ':'))).parse_next(input)?;
    Ok(Node { keyword: Some(keyword), ..node(input, depth)? })
}

fn subscript<'a>(input: &mut Input<'a>, depth: usize) -> Parsed<Node<'a>> {
    let bound = |input: &mut Input<'a>| if takes(input, "None")? { Ok(None) } else { integer(input) };
    let (before, start) = (input.checkpoint(), input.current_token_start());
    let first = bound(input)?;
    if !takes(input, ":")? {
        input.reset(&before);
        return node(input, depth);
    }
    let bounds = [first, bound(input)?, if takes(input, ":")? { bound(input)? } else { None }];
    Ok(Node { span: start..input.current_token_start(), ..bare(Atom::Slice(bounds)) })
}
