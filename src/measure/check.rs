//! Whether two backends' results differ only by rounding.

use crate::cpu;
use crate::error::Result;
use crate::job::{Data, Host, Inputs, Job, Values};
use crate::ops::{Family, Finish, Map, Number, Op, Recipe};
use crate::plan::{Plan, Target, Tuning};

/// The factors whose roundings the plain tolerance allows for. Beyond that, error grows as the root of their number.
const TOLERATED_FACTORS: f64 = 1e4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Agreement {
    /// Whether integers are equal and floats differ only by rounding.
    pub agrees: bool,
    /// The largest difference, relative to the reference value or, where terms can cancel, to the size of those.
    pub worst_error: f64,
}

impl Agreement {
    /// That of two results of a zip. Only a GPU's quotient may differ, and only in its last places.
    pub fn of_buffers(got: Data<'_>, wanted: Data<'_>) -> Self {
        if got.bytes() == wanted.bytes() {
            return Self { agrees: true, worst_error: 0.0 };
        }
        if (got.dtype(), got.length()) != (wanted.dtype(), wanted.length()) {
            return Self { agrees: false, worst_error: f64::INFINITY };
        }
        let error = |at: usize| relative_error(got.get(at), wanted.get(at), f64::MIN_POSITIVE);
        let worst_error = (0..got.length() as usize).map(error).fold(0.0, f64::max);
        Self { agrees: worst_error <= if got.dtype().size() == 2 { 1e-2 } else { 1e-6 }, worst_error }
    }
}

fn relative_error(got: Number, wanted: Number, least_size: f64) -> f64 {
    match (got, wanted) {
        _ if got == wanted => 0.0,
        (Number::Float(got), Number::Float(wanted)) if wanted.is_finite() && got.is_finite() => {
            (got - wanted).abs() / wanted.abs().max(least_size)
        }
        _ => f64::INFINITY,
    }
}

/// The answer that others are held to.
pub struct Reference {
    values: Values,
    /// Where terms can cancel, the result for their magnitudes. Rounding goes by that, however small the result is.
    terms: Option<Values>,
    /// A logarithm's error is absolute, so it is never measured against less than 1.
    least_size: f64,
    tolerance: f64,
}

impl Reference {
    pub async fn new(values: Values, job: &Job, inputs: Inputs<'_>, host: &dyn Host) -> Result<Self> {
        let (tolerance, least_normal) = match values {
            Values::F32(_) => (2e-4, f32::MIN_POSITIVE.into()),
            Values::F64(_) => (1e-9, f64::MIN_POSITIVE),
            _ => return Ok(Self { values, terms: None, least_size: 1.0, tolerance: 0.0 }),
        };
        let mut terms = None;
        if let Some(recipe) = on_magnitudes(job.recipe()) {
            terms = Some(
                cpu::run(&Plan::new(&job.with_recipe(recipe), Target::Simd, &Tuning::default()), inputs, host).await?,
            );
        }
        let least_size = if matches!(job.op(), Some(Op::LogSumExp | Op::LogEntropy)) { 1.0 } else { least_normal };
        let factors = if job.op() == Some(Op::Prod) { job.depth as f64 } else { 0.0 };
        Ok(Self { values, terms, least_size, tolerance: tolerance * (factors / TOLERATED_FACTORS).sqrt().max(1.0) })
    }

    pub fn compare(&self, values: &Values) -> Agreement {
        let largest = if matches!(self.values, Values::F32(_)) { f32::MAX.into() } else { f64::MAX };
        let terms = self.terms.iter().flat_map(Values::numbers).map(Number::to_f64).chain(std::iter::repeat(0.0));
        let error =
            |((got, wanted), terms): (_, f64)| relative_error(got, wanted, terms.min(largest).max(self.least_size));
        let same_length = values.numbers().len() == self.values.numbers().len();
        let worst_error = values.numbers().zip(self.values.numbers()).zip(terms).map(error).fold(0.0, f64::max);
        Agreement { agrees: same_length && worst_error <= self.tolerance, worst_error }
    }
}

/// What gives the size of an op's terms, if those can cancel.
fn on_magnitudes(recipe: Recipe) -> Option<Recipe> {
    let cancels = recipe.fold.family() == Family::Sum && matches!(recipe.map, Map::Identity | Map::Surprise);
    let finish = if recipe.finish == Finish::Mean { Finish::Mean } else { Finish::AsIs };
    (cancels && recipe.finish != Finish::Log).then_some(Recipe { map: Map::Abs, finish, ..recipe })
}
