//! A learner's answers as plain text to hand in, and the reading of that text. The format is promised.

use super::answers::Answers;
use super::course::{Course, built_in_lessons};
use super::lesson::{Kind, Lesson, Part};
use super::markup::unmarked;
use crate::state::Bookmark;

const HEADING: &str = "Stridelab: my first answers";
const UNANSWERED: &str = "not answered";
const SOLVED: &str = "solved with";

impl Course {
    /// The answers to a teacher's lesson or a round of practice, or else to the whole course.
    pub fn hand_in(&self, opened: &Bookmark, answers: &Answers) -> String {
        let lessons = if opened.is_built_in() { built_in_lessons().collect() } else { vec![opened.clone()] };
        let is_started =
            |it: &&Bookmark| (0..self.outline(it).parts.len()).any(|place| answers.get(&it.key(), place).is_some());
        let report = |it: &Bookmark| Some(report(&Lesson::read(self.source(it)?).ok()?, &it.key(), answers));
        let name = Some(answers.name().trim())
            .filter(|name| !name.is_empty())
            .map_or(String::new(), |it| format!("Name: {it}\n"));
        format!("{HEADING}\n{name}\n{}", lessons.iter().filter(is_started).filter_map(report).collect::<String>())
    }
}

fn report(lesson: &Lesson, key: &str, answers: &Answers) -> String {
    let lines = lesson.asked().map(|(place, part)| {
        format!("{}. {}\n   {}\n", place + 1, unmarked(&part.prompt), verdict(part, answers.get(key, place)))
    });
    format!("{}\n{}\n", unmarked(&lesson.title), lines.collect::<String>())
}

fn verdict(part: &Part, answer: Option<&str>) -> String {
    match (answer, part.kind) {
        (None, _) => UNANSWERED.into(),
        (Some(layout), Kind::Puzzle) => format!("{SOLVED} {layout}"),
        (Some(code), Kind::Code) => code.lines().fold(SOLVED.into(), |text, line| format!("{text}\n   | {line}")),
        (Some(answer), _) => format!(
            "{} ({})",
            unmarked(answer),
            if part.choice_of(answer) == Some(part.right) { "right" } else { "wrong" }
        ),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Given {
    pub lesson: String,
    /// Counted from 1.
    pub part: usize,
    pub line: usize,
    pub answer: Option<String>,
    pub is_said_to_be_right: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct HandIn {
    pub name: Option<String>,
    pub answers: Vec<Given>,
    /// Each with its line.
    pub mistakes: Vec<(usize, String)>,
}

fn after<'a>(line: &'a str, start: &str) -> Option<&'a str> {
    line.get(..start.len()).filter(|own| own.eq_ignore_ascii_case(start)).map(|_| line[start.len()..].trim())
}

fn part_number(line: &str) -> Option<usize> {
    line.split_once('.').filter(|(_, prompt)| prompt.is_empty() || prompt.starts_with(' '))?.0.parse().ok()
}

/// The answer, and whether the line says that it is right.
fn verdict_in(line: &str) -> Option<(Option<&str>, bool)> {
    let (answer, mark) =
        line.rsplit_once('(').map_or((line, String::new()), |(answer, mark)| (answer, mark.to_lowercase()));
    match mark.as_str() {
        "right)" | "wrong)" => Some((Some(answer.trim()), mark == "right)")),
        _ => after(line, SOLVED).map(|answer| (Some(answer), true)).or(after(line, UNANSWERED).map(|_| (None, false))),
    }
}

impl HandIn {
    /// Whatever stands above the heading is passed over, as a greeting should be. `None` if there is no heading.
    pub fn read(text: &str) -> Option<Self> {
        let text = text.replace("\r\n", "\n").replace('\u{a0}', " ").replace('\u{feff}', "");
        let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim)).filter(|(_, line)| !line.is_empty());
        let mut lines = lines.skip_while(|(_, line)| after(line, HEADING).is_none()).peekable();
        lines.next()?;
        let name = lines.next_if(|(_, line)| after(line, "Name:").is_some()).and_then(|(_, line)| after(line, "Name:"));
        let (mut hand_in, mut lesson) =
            (Self { name: name.filter(|it| !it.is_empty()).map(String::from), ..Self::default() }, "");
        while let Some((line, own)) = lines.next() {
            let next = lines.peek().map(|(_, next)| *next).unwrap_or_default();
            match (part_number(own), verdict_in(next)) {
                (Some(part), Some((answer, is_said_to_be_right))) => {
                    let (line, mut answer) = (lines.next().map_or(line, |it| it.0), answer.map(String::from));
                    while let Some((_, code)) = lines.next_if(|(_, code)| code.starts_with('|')) {
                        let code = code[1..].strip_prefix(' ').unwrap_or(&code[1..]);
                        answer.get_or_insert_default().extend([code, "\n"]);
                    }
                    hand_in.answers.push(Given { lesson: lesson.into(), part, line, answer, is_said_to_be_right });
                }
                (None, _) if part_number(next).is_some() => lesson = own,
                (Some(_), None) if lesson.is_empty() && part_number(next).is_some() => lesson = own,
                (Some(part), None) => {
                    // What stands in the answer's place must not pass for the title of a lesson.
                    let line = lines.next_if(|(_, next)| part_number(next).is_none()).map_or(line, |it| it.0);
                    hand_in
                        .mistakes
                        .push((line, format!("the answer to question {part} is missing, or has been changed")));
                }
                (None, _) => hand_in.mistakes.push((line, "this line is no title, question or answer".into())),
            }
        }
        Some(hand_in)
    }
}
