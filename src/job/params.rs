use crate::error::{Result, invalid};
use crate::ops::{Condition, Op, Parameter};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Params {
    pub p: Option<f64>,
    pub ddof: Option<f64>,
    pub condition: Option<Condition>,
    pub value: Option<f64>,
    pub eps: Option<f64>,
}

impl Params {
    pub const DEFAULT_EPS: f64 = 1e-5;

    pub(super) fn check(&self, op: Op) -> Result<()> {
        let refuse = |message: String| Err(invalid(message));
        let bad = |given: Option<f64>| given.filter(|number| !(number.is_finite() && *number >= 0.0));
        match op.recipe().parameter() {
            Some(Parameter::P) => match self.p {
                None => refuse(format!("{op} needs the parameter p")),
                Some(p) if !(p.is_finite() && p > 0.0) => refuse(format!("p must be finite and above 0, not {p}")),
                _ => Ok(()),
            },
            Some(Parameter::Ddof) => match bad(self.ddof) {
                Some(ddof) => refuse(format!("ddof must be finite and at least 0, not {ddof}")),
                None => Ok(()),
            },
            Some(Parameter::Condition) => match bad(self.eps) {
                _ if self.condition.is_none() => refuse(format!("{op} needs the parameter condition")),
                _ if self.value.is_some_and(f64::is_nan) => refuse("value is NaN; use the condition nan".into()),
                Some(eps) => refuse(format!("eps must be finite and at least 0, not {eps}")),
                None => Ok(()),
            },
            None => Ok(()),
        }
    }
}
