//! What a job's op asks of its elements, and how it finishes a fold.

use super::params::Params;
use super::work::Job;
use crate::ops::{Condition, Family, Finish, FoldKind, Map, Number, Recipe, Test};

impl Job {
    /// Whether it adds floats just as they are, which is what the switch for blocked summation changes.
    pub fn sums_floats(&self) -> bool {
        let Recipe { map, fold, .. } = self.recipe();
        (map, fold) == (Map::Identity, FoldKind::Sum) && self.dtype.is_float()
    }

    /// What an op that tests its elements holds each of them to.
    pub fn condition(&self) -> (Condition, f64) {
        if let Map::Is(condition) = self.recipe().map {
            return (condition, 0.0);
        }
        // `Params::check` has made sure of a condition wherever one is used.
        (self.params.condition.unwrap_or(Condition::Ne), self.dtype.round(self.params.value.unwrap_or(0.0)))
    }

    pub fn test(&self) -> Test {
        let (condition, value) = self.condition();
        Test::new(condition, value, self.params.eps.unwrap_or(Params::DEFAULT_EPS))
    }

    /// Folds settle ties for the lowest index, so an op that wants the last one counts indices downwards.
    pub fn index_direction(&self) -> i64 {
        if self.recipe().fold == FoldKind::LastArgMax { -1 } else { 1 }
    }

    /// What the fold gives for no elements, where it has an answer.
    pub fn fold_of_nothing(&self) -> Number {
        match self.recipe().fold.family() {
            Family::Sum | Family::Moments => Number::Int(0),
            Family::Product => Number::Int(1),
            Family::Index(_) => Number::Int(-1),
            Family::Extreme(_) => Number::Float(f64::NAN),
            Family::LogSumExp => Number::Float(f64::NEG_INFINITY),
        }
    }

    /// Turns a fold's value into the result.
    pub fn finish(&self, folded: Number) -> Number {
        let mut one = [folded];
        self.finish_all(&mut one);
        one[0]
    }

    /// The same for many values, with the op looked up once.
    pub fn finish_all(&self, folded: &mut [Number]) {
        self.finish_over(self.terms(), folded);
    }

    /// How many terms a folded value counts as.
    pub(crate) fn terms(&self) -> u64 {
        // Only a fold that skips elements knows how many it took, so it gives a mean as one term.
        if self.recipe().fold.skips_nan() { self.depth.min(1) } else { self.depth }
    }

    /// Finishes values that are each the fold of this many terms.
    pub fn finish_over(&self, terms: u64, folded: &mut [Number]) {
        fn each(folded: &mut [Number], finish: impl Fn(f64) -> f64) {
            folded.iter_mut().for_each(|value| *value = Number::Float(finish(value.to_f64())));
        }
        let (finish, count) = (self.recipe().finish, terms as f64);
        let freedom = Some(count - self.params.ddof.unwrap_or(0.0)).filter(|&left| left > 0.0).unwrap_or(f64::NAN);
        match finish {
            Finish::AsIs => {}
            Finish::NonZero | Finish::Zero => {
                let is_true = |value: &Number| (value.to_f64() == 0.0) == (finish == Finish::Zero);
                folded.iter_mut().for_each(|value| *value = Number::Int(is_true(value).into()));
            }
            Finish::Mean => each(folded, |value| value / count),
            Finish::SquareRoot => each(folded, f64::sqrt),
            Finish::Root => each(folded, |value| value.powf(self.params.p.unwrap_or(1.0).recip())),
            Finish::Variance => each(folded, |value| value / freedom),
            Finish::Deviation => each(folded, |value| (value / freedom).sqrt()),
            Finish::Bits => each(folded, |value| value * std::f64::consts::LOG2_E),
            Finish::Log => each(folded, f64::ln),
        }
    }
}
