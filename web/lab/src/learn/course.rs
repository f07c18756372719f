//! The built-in lessons in their order, a teacher's own and a round of practice, as bookmarks.

use super::lesson::Lesson;
use crate::state::{Bookmark, escaped};

/// Each of the course's four parts, with the numbers of its lessons.
pub const UNITS: [(&str, &[usize]); 4] = [
    ("Layout", &[1, 3, 5, 4, 15, 16, 17, 14, 27]),
    ("Loops", &[2, 18, 28, 19, 6, 20, 7, 8, 29]),
    ("Caches", &[21, 9, 22, 23, 30]),
    ("Parallel", &[10, 11, 13, 12, 24, 25, 26]),
];

/// The texts that the page fetches once it needs them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    /// The built-in ones, by number.
    pub lessons: Vec<String>,
    /// The round of practice that was opened last, with its seed.
    pub round: Option<(u32, String)>,
}

impl Course {
    /// The lesson's file.
    pub fn source<'a>(&'a self, bookmark: &'a Bookmark) -> Option<&'a str> {
        match bookmark.practice {
            _ if !bookmark.text.is_empty() => Some(&bookmark.text),
            Some(seed) => self.round.as_ref().filter(|(own, _)| *own == seed).map(|(_, text)| &**text),
            None => self.lessons.get(bookmark.lesson).map(String::as_str),
        }
    }

    pub fn outline(&self, bookmark: &Bookmark) -> Lesson {
        self.source(bookmark).and_then(|text| Lesson::outline(text).ok()).unwrap_or_default()
    }
}

pub fn lessons_of(numbers: &[usize]) -> impl Iterator<Item = Bookmark> {
    numbers.iter().map(|number| Bookmark { lesson: number - 1, ..Bookmark::default() })
}

pub fn built_in_lessons() -> impl Iterator<Item = Bookmark> {
    UNITS.into_iter().flat_map(|(_, numbers)| lessons_of(numbers))
}

impl Bookmark {
    /// The lesson alone, with no place in it.
    pub fn start(&self) -> Self {
        Self { lesson: self.lesson, text: self.text.clone(), practice: self.practice, ..Self::default() }
    }

    /// A built-in lesson is known by its number, and a teacher's by the FNV-1a hash of its text.
    pub fn key(&self) -> String {
        let hash = self
            .text
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        match self.practice {
            _ if !self.text.is_empty() => format!("own{hash:016x}"),
            Some(seed) => format!("practice{seed}"),
            None => (self.lesson + 1).to_string(),
        }
    }

    /// The address of the lesson's start.
    pub fn address(&self) -> String {
        match self.practice {
            _ if !self.text.is_empty() => format!("lesson_text={}", escaped(&self.text)),
            Some(seed) => format!("practice={seed}"),
            None => format!("lesson={}", self.lesson + 1),
        }
    }

    /// The part of the course that has a built-in lesson.
    pub fn unit(&self) -> Option<(&'static str, &'static [usize])> {
        UNITS.into_iter().find(|(_, numbers)| self.is_built_in() && numbers.contains(&(self.lesson + 1)))
    }

    pub fn label(&self) -> String {
        match (self.unit(), self.practice.filter(|_| self.text.is_empty())) {
            (Some((name, numbers)), _) => {
                let place = numbers.iter().take_while(|&&number| number != self.lesson + 1).count();
                format!("{name}, lesson {} of {}", place + 1, numbers.len())
            }
            (_, Some(_)) => "Practice".into(),
            _ => "A teacher's lesson".into(),
        }
    }

    /// The next lesson of the course, or the next round of practice.
    pub fn following(&self) -> Option<Self> {
        match self.practice {
            _ if !self.text.is_empty() => None,
            Some(seed) => Some(Self { practice: Some(seed.wrapping_add(1)), ..Self::default() }),
            None => built_in_lessons().skip_while(|it| it.lesson != self.lesson).nth(1),
        }
    }
}
