//! Fields that a caller may fill with anything. A complaint is worded to follow the field's name.

use std::fmt;
use std::str::FromStr;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stridelab::ErrorCode;
use stridelab::error::{invalid, quoted};
use stridelab::layout::{MAX_COUNT, MAX_RANK};

/// Any value, as far as a field or a complaint needs to know it.
enum Given {
    Nothing,
    Flag(bool),
    Number(f64),
    Text(String),
    /// The first numbers of an array, and its length.
    List(Vec<Numeric>, usize),
    Object,
}

impl Given {
    fn refused<E: Error>(self, wanted: &str) -> E {
        let shown = match self {
            Self::Nothing => return E::custom("is missing"),
            Self::Flag(flag) => flag.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Text(text) => quoted(&text),
            Self::List(..) => "an array".into(),
            Self::Object => "an object".into(),
        };
        E::custom(format!("must be {wanted}, not {shown}"))
    }
}

struct GivenVisitor;

impl<'de> Visitor<'de> for GivenVisitor {
    type Value = Given;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, a string or a plain array")
    }

    fn visit_unit<E>(self) -> Result<Given, E> {
        Ok(Given::Nothing)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Given, E> {
        Ok(Given::Flag(flag))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Given, E> {
        // Only a BigInt is larger, and it would be rounded.
        let is_exact = number.unsigned_abs() <= MAX_COUNT;
        is_exact
            .then_some(Given::Number(number as f64))
            .ok_or_else(|| E::custom("must be a number, not a BigInt above 2^53"))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Given, E> {
        Ok(Given::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Given, E> {
        Ok(Given::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Given, A::Error> {
        let (length, mut numbers) = (items.size_hint().unwrap_or(0), Vec::new());
        // One too many is enough for the list to be refused.
        while numbers.len() <= MAX_RANK
            && let Some(number) = items.next_element()?
        {
            numbers.push(number);
        }
        Ok(Given::List(numbers, length))
    }

    fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<Given, A::Error> {
        Ok(Given::Object)
    }
}

macro_rules! field {
    ($type:ident, $wanted:literal, $pattern:pat => $value:expr) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match deserializer.deserialize_any(GivenVisitor)? {
                    $pattern => Ok($value),
                    other => Err(other.refused($wanted)),
                }
            }
        }
    };
}

#[derive(Clone, Copy, Serialize)]
pub struct Flag(pub bool);
field!(Flag, "true or false", Given::Flag(flag) => Self(flag));

#[derive(Clone, Serialize)]
pub struct Text(pub String);
field!(Text, "a string", Given::Text(text) => Self(text));

#[derive(Clone, Copy, Serialize)]
pub struct Numeric(pub f64);
field!(Numeric, "a number", Given::Number(number) => Self(number));

impl Numeric {
    pub fn whole(self, field: &dyn fmt::Display, least: f64) -> stridelab::error::Result<i64> {
        match self.0 {
            number if number.fract() != 0.0 => Err(invalid(format!("{field} must be a whole number, not {number}"))),
            number if number < least => Err(invalid(format!("{field} must be at least {least}, not {number}"))),
            number if number.abs() > MAX_COUNT as f64 => {
                Err(ErrorCode::TooLarge.because(format!("{field} is {number:e}; the limit is 2^53 ({MAX_COUNT})")))
            }
            number => Ok(number as i64),
        }
    }
}

/// A number for each axis, or for some of them.
#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct PerAxis {
    numbers: Vec<Numeric>,
    /// That of the caller's array, which is not read to its end if it is too long.
    #[serde(skip)]
    pub length: usize,
}
field!(PerAxis, "an array", Given::List(numbers, length) => Self { numbers, length });

impl PerAxis {
    pub fn new(numbers: impl IntoIterator<Item = f64>) -> Self {
        let numbers: Vec<_> = numbers.into_iter().map(Numeric).collect();
        Self { length: numbers.len(), numbers }
    }

    pub fn wholes(&self, field: &str, least: f64) -> stridelab::error::Result<Vec<i64>> {
        self.numbers
            .iter()
            .enumerate()
            .map(|(place, number)| number.whole(&format_args!("{field}[{place}]"), least))
            .collect()
    }
}

/// One of the library's enums, by its name.
#[derive(Clone, Copy)]
pub struct Named<T>(pub T);

impl<T: Copy + Into<&'static str>> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A variant's name is decoded only once, and decoding costs more than most of a small reduction.
        serializer.serialize_unit_variant("", 0, self.0.into())
    }
}

impl<'de, T: FromStr<Err = stridelab::Error>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.deserialize_any(GivenVisitor)? {
            Given::Text(name) => name.parse().map(Self).map_err(Error::custom),
            other => Err(other.refused("a name")),
        }
    }
}
