//! einops' `rearrange` and `reduce`, as the reshape, transpose, reduction and reshape that they come to.

use std::collections::BTreeMap;

use super::call::Call;
use super::reductions::{Request, reduce};
use crate::code::program::ArrayId;
use crate::code::stop::{Cause, Reading, Stop};
use crate::code::value::Value;
use crate::error::quoted;
use crate::layout::{Derive, MAX_RANK, Order};
use crate::ops::Op;

/// The names of the axes that make up each axis of an array.
type Side = Vec<Vec<String>>;

const ELLIPSIS: &str = "...";

fn mistake(message: impl std::fmt::Display) -> Stop {
    Stop::raise(format!("the pattern {message}"))
}

/// A number is an axis of that size, which no other shares. It is told apart by what follows it.
fn parse_side(text: &str) -> Reading<Side> {
    let spaced = text.replace('(', " ( ").replace(')', " ) ").replace('…', ELLIPSIS);
    let (mut side, mut open) = (Side::new(), None::<Vec<String>>);
    for (place, word) in spaced.split_whitespace().enumerate() {
        let is_name = word.starts_with(char::is_alphabetic) && word.chars().all(|it| it.is_alphanumeric() || it == '_');
        let name = match word.parse::<u32>() {
            Ok(1) => None,
            Ok(size) => Some(format!("{size} #{place}")),
            Err(_) => Some(word.to_owned()),
        };
        match (word, &mut open) {
            ("(", None) => open = Some(Vec::new()),
            (")", Some(_)) => side.extend(open.take()),
            ("(" | ")", _) => return Err(mistake("has brackets that do not pair up, or that nest")),
            _ if !is_name && word != ELLIPSIS && !word.parse::<u32>().is_ok_and(|size| size > 0)
                || place > 8 * MAX_RANK =>
            {
                return Err(Stop::skip(format!("{} in a pattern is not read here", quoted(word))));
            }
            (_, Some(group)) => group.extend(name),
            // Only outside brackets does an ellipsis stand for several axes of the array.
            (ELLIPSIS, None) => side.push(vec![ELLIPSIS.into(), String::new()]),
            (_, None) => side.push(name.into_iter().collect()),
        }
    }
    open.map_or(Ok(side), |_| Err(mistake("has a bracket that is never closed")))
}

fn is_bare_ellipsis(group: &[String]) -> bool {
    group.last().is_some_and(String::is_empty)
}

fn spelled_out(side: Side, hidden: &[String]) -> Side {
    let each = |name: String| if name == ELLIPSIS { hidden.to_vec() } else { vec![name] };
    let groups = side.into_iter().flat_map(|group| match is_bare_ellipsis(&group) {
        true => hidden.iter().map(|name| vec![name.clone()]).collect(),
        false => vec![group.into_iter().flat_map(each).collect()],
    });
    groups.collect()
}

fn parse(pattern: &str, rank: usize) -> Reading<(Side, Side)> {
    let (left, right) = pattern.split_once("->").ok_or_else(|| mistake("needs ->"))?;
    let (from, to) = (parse_side(left)?, parse_side(right)?);
    let named = from.iter().filter(|group| !is_bare_ellipsis(group)).count();
    if left.matches(ELLIPSIS).count() > from.len() - named || (named == from.len() && right.contains(ELLIPSIS)) {
        return Err(mistake("needs its ... on the left, outside brackets"));
    }
    if named > rank || (named < rank && named == from.len()) {
        return Err(mistake(format!("names {named} axes, but the array has {rank}")));
    }
    let hidden: Vec<String> = (0..rank - named).map(|axis| format!("…{axis}")).collect();
    Ok((spelled_out(from, &hidden), spelled_out(to, &hidden)))
}

