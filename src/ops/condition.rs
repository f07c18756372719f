//! Every condition comes down to one test: is x inside (or outside) an interval, and does NaN match?
//! The bounds are rounded inwards for each lane type, so the test is exact on all of them.

use crate::named_enum;

named_enum! {
    /// What `first_where`, `last_where` and `count_where` look for, in libnd4j's mode order.
    #[non_exhaustive]
    Condition, "condition" {
        Near = "near",
        NotNear = "not_near",
        Lt = "lt",
        Gt = "gt",
        Le = "le",
        Ge = "ge",
        AbsLt = "abs_lt",
        AbsGt = "abs_gt",
        Inf = "inf",
        Nan = "nan",
        Eq = "eq",
        Ne = "ne",
        AbsGe = "abs_ge",
        AbsLe = "abs_le",
        Finite = "finite",
        NonFinite = "nonfinite",
    }
}

impl Condition {
    /// The test as code, in words that each language replaces with its own.
    #[doc(hidden)]
    pub fn formula(self) -> &'static str {
        match self {
            Self::Near => "abs(x - value) <= eps",
            Self::NotNear => "abs(x - value) > eps",
            Self::Lt => "x < value",
            Self::Gt => "x > value",
            Self::Le => "x <= value",
            Self::Ge => "x >= value",
            Self::Eq => "x == value",
            Self::Ne => "x != value",
            Self::AbsLt => "abs(x) < value",
            Self::AbsGt => "abs(x) > value",
            Self::AbsLe => "abs(x) <= value",
            Self::AbsGe => "abs(x) >= value",
            Self::Inf => "isinf(x)",
            Self::Nan => "isnan(x)",
            Self::Finite => "isfinite(x)",
            Self::NonFinite => "not isfinite(x)",
        }
    }

    #[doc(hidden)]
    pub fn uses_value(self) -> bool {
        !matches!(self, Self::Inf | Self::Nan | Self::Finite | Self::NonFinite)
    }

    #[doc(hidden)]
    pub fn uses_eps(self) -> bool {
        matches!(self, Self::Near | Self::NotNear)
    }
}

/// A lower bound of exactly `base − slack`. An upper bound is kept as the lower bound of −x.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Floor {
    base: f64,
    slack: f64,
    open: bool,
}

impl Floor {
    /// The least f64 that passes; NaN if none does.
    fn as_f64(self) -> f64 {
        let bound = self.base - self.slack;
        if self.open {
            return if bound == f64::INFINITY { f64::NAN } else { bound.next_up() };
        }
        if self.base.is_finite() && bound.is_infinite() {
            return f64::MIN;
        }
        // Knuth's two-sum gives what the subtraction rounded away.
        let taken = bound - self.base;
        let lost = (self.base - (bound - taken)) + (-self.slack - taken);
        if lost > 0.0 { bound.next_up() } else { bound }
    }

    fn as_f32(self) -> f32 {
        let exact = self.as_f64();
        let near = exact as f32;
        if f64::from(near) < exact { near.next_up() } else { near }
    }

    /// The least integer that passes, saturating far outside 64 bits.
    fn as_integer(self) -> i128 {
        const FAR: f64 = 1e30;
        if self.base.abs() > FAR || self.slack > FAR {
            return (self.base - self.slack).clamp(-FAR, FAR) as i128;
        }
        if self.open {
            return self.base.floor() as i128 + 1;
        }
        let fraction = Self { base: self.base.fract(), slack: self.slack.fract(), open: false };
        self.base.trunc() as i128 - self.slack.trunc() as i128 + fraction.as_f64().ceil() as i128
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    low: Floor,
    negated_high: Floor,
    outside: bool,
    nan: bool,
}

impl Test {
    pub fn new(condition: Condition, value: f64, eps: f64) -> Self {
        use Condition::*;
        let closed = |base| Floor { base, slack: 0.0, open: false };
        let open = |base| Floor { base, slack: 0.0, open: true };
        let (unbounded, nothing) = (closed(f64::NEG_INFINITY), open(f64::INFINITY));
        let (low, negated_high) = match condition {
            // ∞ − ∞ is NaN, so nothing is near an infinity.
            Near if value.is_infinite() => (nothing, nothing),
            Near | NotNear => (Floor { slack: eps, ..closed(value) }, Floor { slack: eps, ..closed(-value) }),
            Lt => (unbounded, open(-value)),
            Gt => (open(value), unbounded),
            Le => (unbounded, closed(-value)),
            Ge => (closed(value), unbounded),
            AbsLt | AbsGe => (open(-value), open(-value)),
            AbsLe | AbsGt => (closed(-value), closed(-value)),
            Eq | Ne => (closed(value), closed(-value)),
            Finite | NonFinite | Inf => (closed(f64::MIN), closed(f64::MIN)),
            Nan => (nothing, nothing),
        };
        let outside = matches!(condition, NotNear | AbsGe | AbsGt | Ne | NonFinite | Inf);
        Self { low, negated_high, outside, nan: matches!(condition, Nan | Ne | NonFinite) }
    }

    fn between<T>(self, low: T, high: T) -> Interval<T> {
        Interval { low, high, outside: self.outside, nan: self.nan }
    }

    pub fn on_f64(self) -> Interval<f64> {
        self.between(self.low.as_f64(), -self.negated_high.as_f64())
    }

    pub fn on_f32(self) -> Interval<f32> {
        self.between(self.low.as_f32(), -self.negated_high.as_f32())
    }

    /// For integers held as `x − bias`.
    pub fn on_i64(self, bias: i128) -> Interval<i64> {
        let low = (self.low.as_integer() - bias).max(i64::MIN.into());
        let high = (-self.negated_high.as_integer() - bias).min(i64::MAX.into());
        if low <= high { self.between(low as i64, high as i64) } else { self.between(1, 0) }
    }
}

/// A [`Test`] with its bounds in one type. Both bounds are inclusive.
#[derive(Clone, Copy, Debug)]
pub struct Interval<T> {
    pub low: T,
    pub high: T,
    pub outside: bool,
    pub nan: bool,
}

impl<T: PartialOrd + Copy> Interval<T> {
    #[inline(always)]
    pub fn matches(&self, x: T) -> bool {
        #[expect(clippy::eq_op, reason = "the test for NaN in any type")]
        let is_nan = x != x;
        // No short circuits, so that a loop of these vectorises.
        (((self.low <= x) & (x <= self.high)) ^ self.outside) ^ (is_nan & (self.nan ^ self.outside))
    }
}
