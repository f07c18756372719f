//! An op as the Python function `reduce(x, axis)`.

use stridelab::DType;
use stridelab::ops::{End, Finish, FoldKind, Map, Recipe};

use super::formula::LARGEST_PLAIN_POWER;
use super::python::{NUMPY, PYTORCH, Python};
use crate::words::format::tuple;

impl Python<'_> {
    pub fn function(self) -> String {
        let widen = self.wider_type().map(|dtype| format!("x = {}", self.cast("x", dtype)));
        let lines: Vec<String> = widen.into_iter().chain(self.body()).map(|line| format!("    {line}\n")).collect();
        format!("def reduce(x, axis):\n{}", lines.concat())
    }

    fn module(self) -> &'static str {
        self.either(NUMPY, PYTORCH).module
    }

    /// The type to compute in, where the elements' own would overflow, round too soon, or be refused.
    fn wider_type(self) -> Option<DType> {
        let (dtype, Recipe { map, fold, .. }) = (self.job.dtype, self.job.recipe());
        let picks = fold.end().is_some();
        let wide = match map {
            Map::Is(_) => dtype,
            Map::Identity if picks && dtype == DType::Bool => self.either(dtype, DType::U8),
            Map::Identity if picks => dtype,
            Map::Identity if dtype.is_float() && (self.adds_in_f64 || fold == FoldKind::Product) => DType::F64,
            Map::Identity => self.job.result_type(),
            Map::Abs if picks && dtype.is_float() => dtype,
            Map::Abs if fold.is_indexed() => {
                if dtype == DType::U64 {
                    dtype
                } else {
                    DType::I64
                }
            }
            Map::Abs | Map::Square | Map::Power | Map::Surprise | Map::Matches => DType::F64,
        };
        let wide = self.either(wide, if wide == DType::U64 { DType::I64 } else { wide });
        (wide != dtype).then_some(wide)
    }

    fn mapped(self) -> String {
        let module = self.module();
        match self.job.recipe().map {
            Map::Identity => "x".into(),
            Map::Abs => "abs(x)".into(),
            Map::Square => "(x * x)".into(),
            Map::Power => format!("(abs(x) ** {:?})", self.job.params.p.unwrap_or(1.0)),
            Map::Surprise => format!("(-x * {module}log({module}where(x == 0, 1.0, x)))"),
            Map::Matches | Map::Is(_) => {
                format!("({})", self.either(NUMPY, PYTORCH).test(self.job).unwrap_or_default())
            }
        }
    }

    fn body(self) -> Vec<String> {
        let (job, module, mapped) = (self.job, self.module(), self.mapped());
        let (recipe, ddof) = (job.recipe(), job.params.ddof.unwrap_or(0.0));
        let constant = |value: &str| format!("{module}full({}, {value})", tuple(job.result_shape(false)));
        let result = match recipe.fold {
            fold if fold.is_indexed() && job.depth == 0 => constant("-1"),
            FoldKind::Sum => self.finished_sum(),
            FoldKind::NanSum if recipe.finish == Finish::Mean => format!("{module}nanmean(x, axis)"),
            FoldKind::NanSum => format!("{module}nansum(x, axis)"),
            FoldKind::NanExtreme(end) => {
                let best = format!("{}.{}(axis)", self.without_nan(end), self.extreme(end));
                let own = format!("np.nan{}(x, axis)", self.extreme(end));
                self.either(own, format!("{module}where(x.isnan().all(axis), np.nan, {best})"))
            }
            FoldKind::Product if job.dtype.is_float() && self.adds_in_f64 => {
                let zero = format!("(x == 0).any(axis) & {module}isfinite(x).all(axis)");
                format!("{module}where({zero}, 0.0, x.prod(axis))  # even if the other factors overflow")
            }
            FoldKind::Product => "x.prod(axis)".into(),
            FoldKind::Extreme(end) => format!("{mapped}.{}(axis)", self.extreme(end)),
            FoldKind::ArgExtreme(_) if recipe.tests_elements() => {
                return self.index_of(&mapped, self.first_of("found"));
            }
            FoldKind::ArgExtreme(end) if recipe.map == Map::Abs && job.dtype.is_signed_integer() => {
                let opposite = if end == End::Min { "argmax" } else { "argmin" };
                format!("(-abs(x)).{opposite}(axis)  # the lowest integer has no positive twin")
            }
            FoldKind::ArgExtreme(end) => {
                format!("{mapped}.{}(axis)", if end == End::Min { "argmin" } else { "argmax" })
            }
            FoldKind::NanArgExtreme(end) => {
                let best = format!("{}.{}(axis, keepdims=True)", self.without_nan(end), self.extreme(end));
                return self.index_of(&format!("x == {best}"), self.first_of("found"));
            }
            FoldKind::LastArgMax => {
                let from_end = self.first_of(&format!("{module}flip(found, (axis,))"));
                return self.index_of(&mapped, format!("x.shape[axis] - 1 - {from_end}"));
            }
            FoldKind::Moments if job.depth as f64 <= ddof => constant(NUMPY.nan),
            FoldKind::Moments => {
                let name = if recipe.finish == Finish::Deviation { "std" } else { "var" };
                format!("x.{name}(axis, {}={ddof})", self.either("ddof", "correction"))
            }
            FoldKind::LogSumExp => self.either("np.logaddexp.reduce(x, axis)", "x.logsumexp(axis)").into(),
        };
        vec![format!("return {result}")]
    }

    fn finished_sum(self) -> String {
        let (module, mapped, p) = (self.module(), self.mapped(), self.job.params.p.unwrap_or(1.0));
        match self.job.recipe().finish {
            Finish::AsIs | Finish::Variance | Finish::Deviation => format!("{mapped}.sum(axis)"),
            Finish::Mean => format!("{mapped}.mean(axis)"),
            Finish::NonZero => format!("{mapped}.any(axis)"),
            Finish::Zero => format!("~{mapped}.any(axis)"),
            Finish::SquareRoot => format!("{module}sqrt({mapped}.sum(axis))"),
            Finish::Root if p > LARGEST_PLAIN_POWER => {
                let logs = format!("{p:?} * {module}log(abs(x))");
                let total =
                    self.either(format!("np.logaddexp.reduce({logs}, axis)"), format!("({logs}).logsumexp(axis)"));
                format!("{module}exp({total} / {p:?})  # by logarithms, since the powers may not fit")
            }
            Finish::Root => format!("{mapped}.sum(axis) ** (1 / {p:?})"),
            Finish::Bits => format!("{mapped}.sum(axis) / np.log(2)"),
            Finish::Log => format!("{module}log({mapped}.sum(axis))"),
        }
    }

    /// The method that gives only the values.
    fn extreme(self, end: End) -> String {
        format!("{}{}", self.either("", "a"), if end == End::Min { "min" } else { "max" })
    }

    /// `x` with each NaN replaced by what every number beats or equals.
    fn without_nan(self, end: End) -> String {
        let module = self.module();
        format!("{module}where({module}isnan(x), {}, x)", if end == End::Min { "np.inf" } else { "-np.inf" })
    }

    fn first_of(self, mask: &str) -> String {
        format!("{}.argmax(axis)", self.either(mask.into(), self.cast(mask, DType::U8)))
    }

    /// `index` may use `found`. The result is −1 where the mask has nothing.
    fn index_of(self, mask: &str, index: String) -> Vec<String> {
        vec![format!("found = {mask}"), format!("return {}where(found.any(axis), {index}, -1)", self.module())]
    }
}
