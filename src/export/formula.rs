//! Numbers and conditions, as each language writes them.

use crate::ops::{Condition, Map, Number};
use crate::problem::{Params, Problem};

pub struct Language {
    /// What goes before `isnan` and its like.
    pub module: &'static str,
    pub abs: &'static str,
    pub not: &'static str,
    pub nan: &'static str,
    pub infinity: &'static str,
}

impl Language {
    pub fn float(&self, value: f64) -> String {
        match value {
            f64::INFINITY => self.infinity.into(),
            f64::NEG_INFINITY => format!("-{}", self.infinity),
            _ if value.is_nan() => self.nan.into(),
            _ => format!("{value:?}"),
        }
    }

    pub fn number(&self, number: Number) -> String {
        if let Number::Float(value) = number { self.float(value) } else { number.to_string() }
    }

    /// The op's test of `x`, if it has one.
    pub fn test(&self, problem: &Problem) -> Option<String> {
        let Self { module, abs, not, .. } = self;
        let (condition, value) = match problem.recipe().map {
            Map::Is(condition) => (condition, 0.0),
            Map::Matches => (problem.params.condition?, problem.dtype.round(problem.params.value.unwrap_or(0.0))),
            _ => return None,
        };
        let (value, eps) = (self.float(value), self.float(problem.params.eps.unwrap_or(Params::DEFAULT_EPS)));
        Some(match condition {
            Condition::Near => format!("{abs}(x - {value}) <= {eps}"),
            Condition::NotNear => format!("{abs}(x - {value}) > {eps}"),
            Condition::Lt => format!("x < {value}"),
            Condition::Gt => format!("x > {value}"),
            Condition::Le => format!("x <= {value}"),
            Condition::Ge => format!("x >= {value}"),
            Condition::Eq => format!("x == {value}"),
            Condition::Ne => format!("x != {value}"),
            Condition::AbsLt => format!("{abs}(x) < {value}"),
            Condition::AbsGt => format!("{abs}(x) > {value}"),
            Condition::AbsLe => format!("{abs}(x) <= {value}"),
            Condition::AbsGe => format!("{abs}(x) >= {value}"),
            Condition::Inf => format!("{module}isinf(x)"),
            Condition::Nan => format!("{module}isnan(x)"),
            Condition::Finite => format!("{module}isfinite(x)"),
            Condition::NonFinite => format!("{not}{module}isfinite(x)"),
        })
    }
}
