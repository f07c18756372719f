use crate::data::Values;
use crate::ops::Number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Agreement {
    /// Whether integers are equal and floats differ only by rounding.
    pub agrees: bool,
    /// The largest difference, relative to the reference value or to 1 if that is smaller.
    pub worst_error: f64,
}

pub fn compare(values: &Values, reference: &Values) -> Agreement {
    let tolerance = match reference {
        Values::F32(_) => 2e-4,
        Values::F64(_) => 1e-9,
        _ => 0.0,
    };
    let error = |(got, wanted): (Number, Number)| match (got, wanted) {
        _ if got == wanted => 0.0,
        (Number::Float(got), Number::Float(wanted)) if wanted.is_finite() && got.is_finite() => {
            (got - wanted).abs() / wanted.abs().max(1.0)
        }
        _ => f64::INFINITY,
    };
    let same_length = values.numbers().len() == reference.numbers().len();
    let worst_error = values.numbers().zip(reference.numbers()).map(error).fold(0.0, f64::max);
    Agreement { agrees: same_length && worst_error <= tolerance, worst_error }
}
