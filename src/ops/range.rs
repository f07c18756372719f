//! Which results may have left the range of their type on the way, though the answer lies within it.

use super::dtype::DType;
use super::recipe::{Family, Finish, Map, Recipe};

/// A sum of powers below this may have lost terms that were too small to hold.
const LEAST_SAFE_SUM: f64 = 1e-290;

/// A result is trusted if it is finite and no smaller than `least`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trusted {
    pub least: f64,
}

impl Trusted {
    /// `None` where the fold has room for any elements of this type, or keeps a scale of its own.
    pub fn of(recipe: Recipe, dtype: DType, p: Option<f64>) -> Option<Self> {
        let is_root = matches!(recipe.finish, Finish::SquareRoot | Finish::Deviation);
        let least = match (recipe.map, recipe.fold.family()) {
            (Map::Power, _) => LEAST_SAFE_SUM.powf(p?.recip()),
            (Map::Identity | Map::Abs, Family::Sum) if dtype.is_float() && dtype != DType::F16 => 0.0,
            _ if dtype != DType::F64 => return None,
            _ if is_root => LEAST_SAFE_SUM.sqrt(),
            (_, Family::Moments) => 0.0,
            _ => return None,
        };
        Some(Self { least })
    }

    #[inline(always)]
    pub fn holds(self, result: f64) -> bool {
        (result.abs() >= self.least) & result.is_finite()
    }
}
