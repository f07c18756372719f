//! A learner's answers, kept in the browser as `version=1&LESSON.PART=ANSWER&…`. The format is promised.

use leptos::prelude::*;

use super::lesson::{Kind, Lesson};
use super::markup::unmarked;
use crate::browser;
use crate::state::{Bookmark, escaped};

const STORAGE_KEY: &str = "stridelab-progress";
const VERSION: &str = "version=1";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers(Vec<(String, String)>);

impl Bookmark {
    /// A built-in lesson is known by its number, and a teacher's by the FNV-1a hash of its text.
    pub fn key(&self) -> String {
        let hash = self
            .text
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        if self.text.is_empty() { (self.lesson + 1).to_string() } else { format!("own{hash:016x}") }
    }
}

impl Answers {
    /// `None` for a later release's format, which must not be overwritten.
    fn read(stored: &str) -> Option<Self> {
        let (version, answers) = stored.split_once('&').unwrap_or((stored, ""));
        (version == VERSION || !version.starts_with("version="))
            .then(|| Self(form_urlencoded::parse(answers.as_bytes()).into_owned().collect()))
    }

    fn written(&self) -> String {
        self.0.iter().fold(VERSION.into(), |text, (key, answer)| format!("{text}&{}={}", escaped(key), escaped(answer)))
    }

    pub fn get(&self, lesson: &str, part: usize) -> Option<&str> {
        let key = format!("{lesson}.{}", part + 1);
        self.0.iter().find(|(own, _)| *own == key).map(|(_, answer)| answer.as_str())
    }

    /// Only the first answer counts.
    pub fn add(&mut self, lesson: &str, part: usize, answer: &str) {
        if self.get(lesson, part).is_none() {
            self.0.push((format!("{lesson}.{}", part + 1), answer.into()));
        }
    }

    pub fn forget(&mut self, lesson: &str) {
        self.0.retain(|(key, _)| key.split('.').next() != Some(lesson));
    }

    pub fn has_finished(&self, key: &str, lesson: &Lesson) -> bool {
        lesson.parts.iter().enumerate().all(|(place, part)| part.kind == Kind::Play || self.get(key, place).is_some())
    }

    /// Plain text to hand in. Empty if the lesson has not been started.
    pub fn report(&self, key: &str, lesson: &Lesson) -> String {
        let asked = || lesson.parts.iter().enumerate().filter(|(_, part)| part.kind != Kind::Play);
        let lines = asked().map(|(place, part)| {
            let verdict = match self.get(key, place) {
                None => "not answered".into(),
                Some(layout) if part.kind == Kind::Puzzle => format!("solved with {layout}"),
                Some(answer) => format!(
                    "{} ({})",
                    unmarked(answer),
                    if part.choices[part.right].0 == answer { "right" } else { "wrong" }
                ),
            };
            format!("{}. {}\n   {verdict}\n", place + 1, unmarked(&part.prompt))
        });
        let is_started = asked().any(|(place, _)| self.get(key, place).is_some());
        if is_started { format!("{}\n{}\n", unmarked(&lesson.title), lines.collect::<String>()) } else { String::new() }
    }
}

#[derive(Clone, Copy)]
pub struct Progress {
    pub answers: RwSignal<Answers>,
    /// Whether the last change reached the browser's storage.
    pub is_kept: RwSignal<bool>,
}

fn stored() -> Option<Answers> {
    Answers::read(&browser::recall(STORAGE_KEY).unwrap_or_default())
}

impl Progress {
    pub fn provide() {
        provide_context(Self { answers: RwSignal::new(stored().unwrap_or_default()), is_kept: RwSignal::new(true) });
    }

    /// The change is made to what is stored now, which another tab may have added to.
    pub fn change(self, change: impl Fn(&mut Answers)) {
        self.answers.update(&change);
        let kept = stored().map(|mut answers| {
            change(&mut answers);
            browser::remember(STORAGE_KEY, &answers.written())
        });
        self.is_kept.set(kept == Some(true));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_is_read_whole_and_a_later_one_is_left_alone() {
        let stored = "version=1&3.1=6&3.2=%281,+4%29&own00000000000000ff.1=a%26b";
        let answers = Answers::read(stored).unwrap();
        assert_eq!([answers.get("3", 0), answers.get("3", 1), answers.get("1", 0)], [Some("6"), Some("(1, 4)"), None]);
        assert_eq!(answers.written(), stored);
        assert_eq!((Answers::read("version=2&x=y"), Answers::read("")), (None, Some(Answers::default())));
        assert_eq!(Bookmark { text: "a".into(), ..Bookmark::default() }.key(), "ownaf63dc4c8601ec8c");
    }
}
