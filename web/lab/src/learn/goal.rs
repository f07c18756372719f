//! What a coding task asks for beyond the right values.

use stridelab::error::{Result, invalid};
use stridelab::trace::Totals;
use stridelab::{Error, named_enum};

use super::attempt::Attempt;
use crate::state::{LARGEST, integer};
use crate::words::format::{counted, grouped, tuple};

named_enum! {
    Measure, "measure" { Copies = "copies", Bytes = "bytes", Misses = "misses", Accesses = "accesses", }
}

pub enum Goal {
    /// The result shares the memory of a given array.
    View,
    Loop,
    /// The result has the solution's strides.
    Strides,
    /// With no number, the solution's own is the bound.
    AtMost(Measure, Option<u64>),
}

impl std::str::FromStr for Goal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.to_lowercase().replace('≤', "<=");
        Ok(match text.split_once("<=").map(|(measure, bound)| (measure.trim(), bound.trim())) {
            None if text == "view" => Self::View,
            None if text == "loop" => Self::Loop,
            None if text == "strides" => Self::Strides,
            None => return Err(invalid("a coding task's goal is view, loop, strides, or such as misses <= 350")),
            Some((measure, "solution")) => Self::AtMost(measure.parse()?, None),
            Some((measure, bound)) => {
                Self::AtMost(measure.parse()?, Some(integer("the bound", bound, 0..=LARGEST)? as u64))
            }
        })
    }
}

impl Measure {
    fn of(self, attempt: &Attempt) -> u64 {
        match self {
            Self::Copies => attempt.copies(),
            Self::Bytes => attempt.bytes(),
            Self::Misses => attempt.total(Totals::all_misses),
            Self::Accesses => attempt.total(|totals| totals.accesses),
        }
    }

    fn said(self, count: u64) -> String {
        match self {
            Self::Copies => format!("makes {count} {}", if count == 1 { "copy" } else { "copies" }),
            Self::Bytes => format!("takes {} of new memory", counted(count, "byte")),
            Self::Misses => format!("has {} cache {}", grouped(count), if count == 1 { "miss" } else { "misses" }),
            Self::Accesses => format!("makes {} reads and writes", grouped(count)),
        }
    }
}

impl Goal {
    pub fn shortfall(&self, attempt: &Attempt, solution: &Attempt) -> Option<String> {
        let (name, own, wanted) = (attempt.name(), &attempt.result().view, &solution.result().view);
        match *self {
            Self::View => (!attempt.is_view()).then(|| format!("`{name}` has memory of its own, and should be a view")),
            Self::Loop => (!attempt.is_by_loop(solution))
                .then(|| format!("a loop of yours must fill the given `{name}`, with no work on whole arrays")),
            Self::Strides => {
                let differs = |axis: usize| own.shape()[axis] > 1 && own.strides()[axis] != wanted.strides()[axis];
                let said = || {
                    format!(
                        "`{name}` has the strides {}, and should have {}",
                        tuple(own.strides()),
                        tuple(wanted.strides())
                    )
                };
                (0..own.rank()).any(differs).then(said)
            }
            Self::AtMost(measure, bound) => {
                let (count, bound) = (measure.of(attempt), bound.unwrap_or_else(|| measure.of(solution)));
                (count > bound).then(|| format!("it {}, and the most is {}", measure.said(count), grouped(bound)))
            }
        }
    }

    /// A sentence on how an attempt has fared, for a goal that can be beaten.
    pub fn figure(&self, attempt: &Attempt) -> Option<String> {
        let Self::AtMost(measure, _) = *self else { return None };
        Some(measure.of(attempt)).filter(|&count| count > 0).map(|count| format!("It {}. ", measure.said(count)))
    }
}
