//! Decides what a paste is, once the prompts around it are gone.

use std::str::FromStr;

use super::{Library, plain, printed, unreadable, values};
use crate::error::{Error, Result};
use crate::layout::View;
use crate::named_enum;
use crate::ops::DType;
use crate::storage::Storage;

/// A layout as NumPy, PyTorch, ndarray, ND4J, Julia or CuTe prints it, or as a person types it.
///
/// ```
/// let pasted: stridelab::PastedLayout = ">>> a.shape, a.strides, a.dtype\n((3, 4), (4, 12), dtype('float32'))".parse()?;
/// assert_eq!((pasted.view.strides(), pasted.dtype), (&[1, 3][..], Some(stridelab::DType::F32)));
/// # Ok::<(), stridelab::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PastedLayout {
    /// At the offset that the text gives, or else at the smallest valid one.
    pub view: View,
    /// The element type, if the text names it.
    pub dtype: Option<DType>,
    /// Whether the text leaves open if its strides count bytes or elements. They are taken for bytes if all are even.
    pub guess: bool,
}

impl FromStr for PastedLayout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Paste::read(text, None)?.layout)
    }
}

named_enum! {
    /// One way to read a paste that has several: what its strides count, or what a flat list of whole numbers is.
    PasteReading, "reading" {
        Bytes8 = "bytes8",
        Bytes4 = "bytes4",
        Bytes2 = "bytes2",
        Elements = "elements",
        Shape = "shape",
        Values = "values",
    }
}

impl PasteReading {
    /// The float type whose size the strides are divided by, if they count bytes.
    pub fn element(self) -> Option<DType> {
        match self {
            Self::Bytes8 => Some(DType::F64),
            Self::Bytes4 => Some(DType::F32),
            Self::Bytes2 => Some(DType::F16),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Paste {
    pub layout: PastedLayout,
    pub values: Option<Storage>,
    pub library: Option<Library>,
    /// The ways in which it can be read, if there are several. The first is the guess.
    pub readings: Vec<PasteReading>,
}

impl Paste {
    /// `chosen` overrules a guess.
    pub fn read(text: &str, chosen: Option<PasteReading>) -> Result<Self> {
        let whole = plain(text)?;
        let output = without_prompts(&whole);
        if output.is_empty() {
            return Err(unreadable(
                "there is nothing to read; paste a shape such as (3, 4), with its strides if you have them",
            ));
        }
        let (is_values, is_list) =
            (values::looks_like_values(&output), output.starts_with('[') && output.ends_with(']'));
        let mut paste = if is_values || chosen == Some(PasteReading::Values) {
            values::read(&output)?
        } else {
            printed::read(&output, &whole.to_ascii_lowercase(), chosen)?
        };
        if is_list && !is_values && paste.readings.is_empty() && output.matches('[').count() == 1 {
            paste.readings = vec![PasteReading::Shape, PasteReading::Values];
        }
        Ok(paste)
    }
}

/// What was printed, without what was typed to get it. If nothing was printed, it is what was typed.
fn without_prompts(text: &str) -> String {
    fn numbered<'a>(line: &'a str, start: &str) -> Option<&'a str> {
        line.strip_prefix(start)?.trim_start_matches(|letter: char| letter.is_ascii_digit()).strip_prefix("]:")
    }
    let (mut typed, mut printed) = (Vec::new(), Vec::new());
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("```") && !line.starts_with('#'))
    {
        let prompts = [">>>", "julia>", "(Pdb)", "ipdb>", "...:", "$ "];
        match prompts.iter().find_map(|prompt| line.strip_prefix(prompt)).or(numbered(line, "In [")) {
            Some(command) => typed.push(command),
            None => printed.push(numbered(line, "Out[").unwrap_or(line)),
        }
    }
    if printed.is_empty() { typed } else { printed }.join("\n").trim().trim_matches('`').into()
}
