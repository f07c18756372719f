//! An op is one row: its name, map, fold, finish and formula, and what libnd4j calls it.
//!
//! `Op::ALL` follows the rows and its order is promised, so new ones go at the end.

use super::condition::Condition;
use super::recipe::{End, Finish, FoldKind, Map, Recipe};
use crate::named_enum;
macro_rules! operations {
    ($($variant:ident $name:literal: $map:expr, $fold:expr, $finish:ident, $formula:literal, $libnd4j:literal;)+) => {
        named_enum! {
            /// A reduction. `docs/ops.md` gives the edge cases of each.
            #[non_exhaustive]
            Op, "op" { $(#[doc = concat!($formula, ": ")] $variant = $name,)+ }
        }

        impl Op {
            #[doc(hidden)]
            pub fn recipe(self) -> Recipe {
                use {End::*, FoldKind::*, Map::*};
                match self {
                    $(Self::$variant => Recipe {
                        map: $map,
                        fold: $fold,
                        finish: Finish::$finish,
                        formula: $formula,
                        libnd4j: $libnd4j,
                    },)+
                }
            }
        }
    };
}

operations! {
    ArgMax "argmax": Identity, ArgExtreme(Max), AsIs, "index of the first largest x", "IndexMax";
    ArgMin "argmin": Identity, ArgExtreme(Min), AsIs, "index of the first smallest x", "IndexMin";
    ArgAbsMax "argabsmax": Abs, ArgExtreme(Max), AsIs, "index of the first largest abs(x)", "IndexAbsoluteMax";
    ArgAbsMin "argabsmin": Abs, ArgExtreme(Min), AsIs, "index of the first smallest abs(x)", "IndexAbsoluteMin";
    NanArgMax "nanargmax": Identity, NanArgExtreme(Max), AsIs, "index of the first largest x, skipping NaN", "legacy IndexMax";
    NanArgMin "nanargmin": Identity, NanArgExtreme(Min), AsIs, "index of the first smallest x, skipping NaN", "legacy IndexMin";
    FirstWhere "first_where": Matches, ArgExtreme(Max), AsIs, "index of the first match", "FirstIndex";
    LastWhere "last_where": Matches, LastArgMax, AsIs, "index of the last match", "LastIndex";
    Max "max": Identity, Extreme(Max), AsIs, "the largest x", "Max";
    Min "min": Identity, Extreme(Min), AsIs, "the smallest x", "Min";
    AbsMax "absmax": Abs, Extreme(Max), AsIs, "the largest abs(x)", "AMax, NormMax";
    AbsMin "absmin": Abs, Extreme(Min), AsIs, "the smallest abs(x)", "AMin";
    Sum "sum": Identity, Sum, AsIs, "Σ x", "Sum";
    Prod "prod": Identity, Product, AsIs, "Π x", "Prod";
    Mean "mean": Identity, Sum, Mean, "Σ x / n", "Mean";
    AbsMean "absmean": Abs, Sum, Mean, "Σ abs(x) / n", "AMean";
    Norm1 "norm1": Abs, Sum, AsIs, "Σ abs(x)", "Norm1, ASum";
    SquaredNorm "squared_norm": Square, Sum, AsIs, "Σ x²", "SquaredNorm";
    Norm2 "norm2": Square, Sum, SquareRoot, "√(Σ x²)", "Norm2, NormFrobenius";
    NormP "norm_p": Power, Sum, Root, "(Σ abs(x)^p)^(1/p)", "NormP";
    Var "var": Identity, Moments, Variance, "Σ (x − mean)² / (n − ddof)", "Variance";
    Std "std": Identity, Moments, Deviation, "√(Σ (x − mean)² / (n − ddof))", "StandardDeviation";
    LogSumExp "logsumexp": Identity, LogSumExp, AsIs, "ln Σ eˣ", "LogSumExp";
    Entropy "entropy": Surprise, Sum, AsIs, "−Σ x ln x", "Entropy";
    ShannonEntropy "shannon_entropy": Surprise, Sum, Bits, "−Σ x log₂ x", "ShannonEntropy";
    LogEntropy "log_entropy": Surprise, Sum, Log, "ln(−Σ x ln x)", "LogEntropy";
    CountWhere "count_where": Matches, Sum, AsIs, "how many match", "MatchCondition";
    CountNonzero "count_nonzero": Is(Condition::Ne), Sum, AsIs, "how many are not zero", "CountNonZero";
    CountZero "count_zero": Is(Condition::Eq), Sum, AsIs, "how many are zero", "CountZero";
    Any "any": Is(Condition::Ne), Sum, NonZero, "whether some x is not zero", "Any";
    AnyNan "any_nan": Is(Condition::Nan), Sum, NonZero, "whether some x is NaN", "IsNan";
    AnyInf "any_inf": Is(Condition::Inf), Sum, NonZero, "whether some x is ±∞", "IsInf";
    AnyNonFinite "any_nonfinite": Is(Condition::NonFinite), Sum, NonZero, "whether some x is NaN or ±∞", "IsInfOrNan";
    All "all": Is(Condition::Eq), Sum, Zero, "whether no x is zero", "All";
    AllFinite "all_finite": Is(Condition::NonFinite), Sum, Zero, "whether every x is finite", "IsFinite";
    NanSum "nansum": Identity, NanSum, AsIs, "Σ x, skipping NaN", "";
    NanMean "nanmean": Identity, NanSum, Mean, "Σ x / n, skipping NaN", "";
    NanMax "nanmax": Identity, NanExtreme(Max), AsIs, "the largest x, skipping NaN", "";
    NanMin "nanmin": Identity, NanExtreme(Min), AsIs, "the smallest x, skipping NaN", "";
}
