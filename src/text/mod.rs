//! Reads what people paste and type. Text is only ever parsed, never run.

mod arguments;
mod calls;
mod dtypes;
mod expression;
mod paste;
mod printed;
pub(crate) mod python;
mod values;

#[cfg(feature = "files")]
pub(crate) use dtypes::numpy_code;
pub use expression::{Applied, Derivation, Halt, ViewStep};
pub use paste::{Paste, PasteReading, PastedLayout};

use crate::error::{Error, ErrorCode, Result};
use crate::named_enum;

pub const LONGEST_TEXT: usize = 1_000_000;

named_enum! {
    Library, "library" {
        NumPy = "numpy",
        PyTorch = "pytorch",
    }
}

fn unreadable(message: impl Into<String>) -> Error {
    ErrorCode::ParseError.because(message)
}

/// Undoes what web pages and word processors do to text, one character for one, so that places stay put.
fn plain(text: &str) -> Result<String> {
    if text.len() > LONGEST_TEXT {
        let message = format!("the text has {} bytes; the limit is 1 MB ({LONGEST_TEXT})", text.len());
        return Err(ErrorCode::TooLarge.because(message));
    }
    let replace = |letter| match letter {
        '−' | '–' | '‑' => '-',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\r' | '\n' => '\n',
        '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => ' ',
        // The full-width forms of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from((letter as u32 - 0xfee0) as u8),
        _ if letter.is_whitespace() => ' ',
        _ => letter,
    };
    Ok(text.chars().map(replace).collect())
}
