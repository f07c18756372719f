//! Numbers and conditions, as each language writes them.

use stridelab::DType;
use stridelab::job::{Job, Params};
use stridelab::ops::Number;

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
    pub fn test(&self, job: &Job) -> Option<String> {
        let Self { module, abs, not, .. } = self;
        let (condition, value) = job.recipe().tests_elements().then(|| job.condition())?;
        let (value, eps) = (self.float(value), self.float(job.params.eps.unwrap_or(Params::DEFAULT_EPS)));
        let spellings = [
            ("abs", abs.to_string()),
            ("is", format!("{module}is")),
            ("not ", not.to_string()),
            ("eps", eps),
            ("value", value),
        ];
        Some(
            spellings
                .iter()
                .fold(condition.formula().into(), |code: String, (word, spelling)| code.replace(word, spelling)),
        )
    }
}

/// An f64 holds this power of any f32. Code for a higher one adds logarithms.
pub const LARGEST_PLAIN_POWER: f64 = 6.0;

pub fn type_name(dtype: DType) -> String {
    match dtype.name().split_at(if dtype == DType::BF16 { 2 } else { 1 }) {
        ("bf", bits) => format!("bfloat{bits}"),
        ("f", bits) => format!("float{bits}"),
        ("i", bits) => format!("int{bits}"),
        ("u", bits) => format!("uint{bits}"),
        _ => "bool".into(),
    }
}
