//! Expressions. Chains and sums are flat, so that only brackets cost stack.

use std::ops::Range;

use winnow::ascii::multispace0;
use winnow::combinator::{alt, delimited, eof, not, opt, preceded, repeat, terminated};
use winnow::error::{ContextError, StrContext};
use winnow::stream::{Location, Stream};
use winnow::token::{any, none_of, one_of, take_until, take_while};
use winnow::{LocatingSlice, Parser};

const DEEPEST: usize = 32;
/// The binary operators, those that bind least first. Of two that start alike, the longer comes first.
const LEVELS: [&[&str]; 5] = [
    &["or"],
    &["and"],
    &["==", "!=", "<<", ">>", "<=", ">=", "<", ">", "&", "|", "^"],
    &["+", "-"],
    &["*", "//", "/", "%", "@"],
];
/// The level that `not` stands before.
const COMPARISONS: usize = 2;

pub(super) type Input<'a> = LocatingSlice<&'a str>;
pub(super) type Parsing<T> = winnow::Result<T>;

#[derive(Debug)]
pub enum Atom<'a> {
    Integer(i64),
    Float(f64),
    Text(&'a str),
    Name(&'a str),
    Ellipsis,
    Tuple(Vec<Node<'a>>),
    List(Vec<Node<'a>>),
    /// Each value has its key as its `keyword`.
    Dict(Vec<Node<'a>>),
    /// A bound that is left out is `None`.
    Slice(Box<[Option<Node<'a>>; 3]>),
    /// `-`, `+`, `~`, `!` for `not`, or the `*` that spreads a tuple.
    Unary(char, Box<Node<'a>>),
    /// `a if test else b`, in that order.
    Conditional(Box<[Node<'a>; 3]>),
    /// To be applied from the left.
    Operation(Box<Node<'a>>, Vec<(&'a str, Node<'a>)>),
}

#[derive(Debug)]
pub enum Trailer<'a> {
    Attribute(&'a str),
    Call(Vec<Node<'a>>),
    Index(Vec<Node<'a>>),
}

/// An atom and what follows it. Spans are in bytes.
#[derive(Debug)]
pub struct Node<'a> {
    pub keyword: Option<&'a str>,
    pub atom: Atom<'a>,
    pub trailers: Vec<(Trailer<'a>, Range<usize>)>,
    pub span: Range<usize>,
}

impl<'a> Node<'a> {
    pub(super) fn new(atom: Atom<'a>, span: Range<usize>) -> Self {
        Self { keyword: None, atom, trailers: Vec::new(), span }
    }

    /// The atom, if nothing follows it.
    pub fn literal(&self) -> Option<&Atom<'a>> {
        self.trailers.is_empty().then_some(&self.atom)
    }

    pub fn name(&self) -> Option<&'a str> {
        if let Some(&Atom::Name(name)) = self.literal() { Some(name) } else { None }
    }
}

/// The byte at which a text goes wrong, and what was expected there.
#[derive(Clone, Copy, Debug)]
pub struct Mistake {
    pub at: usize,
    pub expected: &'static str,
}

pub fn parse(text: &str) -> Result<Node<'_>, Mistake> {
    parse_whole(text, 0..text.len(), |input| expression(input, 0))
}

/// Spans count from the start of `text`.
pub(super) fn parse_whole<'a, T>(
    text: &'a str,
    part: Range<usize>,
    parser: fn(&mut Input<'a>) -> Parsing<T>,
) -> Result<T, Mistake> {
    let mut input = Input::new(&text[..part.end]);
    input.next_slice(part.start);
    terminated(parser, (multispace0, expect("the end", eof))).parse_next(&mut input).map_err(|error| {
        let label = |context: &StrContext| if let StrContext::Label(label) = context { Some(*label) } else { None };
        Mistake {
            at: input.current_token_start(),
            expected: error.context().find_map(label).unwrap_or("something else"),
        }
    })
}

pub(super) fn expect<'a, T>(
    what: &'static str,
    parser: impl Parser<Input<'a>, T, ContextError>,
) -> impl Parser<Input<'a>, T, ContextError> {
    parser.context(StrContext::Label(what))
}

pub(super) fn refuse<T>(input: &mut Input<'_>, expected: &'static str) -> Parsing<T> {
    expect(expected, winnow::combinator::fail).parse_next(input)
}

/// Takes the symbol if it comes next.
pub(super) fn takes(input: &mut Input<'_>, symbol: &str) -> Parsing<bool> {
    multispace0.parse_next(input)?;
    opt(symbol).map(|taken| taken.is_some()).parse_next(input)
}

fn next_is(input: &Input<'_>, marks: &[char]) -> bool {
    input.trim_start().starts_with(marks)
}

pub(super) fn name<'a>(input: &mut Input<'a>) -> Parsing<&'a str> {
    let rest = take_while(0.., |letter: char| letter.is_alphanumeric() || letter == '_');
    preceded(multispace0, (one_of(|letter: char| letter.is_alphabetic() || letter == '_'), rest).take())
        .parse_next(input)
}

fn quoted<'a>(input: &mut Input<'a>) -> Parsing<&'a str> {
    let long = |mark: &'static str| delimited(mark, take_until(0.., mark), mark);
    let short = |mark: char| {
        let inside = repeat::<_, _, (), _, _>(0.., alt((preceded('\\', any), none_of(mark))));
        delimited(mark, inside.take(), mark)
    };
    let prefix = take_while(0..=2, ['f', 'r', 'b', 'u']);
    preceded((multispace0, prefix), alt((long("\"\"\""), long("'''"), short('\''), short('"')))).parse_next(input)
}

/// Python 2 printed long integers with an L.
fn number<'a>(input: &mut Input<'a>) -> Parsing<Option<Atom<'a>>> {
    let start = input.checkpoint();
    let digits = || (one_of('0'..='9'), take_while(0.., ('0'..='9', '_')));
    let mantissa = alt(((digits(), opt(('.', opt(digits())))).void(), ('.', digits()).void()));
    let exponent = opt((one_of(['e', 'E']), opt(one_of(['-', '+'])), digits()));
    let Some(text) = opt(terminated((mantissa, exponent).take(), opt('L'))).parse_next(input)? else { return Ok(None) };
    let plain = text.replace('_', "");
    let is_float = plain.contains(['.', 'e', 'E']);
    let number = if is_float { plain.parse().ok().map(Atom::Float) } else { plain.parse().ok().map(Atom::Integer) };
    if number.is_none() {
        input.reset(&start);
        return refuse(input, "a whole number that fits 64 bits");
    }
    Ok(number)
}

pub(super) fn expression<'a>(input: &mut Input<'a>, depth: usize) -> Parsing<Node<'a>> {
    let first = operation(input, depth, 0)?;
    if !takes_word(input, "if")? {
        return Ok(first);
    }
    let test = operation(input, depth, 0)?;
    if !takes_word(input, "else")? {
        return refuse(input, "else");
    }
    let other = expression(input, depth + 1)?;
    let span = first.span.start..other.span.end;
    Ok(Node::new(Atom::Conditional(Box::new([first, test, other])), span))
}

