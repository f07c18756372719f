//! Running states, in words and in brief.

use stridelab::Condition;
use stridelab::ops::{End, Family, Map, Number, Recipe};
use stridelab::walk::Running;

use crate::explore::Scene;
use crate::words::{Rich, format, rich, styled};

/// What an op that tests its elements counts.
fn counted_thing(map: Map) -> Option<&'static str> {
    Some(match map {
        Map::Is(Condition::Eq) => "zero",
        Map::Is(Condition::Ne) => "non-zero",
        Map::Is(Condition::Nan) => "NaN",
        Map::Is(Condition::Inf) => "infinite value",
        Map::Is(Condition::NonFinite) => "non-finite value",
        Map::Is(_) | Map::Matches => "matching value",
        Map::Identity | Map::Abs | Map::Square | Map::Power | Map::Surprise => return None,
    })
}

/// What is folded in place of the elements themselves: as a formula, and in words.
fn terms(map: Map) -> Option<(&'static str, &'static str)> {
    match map {
        Map::Abs => Some(("|x|", "magnitudes")),
        Map::Square => Some(("x²", "squares")),
        Map::Power => Some(("|x|^p", "powers")),
        Map::Surprise => Some(("−x ln x", "−x ln x terms")),
        Map::Identity | Map::Matches | Map::Is(_) => None,
    }
}

impl Scene {
    /// A running state for a small box: its main figure, and a second one where it has one.
    pub fn brief(&self, state: Running, room: usize) -> (String, String) {
        let float = |value| format::value(Number::Float(value), room);
        match state {
            Running::Empty => ("–".into(), String::new()),
            _ if self.results_hidden => ("?".into(), String::new()),
            Running::Sum(value) | Running::Product(value) | Running::Extreme(value) => {
                (format::value(value, room), String::new())
            }
            Running::Winner { value, index } => (format::value(value, room), format::fitted(index, 4)),
            Running::Moments { mean, count, .. } => (float(mean), format!("n{count}")),
            Running::LogSumExp { max, sum } => (float(max), format::value(Number::Float(sum), 3)),
        }
    }

    /// What the main figure of `brief` is.
    pub fn state_name(&self) -> String {
        let Recipe { map, fold, .. } = self.plan.job.recipe();
        let name = match fold.family() {
            Family::Sum => "sum",
            Family::Product => "product",
            Family::Extreme(End::Max) => "largest",
            Family::Extreme(End::Min) => "smallest",
            Family::Index(_) => return terms(map).map_or("value", |(formula, _)| formula).into(),
            Family::Moments => "mean",
            Family::LogSumExp => "max",
        };
        match (counted_thing(map), terms(map)) {
            (Some(thing), _) => format!("{thing}s"),
            (_, Some((formula, _))) => format!("{name} {formula}"),
            _ => name.into(),
        }
    }

    /// What `brief` shows.
    pub fn state_legend(&self) -> String {
        let second = match self.plan.job.recipe().fold.family() {
            Family::Sum | Family::Product | Family::Extreme(_) => "",
            Family::Index(_) => ", index",
            Family::Moments => ", count",
            Family::LogSumExp => ", scaled sum",
        };
        self.state_name() + second
    }

    /// A running state in words, to follow "holds".
    pub fn spelled(&self, state: Running) -> Rich {
        let strong = |value| styled("b", format::value(value, 9));
        let float = |value| strong(Number::Float(value));
        let map = self.plan.job.recipe().map;
        let best = |value| rich![if map == Map::Abs { "a magnitude of " } else { "" }, strong(value)];
        match (state, counted_thing(map)) {
            _ if self.results_hidden => "a hidden result".into(),
            (Running::Empty, _) => "nothing yet".into(),
            (Running::Sum(count), Some(thing)) => {
                rich!["a tally of ", strong(count), format!(" {thing}{}", if count.to_i64() == 1 { "" } else { "s" })]
            }
            (Running::Sum(value), None) => match terms(map) {
                Some((_, words)) => rich![strong(value), format!(", a sum of {words}")],
                None => rich!["a sum of ", strong(value)],
            },
            (Running::Product(value), _) => rich!["a product of ", strong(value)],
            (Running::Extreme(found), Some(_)) => if found.to_i64() == 0 { "no match" } else { "a match" }.into(),
            (Running::Extreme(value), None) => best(value),
            (Running::Winner { index, .. }, Some(_)) => rich!["a match at index ", styled("b", index)],
            (Running::Winner { value, index }, None) => rich![best(value), " at index ", styled("b", index)],
            (Running::Moments { count, mean, squares }, _) => {
                rich!["mean ", float(mean), format!(" of {count}, with squared distances of "), float(squares)]
            }
            (Running::LogSumExp { max, sum }, _) => rich![float(sum), " × e^", float(max)],
        }
    }
}
