//! What an op is made of: what is done to each element, how the results are folded, and how the fold is finished.

use super::condition::Condition;
use super::dtype::DType;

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
    /// 1 where the caller's condition holds, else 0.
    Matches,
    /// 1 where this condition holds against zero, else 0.
    Is(Condition),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Max,
    Min,
}

/// How the mapped elements are combined. Each backend has code for each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoldKind {
    Sum,
    NanSum,
    Product,
    Extreme(End),
    NanExtreme(End),
    /// The index of the first extreme.
    ArgExtreme(End),
    NanArgExtreme(End),
    /// The index of the last maximum.
    LastArgMax,
    Moments,
    LogSumExp,
}

/// What a fold keeps, which is all that planners, checks and sentences need to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Sum,
    Product,
    Extreme(End),
    Index(End),
    Moments,
    LogSumExp,
}

impl FoldKind {
    pub fn family(self) -> Family {
        match self {
            Self::Sum | Self::NanSum => Family::Sum,
            Self::Product => Family::Product,
            Self::Extreme(end) | Self::NanExtreme(end) => Family::Extreme(end),
            Self::ArgExtreme(end) | Self::NanArgExtreme(end) => Family::Index(end),
            Self::LastArgMax => Family::Index(End::Max),
            Self::Moments => Family::Moments,
            Self::LogSumExp => Family::LogSumExp,
        }
    }

    /// The fold that gives the same where no element is NaN.
    pub fn plain(self) -> Self {
        match self {
            Self::NanSum => Self::Sum,
            Self::NanExtreme(end) => Self::Extreme(end),
            Self::NanArgExtreme(end) => Self::ArgExtreme(end),
            Self::Sum
            | Self::Product
            | Self::Extreme(_)
            | Self::ArgExtreme(_)
            | Self::LastArgMax
            | Self::Moments
            | Self::LogSumExp => self,
        }
    }

    pub fn skips_nan(self) -> bool {
        self.plain() != self
    }

    pub fn is_indexed(self) -> bool {
        matches!(self.family(), Family::Index(_))
    }

    /// The extreme that it looks for, if it picks one of the elements.
    pub fn end(self) -> Option<End> {
        match self.family() {
            Family::Extreme(end) | Family::Index(end) => Some(end),
            Family::Sum | Family::Product | Family::Moments | Family::LogSumExp => None,
        }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub map: Map,
    pub fold: FoldKind,
    pub finish: Finish,
    pub formula: &'static str,
    /// Empty where libnd4j has no such op.
    pub libnd4j: &'static str,
}

impl Recipe {
    /// That of a job which reduces nothing: the largest of one element is that element.
    pub const KEEP: Self =
        Self { map: Map::Identity, fold: FoldKind::Extreme(End::Max), finish: Finish::AsIs, formula: "x", libnd4j: "" };

    /// The recipe for elements of this type. Integers have no NaN to skip.
    pub fn for_type(self, dtype: DType) -> Self {
        if dtype.is_float() { self } else { Self { fold: self.fold.plain(), ..self } }
    }

    pub fn tests_elements(self) -> bool {
        matches!(self.map, Map::Matches | Map::Is(_))
    }

    /// Whether an index op may find nothing, and then answers −1.
    pub fn may_find_nothing(self) -> bool {
        self.fold.is_indexed() && (self.fold.skips_nan() || self.tests_elements())
    }

    pub fn needs_an_element(self) -> bool {
        self.fold.end().is_some() && !self.may_find_nothing()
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
