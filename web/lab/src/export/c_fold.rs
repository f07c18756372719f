//! An op's fold as C.

use stridelab::DType;
use stridelab::job::Job;
use stridelab::ops::{End, Family, Finish, FoldKind, Map, Recipe};

use super::formula::{LARGEST_PLAIN_POWER, Language};

pub const C: Language = Language { module: "", abs: "fabs", not: "!", nan: "NAN", infinity: "INFINITY" };

pub struct CFold<'a> {
    job: &'a Job,
    recipe: Recipe,
    /// Whether it adds the logarithms of powers that might not fit.
    by_logarithms: bool,
    /// Whether it computes in integers.
    exact: bool,
}

impl<'a> CFold<'a> {
    pub fn new(job: &'a Job) -> Self {
        let mut recipe = job.recipe();
        let by_logarithms = recipe.map == Map::Power && job.params.p.is_some_and(|p| p > LARGEST_PLAIN_POWER);
        if by_logarithms {
            recipe.fold = FoldKind::LogSumExp;
        }
        let is_whole = recipe.fold.is_indexed() || !job.result_type().is_float();
        Self { job, recipe, by_logarithms, exact: !job.dtype.is_float() && !recipe.tests_elements() && is_whole }
    }

    /// The type that it computes in. Unsigned arithmetic wraps.
    pub fn number(&self) -> DType {
        match self.exact {
            true if self.recipe.fold.end().is_none() || self.recipe.map == Map::Abs => DType::U64,
            true => self.job.dtype,
            false => DType::F64,
        }
    }

    /// The fields of the state beside its `value`, and the initialisers of those that do not start at zero.
    pub fn fields(&self) -> (&'static str, &'static str) {
        match self.recipe.fold.family() {
            Family::Sum if self.recipe.finish == Finish::Mean => (" int64_t count;", ".value = 0"),
            Family::Sum => ("", ".value = 0"),
            Family::Product if self.exact => ("", ".value = 1"),
            Family::Product => (" long count; /* of the powers of two, kept apart */", ".value = 1"),
            Family::Extreme(_) if self.exact => (" int64_t count;", ".value = 0"),
            Family::Extreme(_) => (" int64_t count;", ".value = NAN"),
            Family::Index(_) => (" int64_t index;", ".index = -1"),
            Family::Moments => (" double mean; int64_t count;", ".value = 0"),
            Family::LogSumExp => ("", ".value = -INFINITY"),
        }
    }

    /// The statements that take in `x`.
    pub fn statements(&self) -> Vec<String> {
        let skip = self.recipe.fold.skips_nan().then(|| "if (isnan(x)) return;".into());
        skip.into_iter().chain(self.map()).chain(self.fold()).collect()
    }

    fn map(&self) -> Vec<String> {
        let (p, test) = (self.job.params.p.unwrap_or(1.0), C.test(self.job).unwrap_or_default());
        vec![match self.recipe.map {
            Map::Identity => return Vec::new(),
            Map::Abs if self.exact && !self.job.dtype.is_signed_integer() => return Vec::new(),
            Map::Abs if self.exact => "if (x > INT64_MAX) x = -x;".into(),
            Map::Abs => "x = fabs(x);".into(),
            Map::Square => "x *= x;".into(),
            Map::Power if self.by_logarithms => format!("x = {p:?} * log(fabs(x));"),
            Map::Power => format!("x = pow(fabs(x), {p:?});"),
            Map::Surprise => "x = x == 0 ? 0 : -x * log(x);".into(),
            Map::Matches | Map::Is(_) if self.recipe.fold.is_indexed() => {
                return vec![format!("if (!({test})) return;"), "x = 1;".into()];
            }
            Map::Matches | Map::Is(_) => format!("x = ({test}) != 0;"),
        }]
    }

    fn fold(&self) -> Vec<String> {
        let lines: &[&str] = match self.recipe.fold.family() {
            Family::Sum if self.recipe.finish == Finish::Mean => &["s->value += x;", "s->count++;"],
            Family::Sum => &["s->value += x;"],
            Family::Product if self.exact => &["s->value *= x;"],
            Family::Product => &["int power;", "s->value = frexp(s->value * x, &power);", "s->count += power;"],
            Family::Extreme(end) => &[&format!("if (s->count++ == 0 || {}) s->value = x;", self.beats(end))],
            Family::Index(end) => &[
                "/* Memory order is not index order, so a tie looks at the index. */",
                &format!("int wins_tie = {};", self.wins_tie()),
                &format!("if (s->index < 0 || {} || wins_tie) s->value = x, s->index = index;", self.beats(end)),
            ],
            Family::Moments => {
                &["double step = x - s->mean;", "s->mean += step / ++s->count;", "s->value += step * (x - s->mean);"]
            }
            Family::LogSumExp => {
                &["s->value = x == s->value ? x + log(2) : fmax(x, s->value) + log1p(exp(-fabs(x - s->value)));"]
            }
        };
        lines.iter().map(|line| line.to_string()).collect()
    }

    fn beats(&self, end: End) -> String {
        let beyond = if end == End::Min { '<' } else { '>' };
        format!("x {beyond} s->value{}", if self.exact { "" } else { " || (isnan(x) && !isnan(s->value))" })
    }

    fn wins_tie(&self) -> String {
        let ties = if self.exact { "x == s->value" } else { "(x == s->value || (isnan(x) && isnan(s->value)))" };
        format!("{ties} && index {} s->index", if self.job.index_direction() < 0 { '>' } else { '<' })
    }

    /// The expression for the result of the state `s`.
    pub fn result(&self) -> String {
        let (p, freedom) =
            (self.job.params.p.unwrap_or(1.0), self.job.depth as f64 - self.job.params.ddof.unwrap_or(0.0));
        let variance = if freedom > 0.0 { format!("s->value / {freedom:?}") } else { "NAN".into() };
        match self.recipe.finish {
            Finish::AsIs if self.recipe.fold.is_indexed() => "s->index".into(),
            Finish::AsIs if self.recipe.fold == FoldKind::Product && !self.exact => {
                "scalbln(s->value, s->count)".into()
            }
            Finish::AsIs => "s->value".into(),
            Finish::Mean => "s->value / s->count".into(),
            Finish::SquareRoot => "sqrt(s->value)".into(),
            Finish::Root if self.by_logarithms => format!("exp(s->value / {p:?})"),
            Finish::Root => format!("pow(s->value, 1 / {p:?})"),
            Finish::Variance => variance,
            Finish::Deviation => format!("sqrt({variance})"),
            Finish::Bits => "s->value / log(2)".into(),
            Finish::Log => "log(s->value)".into(),
            Finish::NonZero => "s->value != 0".into(),
            Finish::Zero => "s->value == 0".into(),
        }
    }
}
