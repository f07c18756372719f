//! An op is one row: what is done to each element, how the results are folded, and how the fold is finished.

use super::{Condition, DType};
use crate::named_enum;

/// What is done to each element before it is folded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Map {
    Identity,
    Abs,
    Square,
    /// |x|^p
    Power,
    /// −x ln x
    Surprise,
    /// NaN ranks below everything.
    SkipNan,
    /// 1 where the caller's condition holds, else 0.
    Matches,
    /// 1 where this condition holds against zero, else 0.
    Is(Condition),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Sum,
    Product,
    Max,
    Min,
    /// The index of the first maximum.
    ArgMax,
    ArgMin,
    /// The index of the last maximum.
    LastArgMax,
    Moments,
    LogSumExp,
}

impl FoldKind {
    pub fn is_indexed(self) -> bool {
        matches!(self, Self::ArgMax | Self::ArgMin | Self::LastArgMax)
    }

    pub fn seeks_minimum(self) -> bool {
        matches!(self, Self::Min | Self::ArgMin)
    }
}

/// What turns a fold's value into the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    AsIs,
    Mean,
    SquareRoot,
    /// The p-th root.
    Root,
    Variance,
    Deviation,
    /// From nats to bits.
    Bits,
    Log,
    NonZero,
    Zero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    P,
    Ddof,
    Condition,
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub map: Map,
    pub fold: FoldKind,
    pub finish: Finish,
    pub formula: &'static str,
    /// Empty where libnd4j has no such op.
    pub libnd4j: &'static str,
}

macro_rules! operations {
    ($($variant:ident $name:literal: $map:expr, $fold:ident, $finish:ident, $formula:literal, $libnd4j:literal;)+) => {
        named_enum! {
            /// A reduction. `docs/ops.md` gives the edge cases of each.
            #[non_exhaustive]
            Op, "op" { $(#[doc = concat!($formula, ": ")] $variant = $name,)+ }
        }

        impl Op {
            #[doc(hidden)]
            pub fn recipe(self) -> Recipe {
                use Map::*;
                match self {
                    $(Self::$variant => Recipe {
                        map: $map,
                        fold: FoldKind::$fold,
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
    ArgMax "argmax": Identity, ArgMax, AsIs, "index of the first largest x", "IndexMax";
    ArgMin "argmin": Identity, ArgMin, AsIs, "index of the first smallest x", "IndexMin";
    ArgAbsMax "argabsmax": Abs, ArgMax, AsIs, "index of the first largest abs(x)", "IndexAbsoluteMax";
    ArgAbsMin "argabsmin": Abs, ArgMin, AsIs, "index of the first smallest abs(x)", "IndexAbsoluteMin";
    NanArgMax "nanargmax": SkipNan, ArgMax, AsIs, "index of the first largest x, skipping NaN", "legacy IndexMax";
    NanArgMin "nanargmin": SkipNan, ArgMin, AsIs, "index of the first smallest x, skipping NaN", "legacy IndexMin";
    FirstWhere "first_where": Matches, ArgMax, AsIs, "index of the first match", "FirstIndex";
    LastWhere "last_where": Matches, LastArgMax, AsIs, "index of the last match", "LastIndex";
    Max "max": Identity, Max, AsIs, "the largest x", "Max";
    Min "min": Identity, Min, AsIs, "the smallest x", "Min";
    AbsMax "absmax": Abs, Max, AsIs, "the largest abs(x)", "AMax, NormMax";
    AbsMin "absmin": Abs, Min, AsIs, "the smallest abs(x)", "AMin";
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
}

impl Recipe {
    pub fn tests_elements(self) -> bool {
        matches!(self.map, Map::Matches | Map::Is(_))
    }

    /// Whether an index op may find nothing, and then answers −1.
    pub fn may_find_nothing(self) -> bool {
        self.fold.is_indexed() && matches!(self.map, Map::SkipNan | Map::Matches)
    }

    pub fn needs_an_element(self) -> bool {
        matches!(self.fold, FoldKind::Max | FoldKind::Min) || (self.fold.is_indexed() && !self.may_find_nothing())
    }

    pub fn parameter(self) -> Option<Parameter> {
        match (self.map, self.fold) {
            (Map::Power, _) => Some(Parameter::P),
            (Map::Matches, _) => Some(Parameter::Condition),
            (_, FoldKind::Moments) => Some(Parameter::Ddof),
            _ => None,
        }
    }

    pub fn result_type(self, input: DType) -> DType {
        let exact = (self.map, self.finish) == (Map::Identity, Finish::AsIs) && self.fold != FoldKind::LogSumExp;
        match input {
            _ if matches!(self.finish, Finish::NonZero | Finish::Zero) => DType::Bool,
            _ if self.fold.is_indexed() || self.tests_elements() => DType::I32,
            DType::F16 | DType::BF16 | DType::F32 => DType::F32,
            DType::U64 if exact => DType::U64,
            _ if exact && !input.is_float() => DType::I64,
            _ => DType::F64,
        }
    }
}
