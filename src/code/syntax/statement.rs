//! Simple statements: imports, assignments and bare expressions.

use std::ops::Range;

use winnow::Parser;
use winnow::ascii::{multispace0, multispace1};
use winnow::combinator::{alt, opt, preceded, separated, terminated};

use super::expression::{Atom, Input, Mistake, Node, Parsing, expect, item, name, parse_whole, takes};

pub struct Import<'a> {
    /// `*` brings in every name.
    pub binds: &'a str,
    pub path: String,
}

pub enum Parsed<'a> {
    Imports(Vec<Import<'a>>),
    /// With no targets it is a bare expression.
    Assignment(Vec<Node<'a>>, Node<'a>),
    /// `target += value`, with its operator.
    Update(Node<'a>, &'a str, Node<'a>),
}

pub fn parse_statement(text: &str, span: Range<usize>) -> Result<Parsed<'_>, Mistake> {
    parse_whole(text, span, statement)
}

pub(super) fn statement<'a>(input: &mut Input<'a>) -> Parsing<Parsed<'a>> {
    match opt(terminated(alt(("import", "from")), multispace1)).parse_next(input)? {
        Some("import") => imports(input, None),
        Some(_) => {
            let module =
                expect("a module and import", terminated(dotted, (multispace1, "import"))).parse_next(input)?;
            imports(input, Some(module))
        }
        None => assignment(input),
    }
}

fn dotted<'a>(input: &mut Input<'a>) -> Parsing<&'a str> {
    preceded(multispace0, separated::<_, _, (), _, _, _, _>(1.., name, '.').take()).parse_next(input)
}

fn imports<'a>(input: &mut Input<'a>, from: Option<&str>) -> Parsing<Parsed<'a>> {
    let (mut all, is_bracketed) = (Vec::new(), takes(input, "(")?);
    while all.is_empty() || (takes(input, ",")? && !input.trim_start().starts_with(')')) {
        let own = if takes(input, "*")? { "*" } else { expect("a name", dotted).parse_next(input)? };
        let alias = opt(preceded((multispace1, "as", multispace1), name)).parse_next(input)?;
        // `import a.b` binds `a`.
        let own = if alias.is_some() { own } else { own.split('.').next().unwrap_or(own) };
        let path = from.map_or_else(|| own.into(), |module| format!("{module}.{own}"));
        all.push(Import { binds: alias.unwrap_or(own), path });
    }
    if is_bracketed {
        expect("a closing bracket", (multispace0, ')')).parse_next(input)?;
    }
    Ok(Parsed::Imports(all))
}

fn assignment<'a>(input: &mut Input<'a>) -> Parsing<Parsed<'a>> {
    let (mut targets, mut last) = (Vec::new(), bare_tuple(input)?);
    let update = preceded(multispace0, terminated(alt(("+", "-", "**", "*", "//", "/", "%")), '='));
    if let Some(operator) = opt(update).parse_next(input)? {
        return Ok(Parsed::Update(last, operator, bare_tuple(input)?));
    }
    // A type annotation changes nothing.
    if last.name().is_some() && takes(input, ":")? {
        item(input, 0)?;
        expect("=", winnow::combinator::peek((multispace0, '='))).parse_next(input)?;
    }
    while takes(input, "=")? {
        targets.push(std::mem::replace(&mut last, bare_tuple(input)?));
    }
    Ok(Parsed::Assignment(targets, last))
}

/// An expression, or several with commas between them.
fn bare_tuple<'a>(input: &mut Input<'a>) -> Parsing<Node<'a>> {
    let (mut all, mut has_comma) = (vec![item(input, 0)?], false);
    while takes(input, ",")? {
        has_comma = true;
        if input.trim_start().chars().next().is_none_or(|next| next == '=') {
            break;
        }
        all.push(item(input, 0)?);
    }
    let span = all[0].span.start..all[all.len() - 1].span.end;
    Ok(if has_comma { Node::new(Atom::Tuple(all), span) } else { all.remove(0) })
}
