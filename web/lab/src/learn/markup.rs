//! The three marks that a lesson's text may carry. Everything else stays text.

use crate::state::HUES;
use crate::words::{Rich, styled};

/// `` `code` ``, `**bold**`, and `{1:words in the hue of axis 1}`.
pub fn marked(mut text: &str) -> Rich {
    let (mut spans, mut plain) = (Vec::new(), String::new());
    while let Some(letter) = text.chars().next() {
        let between =
            |open: &str, close: &str, class: String| Some((class, text.strip_prefix(open)?.split_once(close)?));
        let hued = || (0..HUES).find_map(|hue| between(&format!("{{{hue}:"), "}", format!("b a{hue}")));
        let mark = match letter {
            '`' => between("`", "`", "m ink".into()),
            '*' => between("**", "**", "b ink".into()),
            '{' => hued(),
            _ => None,
        };
        match mark {
            Some((class, (inside, rest))) => {
                spans.extend([std::mem::take(&mut plain).into(), styled(class, inside)]);
                text = rest;
            }
            None => {
                plain.push(letter);
                text = &text[letter.len_utf8()..];
            }
        }
    }
    Rich::joined(spans.into_iter().chain([plain.into()]), "")
}

pub fn unmarked(text: &str) -> String {
    marked(text).text()
}