fn starts_with_word(text: &str, word: &str) -> bool {
    text.strip_prefix(word)
        .is_some_and(|after| !after.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_'))
}

/// Takes the keyword if it comes next.
pub(super) fn takes_word(input: &mut Input<'_>, word: &str) -> Parsing<bool> {
    Ok(starts_with_word(input.trim_start(), word) && takes(input, word)?)
}

fn operation<'a>(input: &mut Input<'a>, depth: usize, level: usize) -> Parsing<Node<'a>> {
    let Some(operators) = LEVELS.get(level) else { return unary(input, depth) };
    if level == COMPARISONS && depth <= DEEPEST && takes_word(input, "not")? {
        let start = input.current_token_start() - "not".len();
        return Ok(signed('!', start, operation(input, depth + 1, level)?));
    }
    let (first, mut rest) = (operation(input, depth, level + 1)?, Vec::new());
    // `+=` belongs to the statement.
    let comes = |text: &str, operator: &str| match level {
        ..COMPARISONS => starts_with_word(text, operator),
        _ => text.strip_prefix(operator).is_some_and(|after| !after.starts_with(['=', '/'])),
    };
    while let Some(&operator) = operators.iter().find(|operator| comes(input.trim_start(), operator)) {
        takes(input, operator)?;
        rest.push((operator, operation(input, depth, level + 1)?));
    }
    Ok(joined(first, rest))
}

fn joined<'a>(first: Node<'a>, rest: Vec<(&'a str, Node<'a>)>) -> Node<'a> {
    match rest.last().map(|(_, last)| first.span.start..last.span.end) {
        Some(span) => Node::new(Atom::Operation(Box::new(first), rest), span),
        None => first,
    }
}

