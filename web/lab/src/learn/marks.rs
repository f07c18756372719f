//! A class's hand-ins as one table. An answer to a lesson that is at hand is marked afresh, whatever its file says.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use stridelab::error::quoted;

use super::hand_in::{Given, HandIn};
use super::judge::Judge;
use super::lesson::{Kind, Lesson, Part};
use super::markup::unmarked;
use super::practice::{practice, seed_in};
use crate::words::format::{csv_cell, separated};

/// A worker makes it, so it travels as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    /// The heading, a row for each hand-in, and then the class's share of right answers.
    pub rows: Vec<Vec<String>>,
    /// A row for each hand-in, with every answer.
    pub csv: String,
    /// Each with its file and line.
    pub mistakes: Vec<String>,
}

struct Marked {
    name: String,
    file: String,
    /// The answer and whether it is right, by the place of its lesson and the number of its part.
    answers: BTreeMap<(usize, usize), (Option<String>, bool)>,
}

#[derive(Default)]
struct Marker {
    /// By title. Those that are not at hand are added as they are met.
    lessons: Vec<(String, Option<Lesson>)>,
    judges: HashMap<(usize, usize), Option<Judge>>,
    mistakes: Vec<String>,
}

/// `lessons` are texts, and `files` are names with their texts.
pub fn marks(lessons: &[String], files: &[(String, String)]) -> Marks {
    let known = lessons.iter().filter_map(|text| Lesson::read(text).ok()).map(|it| (unmarked(&it.title), Some(it)));
    let mut marker = Marker { lessons: known.collect(), ..Marker::default() };
    let mut class: Vec<_> = files.iter().filter_map(|(file, text)| marker.mark(file, text)).collect();
    class.sort_by_key(|it| (it.name.to_lowercase(), it.file.clone()));
    let mut questions: Vec<_> = class.iter().flat_map(|it| it.answers.keys().copied()).collect();
    questions.sort_unstable();
    questions.dedup();
    Marks { rows: marker.rows(&class, &questions), csv: marker.csv(&class, &questions), mistakes: marker.mistakes }
}

impl Marked {
    fn right(&self, questions: &[(usize, usize)]) -> usize {
        questions.iter().filter(|question| self.answers.get(question).is_some_and(|(_, is_right)| *is_right)).count()
    }
}

impl Marker {
    fn note(&mut self, file: &str, line: usize, mistake: &str) {
        self.mistakes.push(format!("{file}, line {line}: {mistake}."));
    }

    fn mark(&mut self, file: &str, text: &str) -> Option<Marked> {
        let Some(hand_in) = HandIn::read(text) else {
            self.note(file, 1, "this is no hand-in, since no line says \"Stridelab: my first answers\"");
            return None;
        };
        hand_in.mistakes.iter().for_each(|(line, mistake)| self.note(file, *line, mistake));
        let mut marked =
            Marked { name: hand_in.name.unwrap_or(file.into()), file: file.into(), answers: BTreeMap::new() };
        for given in hand_in.answers {
            let lesson = self.place_of(file, &given);
            let Some(is_right) = self.is_right(lesson, &given) else {
                self.note(file, given.line, &format!("{} has no question {}", quoted(&given.lesson), given.part));
                continue;
            };
            if given.is_said_to_be_right && !is_right {
                self.note(file, given.line, "the answer is said to be right, but it is not");
            }
            if marked.answers.contains_key(&(lesson, given.part)) {
                self.note(file, given.line, "the question is answered twice, and the first answer counts");
            }
            marked.answers.entry((lesson, given.part)).or_insert((given.answer, is_right));
        }
        Some(marked)
    }

    fn place_of(&mut self, file: &str, given: &Given) -> usize {
        if let Some(place) = self.lessons.iter().position(|(title, _)| title.eq_ignore_ascii_case(&given.lesson)) {
            return place;
        }
        let lesson = seed_in(&given.lesson).and_then(|seed| Lesson::read(&practice(seed)).ok());
        if lesson.is_none() {
            let remark = format!(
                "the lesson {} is not open here, so its marks are taken as they are written",
                quoted(&given.lesson)
            );
            self.note(file, given.line, &remark);
        }
        self.lessons.push((given.lesson.clone(), lesson));
        self.lessons.len() - 1
    }

    /// `None` if the lesson has no such question.
    fn is_right(&mut self, lesson: usize, given: &Given) -> Option<bool> {
        let Some(known) = &self.lessons[lesson].1 else { return Some(given.is_said_to_be_right) };
        let (_, part) = known.asked().find(|(place, _)| place + 1 == given.part)?;
        let Some(answer) = &given.answer else { return Some(false) };
        Some(match part.kind {
            Kind::Code => {
                let judge = self.judges.entry((lesson, given.part)).or_insert_with(|| Judge::new(part).ok());
                judge.as_ref().is_some_and(|judge| judge.judge(answer).is_solved)
            }
            // Only the layout of a solution is kept, so one that needs another setting cannot be checked.
            Kind::Puzzle if !part.is_solved_by_layout() => given.is_said_to_be_right,
            Kind::Puzzle => part.scene_solved_by(answer).is_some_and(|scene| part.shortfall(&scene).is_none()),
            _ => is_right_choice(part, answer),
        })
    }

    fn rows(&self, class: &[Marked], questions: &[(usize, usize)]) -> Vec<Vec<String>> {
        let columns: Vec<_> = [questions].into_iter().chain(questions.chunk_by(|a, b| a.0 == b.0)).collect();
        let titles = columns.iter().skip(1).map(|own| self.lessons[own[0].0].0.clone());
        let row = |marked: &Marked| {
            let cells = columns.iter().map(|own| format!("{} of {}", marked.right(own), own.len()));
            [marked.name.clone()].into_iter().chain(cells).collect()
        };
        let share = |own: &&[_]| {
            let right: usize = class.iter().map(|marked| marked.right(own)).sum();
            format!("{:.0}%", 100.0 * right as f64 / (class.len() * own.len()).max(1) as f64)
        };
        let heading = ["Student", "In all"].map(String::from).into_iter().chain(titles).collect();
        let whole = ["The class".into()].into_iter().chain(columns.iter().map(share)).collect();
        [heading].into_iter().chain(class.iter().map(row)).chain([whole]).collect()
    }

    fn csv(&self, class: &[Marked], questions: &[(usize, usize)]) -> String {
        let title = |&(lesson, part): &(usize, usize)| {
            ["mark", "answer"].map(|what| csv_cell(&format!("{}, {part}: {what}", self.lessons[lesson].0))).join(",")
        };
        let row = |marked: &Marked| {
            let cells = |question| match marked.answers.get(question) {
                Some((Some(answer), is_right)) => format!("{},{}", u8::from(*is_right), csv_cell(answer.trim_end())),
                _ => ",".into(),
            };
            let start = format!(
                "{},{},{},{}",
                csv_cell(&marked.name),
                csv_cell(&marked.file),
                marked.right(questions),
                questions.len()
            );
            separated([start].into_iter().chain(questions.iter().map(cells)), ",")
        };
        let heading =
            separated(["student,file,right,questions".into()].into_iter().chain(questions.iter().map(title)), ",");
        // The mark tells a spreadsheet that names are in UTF-8.
        format!("\u{feff}{}\r\n", separated([heading].into_iter().chain(class.iter().map(row)), "\r\n"))
    }
}

/// A hand-in has a choice's label without its marks.
fn is_right_choice(part: &Part, answer: &str) -> bool {
    unmarked(&part.choices[part.right].0) == answer || part.choice_of(answer) == Some(part.right)
}
