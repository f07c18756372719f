//! An answer as a person types it.

use stridelab::error::{Result, invalid};

use super::lesson::{Kind, Part};
use crate::words::format::{counted, listed};

/// The numbers of a list or a tuple, if it holds nothing else.
pub fn numbers_in(text: &str) -> Option<Vec<f64>> {
    let plain = text.replace(['−', '–'], "-");
    let words = plain.split(|letter: char| letter.is_whitespace() || "()[],;`×xX".contains(letter));
    words.filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect()
}

/// `1,024` or `1 024`.
fn is_grouped(text: &str) -> bool {
    let groups: Vec<_> = text.split([',', ' ', '_', '\u{a0}', '\u{202f}']).collect();
    let has_digits =
        |group: &str, counts: &[usize]| counts.contains(&group.len()) && group.bytes().all(|it| it.is_ascii_digit());
    has_digits(groups[0], &[1, 2, 3]) && groups[1..].iter().all(|group| has_digits(group, &[3]))
}

impl Part {
    /// The answer in the form in which it is kept. What cannot be read is refused, and so does not use up the try.
    pub fn read_typed(&self, text: &str) -> Result<String> {
        let wanted = numbers_in(&self.choices[self.right].0).unwrap_or_default().len();
        // Such as "slot 6", "24 bytes" or "torch.Size([3, 4])".
        let is_label = |letter: char| letter.is_alphabetic() || letter.is_whitespace() || ":=".contains(letter);
        let bare = text.trim().trim_start_matches("torch.Size").trim_matches(is_label).trim_end_matches('.');
        let is_product = wanted == 1 && bare.contains(['×', 'x', 'X']);
        let joined: String = bare.chars().filter(char::is_ascii_digit).collect();
        let numbers = numbers_in(text).filter(|all| all.iter().any(|it| !it.is_finite()));
        let numbers = numbers.or_else(|| numbers_in(if wanted == 1 && is_grouped(bare) { &joined } else { bare }));
        match numbers.filter(|_| !is_product) {
            None => Err(invalid("work it out, and type only the result")),
            Some(numbers) if numbers.is_empty() && !bare.contains(['(', '[']) => Err(invalid("type a number")),
            Some(numbers) if numbers.len() > 1 && wanted == 1 && !self.asks_for_a_list() => {
                Err(invalid(format!("one number is wanted, and that is {}", counted(numbers.len(), "number"))))
            }
            Some(numbers) => {
                let known = self.choices.iter().find(|(label, _)| numbers_in(label).as_ref() == Some(&numbers));
                let own = || if numbers.len() == 1 { listed(&numbers) } else { format!("({})", listed(&numbers)) };
                Ok(known.map_or_else(own, |(label, _)| label.clone()))
            }
        }
    }

    pub fn asks_for_a_list(&self) -> bool {
        let fact = self.value("answer").unwrap_or_default();
        self.kind == Kind::Type
            && ["shape", "strides", "y_strides", "result_shape", "offsets", "results"].contains(&fact)
    }
}
