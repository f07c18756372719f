//! A learner's answers, stored as `version=1&LESSON.PART=ANSWER&…`. The format is promised.

use super::lesson::Lesson;
use crate::state::escaped;

const VERSION: &str = "version=1";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers(Vec<(String, String)>);

impl Answers {
    /// `None` for a later release's format, which must not be overwritten.
    pub fn read(stored: &str) -> Option<Self> {
        let (version, answers) = stored.split_once('&').unwrap_or((stored, ""));
        (version == VERSION || !version.starts_with("version="))
            .then(|| Self(form_urlencoded::parse(answers.as_bytes()).into_owned().collect()))
    }

    pub fn written(&self) -> String {
        self.0.iter().fold(VERSION.into(), |text, (key, answer)| format!("{text}&{}={}", escaped(key), escaped(answer)))
    }

    pub fn get(&self, lesson: &str, part: usize) -> Option<&str> {
        self.under(&format!("{lesson}.{}", part + 1))
    }

    fn under(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| own == key).map(|(_, answer)| answer.as_str())
    }

    fn put(&mut self, key: String, value: &str) {
        self.0.retain(|(own, _)| *own != key);
        self.0.push((key, value.into()));
    }

    /// What a coding task's editor last held, or else the answer that has counted.
    pub fn latest(&self, lesson: &str, part: usize) -> Option<&str> {
        self.under(&format!("{lesson}.draft{}", part + 1)).or(self.get(lesson, part))
    }

    pub fn set_draft(&mut self, lesson: &str, part: usize, code: &str) {
        self.put(format!("{lesson}.draft{}", part + 1), code);
    }

    /// What the learner signs a hand-in with.
    pub fn name(&self) -> &str {
        self.under("name").unwrap_or_default()
    }

    pub fn set_name(&mut self, name: &str) {
        self.put("name".into(), name);
    }

    /// Only the first answer counts.
    pub fn add(&mut self, lesson: &str, part: usize, answer: &str) {
        if self.get(lesson, part).is_none() {
            self.0.push((format!("{lesson}.{}", part + 1), answer.into()));
        }
    }

    /// Takes those of `other`'s answers that these lack.
    pub fn add_missing(&mut self, mut other: Self) {
        other.0.retain(|(key, _)| self.0.iter().all(|(own, _)| own != key));
        self.0.extend(other.0);
    }

    pub fn forget(&mut self, lesson: &str) {
        self.0.retain(|(key, _)| key.split('.').next() != Some(lesson));
    }

    pub fn has_finished(&self, key: &str, lesson: &Lesson) -> bool {
        lesson.asked().all(|(place, _)| self.get(key, place).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::Bookmark;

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
