//! Statements that may have a body: `for`, `while` and `if`, and those that go with them.

use std::ops::Range;

use winnow::Parser;
use winnow::ascii::multispace0;
use winnow::stream::Location;
use winnow::token::rest;

use super::expression::{
    Input, Mistake, Node, Parsing, expect, expression, name, parse_whole, refuse, takes, takes_word,
};
use super::lines::Line;
use super::statement::{Parsed, statement};

const DEEPEST: usize = 32;

pub enum Clause<'a> {
    For(&'a str, Node<'a>),
    While(Node<'a>),
    If(Node<'a>),
    Elif(Node<'a>),
    Else,
    Assert(Node<'a>),
    Break,
    Continue,
    Pass,
    Simple(Parsed<'a>),
}

pub struct Block<'a> {
    pub clause: Clause<'a>,
    pub line: usize,
    /// Without the body.
    pub span: Range<usize>,
    pub body: Vec<Block<'a>>,
}

/// A clause, and where what follows its colon starts.
fn clause<'a>(input: &mut Input<'a>) -> Parsing<(Clause<'a>, Option<usize>)> {
    let words = ["for", "while", "if", "elif", "else", "assert", "break", "continue", "pass"];
    let mut found = "";
    for word in words {
        if found.is_empty() && takes_word(input, word)? {
            found = word;
        }
    }
    let header = match found {
        "for" => {
            let counter = expect("a name", name).parse_next(input)?;
            if !takes_word(input, "in")? {
                return refuse(input, "in, after the one name that counts");
            }
            Clause::For(counter, expression(input, 0)?)
        }
        "while" => Clause::While(expression(input, 0)?),
        "if" => Clause::If(expression(input, 0)?),
        "elif" => Clause::Elif(expression(input, 0)?),
        "else" => Clause::Else,
        "assert" => {
            let test = expression(input, 0)?;
            if takes(input, ",")? {
                expression(input, 0)?;
            }
            return Ok((Clause::Assert(test), None));
        }
        "break" => return Ok((Clause::Break, None)),
        "continue" => return Ok((Clause::Continue, None)),
        "pass" => return Ok((Clause::Pass, None)),
        _ => return Ok((Clause::Simple(statement(input)?), None)),
    };
    expect("a colon", (multispace0, ':', multispace0)).parse_next(input)?;
    let after = input.current_token_start();
    rest.parse_next(input).map(|_| (header, Some(after)))
}

/// The lines must be one statement with all its clauses.
pub fn parse_blocks<'a>(code: &'a str, lines: &[Line], depth: usize) -> Result<Vec<Block<'a>>, Mistake> {
    let (mut blocks, mut rest) = (Vec::new(), lines);
    while let Some((first, later)) = rest.split_first() {
        let mistake = |at, expected| Err(Mistake { at, expected });
        if depth > DEEPEST {
            return mistake(first.span.start, "no more than 32 levels of blocks");
        }
        if first.indent != lines[0].indent {
            return mistake(first.span.start, "the indentation of the line above");
        }
        let (clause, after) = parse_whole(code, first.span.clone(), clause)?;
        let is_inline = after.is_some_and(|after| after < first.span.end);
        let is_inside =
            |line: &&Line| if is_inline { line.numbers == first.numbers } else { line.indent > first.indent };
        let (inside, others) = later.split_at(after.map_or(0, |_| later.iter().take_while(is_inside).count()));
        let inline = after.filter(|_| is_inline).map(|after| Line { span: after..first.span.end, ..first.clone() });
        let body = parse_blocks(code, &Vec::from_iter(inline.into_iter().chain(inside.iter().cloned())), depth + 1)?;
        if after.is_some() && body.is_empty() {
            return mistake(first.span.end, "an indented line");
        }
        blocks.push(Block {
            clause,
            line: first.numbers.start,
            span: first.span.start..after.unwrap_or(first.span.end),
            body,
        });
        rest = others;
    }
    Ok(blocks)
}
