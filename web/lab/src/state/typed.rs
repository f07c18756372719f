//! Numbers as they are typed into a field or an address.

use std::ops::RangeInclusive;

use stridelab::ErrorCode;
use stridelab::error::{Result, invalid, quoted};
use stridelab::layout::MAX_COUNT;
use stridelab::ops::Number;

use super::page::{State, Units};

pub const LARGEST: i64 = MAX_COUNT as i64;

pub fn integer(what: &str, text: &str, range: RangeInclusive<i64>) -> Result<i64> {
    let plain = text.trim().replace('−', "-").replace('_', "");
    let digits = plain.strip_prefix(['-', '+']).unwrap_or(&plain);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(invalid(format!("{what} must be a whole number, not {}", quoted(text))));
    }
    let bound = |limit: i64| {
        if limit.abs() == LARGEST { format!("{}2^53", if limit < 0 { "-" } else { "" }) } else { limit.to_string() }
    };
    let (least, most) = (bound(*range.start()), bound(*range.end()));
    let within = plain.parse().ok().filter(|value| range.contains(value));
    within.ok_or_else(|| invalid(format!("{what} must be from {least} to {most}, not {}", quoted(text))))
}

/// A shape or strides, with commas, spaces or `×` between them and in brackets or not. Empty text gives `None`.
pub fn integers(what: &str, text: &str, least: i64) -> Result<Option<Vec<i64>>> {
    let inside =
        text.trim().trim_start_matches("torch.Size").trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    let items = inside.split([',', ';', ' ', '\t', '×', 'x', 'X']).filter(|item| !item.is_empty());
    let numbers = items.map(|item| {
        // `1,000` may be one number or two.
        if item.len() == 3 && item.starts_with('0') {
            return Err(invalid(format!("a comma separates the numbers in {what}, so write thousands without one")));
        }
        integer(&format!("each number in {what}"), item, least..=LARGEST)
    });
    (!text.trim().is_empty()).then(|| numbers.collect()).transpose()
}

pub fn number(what: &str, text: &str) -> Result<f64> {
    stridelab::DType::F64
        .parse_value(text)
        .map(Number::to_f64)
        .map_err(|_| invalid(format!("{what} must be a number, not {}", quoted(text))))
}

impl State {
    /// What one element counts for in the fields of strides and of the offset.
    pub fn unit(&self) -> i64 {
        if self.units == Units::Bytes { self.subject.dtype.size() as i64 } else { 1 }
    }

    pub fn in_units(&self, elements: i64) -> String {
        (elements * self.unit()).to_string()
    }

    /// The elements that a stride or an offset stands for.
    pub fn read_units(&self, what: &str, text: &str) -> Result<i64> {
        let (given, unit, dtype) = (integer(what, text, -LARGEST..=LARGEST)?, self.unit(), self.subject.dtype);
        if given % unit != 0 {
            return Err(invalid(format!(
                "{given} bytes is not a whole number of {dtype} elements, of {unit} bytes each"
            )));
        }
        Ok(given / unit)
    }

    /// The offset of the slot that values are typed into.
    pub fn slot(&self) -> i64 {
        self.selected.unwrap_or(0)
    }

    pub fn type_into_slot(&mut self, text: &str) -> Result<()> {
        let (offset, length) = (self.slot(), self.subject.view()?.buffer_length());
        if offset as u64 >= length {
            return Err(ErrorCode::OutOfBounds.because(format!("there is no slot {offset} in a buffer of {length}")));
        }
        self.subject.set_cell(self.subject.contents().source_of(offset), text)
    }
}

#[cfg(test)]
mod tests {
    use super::integers;

    #[test]
    fn a_list_is_read_however_it_is_written() {
        for text in ["3,4", " (3, 4) ", "[3 4]", "3x4", "3 × 4", "3;4,", "torch.Size([3, 4])"] {
            assert_eq!(integers("the shape", text, 0), Ok(Some(vec![3, 4])), "{text}");
        }
        assert_eq!((integers("", "()", 0), integers("", " ", 0)), (Ok(Some(Vec::new())), Ok(None)));
        for (text, cause) in [("1,000", "thousands"), ("3.5", "whole number"), ("-1", "from 0")] {
            assert!(integers("the shape", text, 0).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