fn unary<'a>(input: &mut Input<'a>, depth: usize) -> Parsing<Node<'a>> {
    multispace0.parse_next(input)?;
    if depth > DEEPEST {
        return refuse(input, "no more than 32 levels of brackets");
    }
    let start = input.current_token_start();
    if let Some(sign) = opt(one_of(['-', '+', '~'])).parse_next(input)? {
        return Ok(signed(sign, start, unary(input, depth + 1)?));
    }
    let base = chain(input, depth)?;
    let is_power = opt((multispace0, "**", not('='))).parse_next(input)?.is_some();
    Ok(if is_power { joined(base, vec![("**", unary(input, depth + 1)?)]) } else { base })
}

fn signed(sign: char, start: usize, operand: Node<'_>) -> Node<'_> {
    let span = start..operand.span.end;
    Node::new(Atom::Unary(sign, Box::new(operand)), span)
}

fn chain<'a>(input: &mut Input<'a>, depth: usize) -> Parsing<Node<'a>> {
    let start = input.current_token_start();
    let mut own = if takes(input, "(")? {
        match items(input, ")", depth, item)? {
            (mut only, false) if only.len() == 1 => only.remove(0),
            (all, _) => Node::new(Atom::Tuple(all), 0..0),
        }
    } else {
        Node::new(atom(input, depth)?, 0..0)
    };
    own.span = start..input.current_token_start();
    while next_is(input, &['.', '(', '[']) {
        multispace0.parse_next(input)?;
        let from = input.current_token_start();
        let trailer = match any.parse_next(input)? {
            '.' => Trailer::Attribute(expect("a name after the dot", name).parse_next(input)?),
            '(' => Trailer::Call(items(input, ")", depth, argument)?.0),
            _ => Trailer::Index(items(input, "]", depth, subscript)?.0),
        };
        own.span.end = input.current_token_start();
        own.trailers.push((trailer, from..own.span.end));
    }
    Ok(own)
}

fn atom<'a>(input: &mut Input<'a>, depth: usize) -> Parsing<Atom<'a>> {
    Ok(if takes(input, "...")? || takes(input, "…")? {
        Atom::Ellipsis
    } else if takes(input, "[")? {
        Atom::List(items(input, "]", depth, item)?.0)
    } else if takes(input, "{")? {
        Atom::Dict(items(input, "}", depth, pair)?.0)
    } else if let Some(number) = number(input)? {
        number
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
    item: fn(&mut Input<'a>, usize) -> Parsing<Node<'a>>,
) -> Parsing<(Vec<Node<'a>>, bool)> {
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

/// An expression, or one that is spread.
pub(super) fn item<'a>(input: &mut Input<'a>, depth: usize) -> Parsing<Node<'a>> {
    let is_spread = takes(input, "*")?;
    let start = input.current_token_start();
    expression(input, depth).map(|node| if is_spread { signed('*', start - 1, node) } else { node })
}

fn argument<'a>(input: &mut Input<'a>, depth: usize) -> Parsing<Node<'a>> {
    let keyword = opt(terminated(name, (multispace0, '=', not('=')))).parse_next(input)?;
    Ok(Node { keyword, ..item(input, depth)? })
}

fn pair<'a>(input: &mut Input<'a>, depth: usize) -> Parsing<Node<'a>> {
    let keyword = expect("a quoted key and a colon", terminated(quoted, (multispace0, ':'))).parse_next(input)?;
    Ok(Node { keyword: Some(keyword), ..expression(input, depth)? })
}

fn subscript<'a>(input: &mut Input<'a>, depth: usize) -> Parsing<Node<'a>> {
    let start = input.current_token_start();
    let first = if next_is(input, &[':']) { None } else { Some(expression(input, depth)?) };
    let bound = |input: &mut Input<'a>| {
        let is_given = takes(input, ":")? && !next_is(input, &[':', ',', ']']);
        is_given.then(|| expression(input, depth)).transpose()
    };
    match first {
        Some(index) if !next_is(input, &[':']) => Ok(index),
        first => {
            let bounds = Box::new([first, bound(input)?, bound(input)?]);
            Ok(Node::new(Atom::Slice(bounds), start..input.current_token_start()))
        }
    }
}
