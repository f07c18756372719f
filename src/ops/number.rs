use std::fmt;

/// An element or a result, whatever its type.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Float(f64),
    Int(i64),
    Unsigned(u64),
}

impl Number {
    #[inline(always)]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Float(value) => value,
            Self::Int(value) => value as f64,
            Self::Unsigned(value) => value as f64,
        }
    }

    /// An unsigned value keeps its bits.
    #[inline(always)]
    pub fn to_i64(self) -> i64 {
        match self {
            Self::Float(value) => value as i64,
            Self::Int(value) => value,
            Self::Unsigned(value) => value as i64,
        }
    }
}

/// NaN equals NaN here, so that whatever holds one still equals itself.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Unsigned(a), Self::Unsigned(b)) => a == b,
            _ => false,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(value) => value.fmt(formatter),
            Self::Int(value) => value.fmt(formatter),
            Self::Unsigned(value) => value.fmt(formatter),
        }
    }
}
