//! Patterns of sentences, each with a test of what it claims.

use std::cell::Cell;

use regex::Regex;

/// The test is given the text of each group in the pattern, where `#` stands for a number.
pub type Rule<T> = (&'static str, fn(&T, &[&str]) -> bool);

pub struct Rules<T>(Vec<(Regex, Rule<T>, Cell<bool>)>);

impl<T> Rules<T> {
    pub fn new(rules: &[Rule<T>]) -> Self {
        let compile = |&rule: &Rule<T>| {
            let pattern = rule.0.replace('#', r"([−-]?(?:[\d.]+(?:e−?\d+)?|∞)|NaN)");
            (Regex::new(&format!("^(?:{pattern})$")).unwrap(), rule, Cell::new(false))
        };
        Self(rules.iter().map(compile).collect())
    }

    /// `None` if no rule knows the sentence.
    pub fn holds(&self, subject: &T, sentence: &str) -> Option<bool> {
        let (pattern, (_, test), is_met) = self.0.iter().find(|(pattern, ..)| pattern.is_match(sentence))?;
        let found = pattern.captures(sentence)?;
        is_met.set(true);
        Some(test(
            subject,
            &found.iter().skip(1).map(|group| group.map_or("", |group| group.as_str())).collect::<Vec<_>>(),
        ))
    }

    pub fn assert_true(&self, subject: &T, text: &str, place: &dyn Fn() -> String) {
        for sentence in text.split_terminator(". ").map(|sentence| sentence.strip_suffix('.').unwrap_or(sentence)) {
            assert_eq!(self.holds(subject, sentence), Some(true), "{}: {sentence}", place());
        }
    }

    pub fn assert_all_met(&self) {
        let unmet: Vec<_> =
            self.0.iter().filter(|(.., is_met)| !is_met.get()).map(|(_, (pattern, _), _)| pattern).collect();
        assert!(unmet.is_empty(), "no scene said {unmet:#?}");
    }
}

pub fn number(text: &str) -> f64 {
    text.replace('−', "-").replace('∞', "inf").parse().unwrap_or_else(|_| panic!("{text:?} is no number"))
}

pub fn whole(text: &str) -> i64 {
    number(text) as i64
}

/// The numbers of `1, 2` or `(1,2)`.
pub fn list(text: &str) -> Vec<f64> {
    text.split(['(', ')', ',', ' ', '…', '·']).filter(|item| !item.is_empty()).map(number).collect()
}

/// Whether a figure is this value, as far as it is printed. A small whole number is printed exactly.
pub fn shows(shown: f64, value: f64) -> bool {
    if value.fract() == 0.0 && value.abs() < 1e4 { shown == value } else { rounds_to(shown, value) }
}

/// The same for a value that is rounded on the way, even if it comes out whole.
pub fn rounds_to(shown: f64, value: f64) -> bool {
    shown == value || (shown.is_nan() && value.is_nan()) || (shown - value).abs() <= 2e-4 * value.abs().max(1.0)
}
