use super::glossary::Term;

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub class: String,
    pub term: Option<Term>,
}

/// A sentence whose parts have classes, for the page or for a drawing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rich(pub Vec<Span>);

/// Joins strings, numbers and other rich text.
macro_rules! rich {
    ($($part:expr),* $(,)?) => {
        $crate::words::Rich::joined([$($crate::words::Rich::from($part)),*], "")
    };
}
pub(crate) use rich;

pub fn styled(class: impl Into<String>, text: impl ToString) -> Rich {
    Rich(vec![Span { text: text.to_string(), class: class.into(), term: None }])
}

/// Words that can be tapped for the definition of a term.
pub fn term(term: Term, text: impl ToString) -> Rich {
    Rich(vec![Span { text: text.to_string(), class: String::new(), term: Some(term) }])
}

macro_rules! plain_from {
    ($($type:ty),+) => {$(
        impl From<$type> for Rich {
            fn from(text: $type) -> Self {
                styled("", text)
            }
        }
    )+};
}

plain_from!(&str, String, u32, u64, i64, usize);

impl Rich {
    pub fn joined(parts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let mut all = Self::default();
        for (place, part) in parts.into_iter().enumerate() {
            if place > 0 && !separator.is_empty() {
                all.0.extend(Self::from(separator).0);
            }
            all.0.extend(part.0);
        }
        all
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }

    pub fn length(&self) -> usize {
        self.0.iter().map(|span| span.text.chars().count()).sum()
    }
}