/// The size of every axis that the left side names, in its order.
fn sizes(from: &Side, shape: &[u64], given: &BTreeMap<&str, i64>) -> Reading<Vec<i64>> {
    let known = |name: &String| given.get(name.as_str()).copied().or_else(|| name.split_once(" #")?.0.parse().ok());
    let mut all = Vec::new();
    for (group, &size) in from.iter().zip(shape) {
        let (product, size) = (group.iter().filter_map(known).fold(1i64, i64::saturating_mul), size as i64);
        match group.iter().filter(|name| known(name).is_none()).count() {
            0 if product == size => {}
            1 if size % product == 0 => {}
            0 | 1 => return Err(mistake(format!("cannot split an axis of {size} by {product}"))),
            _ => return Err(mistake(format!("needs the size of all but one of ({})", group.join(" ")))),
        }
        all.extend(group.iter().map(|name| known(name).unwrap_or(size / product)));
    }
    Ok(all)
}

fn text(value: &Value) -> Option<String> {
    if let Value::Text(text) = value { Some(text.to_string()) } else { None }
}

pub fn apply(call: &mut Call<'_>, mut array: ArrayId) -> Reading<Value> {
    let pattern = call.given.read(&["pattern"], text)?;
    let (from, to) = parse(&call.given.needed(&["pattern"], pattern)?, call.array(array).view.rank())?;
    let ops = [Op::Min, Op::Max, Op::Sum, Op::Mean, Op::Prod];
    let named = |value: &Value| text(value)?.parse().ok().filter(|op| ops.contains(op));
    let op = if call.name == "reduce" { call.given.read(&["reduction"], named)? } else { None };
    let given = call.given.all().into_iter().map(|it| it.keyword.zip(it.value.integer().filter(|&size| size > 0)));
    let given: BTreeMap<_, _> = given.collect::<Option<_>>().ok_or_else(|| call.given.not_read("with these sizes"))?;
    let (inputs, outputs) = (from.concat(), to.concat());
    let is_twice = |names: &[String]| (1..names.len()).any(|at| names[..at].contains(&names[at]));
    let place = |name: &str| inputs.iter().position(|own| own == name).filter(|_| !name.contains('#'));
    let kept: Option<Vec<usize>> = outputs.iter().map(|name| place(name)).collect();
    let kept =
        kept.filter(|kept| (op.is_some() || kept.len() == inputs.len()) && !is_twice(&inputs) && !is_twice(&outputs));
    let kept = kept.ok_or_else(|| mistake("must name each axis once on each side"))?;
    if let Some(name) = given.keys().find(|name| place(name).is_none()) {
        return Err(mistake(format!("has no axis {}", quoted(name))));
    }
    if op == Some(Op::Mean) && !call.array(array).dtype.is_float() {
        return Err(Stop::raise("einops takes the mean only of floats").because(Cause::NeedsFloat));
    }
    let (sizes, start) = (sizes(&from, call.array(array).view.shape(), &given)?, array);
    let reshape = |call: &mut Call<'_>, array, sizes: &[i64]| {
        call.derive(array, Derive(&call.array(array).view).reshape(sizes, Order::C)?)
    };
    if from.iter().any(|group| group.len() != 1) {
        array = reshape(call, array, &sizes)?;
    }
    let order: Vec<usize> = kept.iter().copied().chain((0..inputs.len()).filter(|axis| !kept.contains(axis))).collect();
    if !order.is_sorted() || array == start {
        array = call.derive(array, Derive(&call.array(array).view).permute(order)?)?;
    }
    if let Some(op) = op.filter(|_| kept.len() < inputs.len()) {
        array = reduce(call, array, Request::new(op, Some((kept.len() as i64..inputs.len() as i64).collect())))?;
    }
    if to.iter().any(|group| group.len() != 1) {
        let size = |group: &Vec<String>| group.iter().filter_map(|name| place(name)).map(|axis| sizes[axis]).product();
        array = reshape(call, array, &to.iter().map(size).collect::<Vec<_>>())?;
    }
    Ok(Value::Array(array))
}
