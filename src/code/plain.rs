//! What every reader does first, and how it gives up.

use crate::error::{Error, ErrorCode, Result};

pub const LONGEST_TEXT: usize = 1_000_000;

pub fn unreadable(message: impl Into<String>) -> Error {
    ErrorCode::ParseError.because(message)
}

/// Undoes what web pages and word processors do to text, one character for one, so that places stay put.
pub fn plain(text: &str) -> Result<String> {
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
