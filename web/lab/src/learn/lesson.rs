//! A lesson, its parts and their scenes.

use stridelab::error::Result;
use stridelab::plan::{Method, Plan, Target};
use stridelab::{Error, ErrorCode};

use super::facts::{Fact, fact, same};
use crate::explore::Scene;
use crate::state::{Section, State, Walk, escaped};
use crate::words::format::separated;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Predict,
    /// A prediction that is typed. Its choices are the likely answers, and are not shown.
    Type,
    /// The same, where the answer is a slot that may be clicked.
    Click,
    Code,
    Puzzle,
    #[default]
    Play,
}

impl Kind {
    /// Whether it has one answer, which the engine knows, and of which the first try counts.
    pub fn is_question(self) -> bool {
        matches!(self, Self::Predict | Self::Type | Self::Click)
    }
}

/// What a paragraph starts with if it is a block of code. No line of text can.
pub const LISTING: &str = "\n";

/// A line of the form `key: value`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Setting {
    pub key: &'static str,
    pub value: String,
    pub line: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    pub kind: Kind,
    pub prompt: String,
    pub paragraphs: Vec<String>,
    /// Each label, and what to say to whoever chooses it.
    pub choices: Vec<(String, String)>,
    /// The choice that the engine agrees with.
    pub right: usize,
    pub controls: Vec<Section>,
    /// In the order that they were written.
    pub(super) settings: Vec<Setting>,
    pub line: usize,
    /// Why it cannot be used, with the line. From format 2 on, that leaves the other parts as they are.
    pub mistake: Option<String>,
    /// Whether it holds only as the first release read it: with the spaces in its keys, threads for `simd`, the
    /// CPU's results for `webgpu`, and each label cut at its first colon.
    pub(super) as_first_released: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    pub version: usize,
    pub title: String,
    /// The text and the settings above the first part.
    pub opening: Part,
    pub parts: Vec<Part>,
    /// Likely mistakes, each with its line. They refuse nothing, because lessons that have them are in use.
    pub remarks: Vec<String>,
}

pub(super) fn at_line(line: usize, message: impl std::fmt::Display) -> String {
    format!("line {line} of the lesson: {message}")
}

/// The line that such a message names.
pub fn line_in(message: &str) -> Option<usize> {
    message.strip_prefix("line ")?.split(' ').next()?.parse().ok()
}

pub(super) fn refusal(line: usize, message: impl std::fmt::Display) -> Error {
    ErrorCode::ParseError.because(at_line(line, message))
}

impl Setting {
    /// The value as the keys of an address, without the spaces that people put around `&` and `=`.
    pub fn keys(&self) -> String {
        let tidy = |pair: &str| pair.splitn(2, '=').map(str::trim).collect::<Vec<_>>().join("=");
        self.value.trim_start_matches('#').split('&').map(tidy).collect::<Vec<_>>().join("&")
    }
}

impl Part {
    pub(super) fn lines(&self, key: &'static str) -> impl DoubleEndedIterator<Item = &Setting> {
        self.settings.iter().filter(move |setting| setting.key == key)
    }

    pub fn setting(&self, key: &'static str) -> impl Iterator<Item = &str> {
        self.lines(key).map(|setting| setting.value.as_str())
    }

    fn keys_of(&self, setting: &Setting) -> String {
        if self.as_first_released { setting.value.trim_start_matches('#').into() } else { setting.keys() }
    }

    /// The last line with this key wins.
    pub fn value(&self, key: &'static str) -> Option<&str> {
        self.lines(key).next_back().map(|setting| setting.value.as_str())
    }

    /// The code of the scene, with or without the lines that the question is about.
    fn code(&self, is_whole: bool) -> Option<String> {
        let keys = if self.kind == Kind::Code { ["given", "start"] } else { ["code", "then"] };
        let blocks: Vec<_> =
            keys.into_iter().take(if is_whole { 2 } else { 1 }).filter_map(|key| self.value(key)).collect();
        (!blocks.is_empty()).then(|| blocks.join("\n"))
    }

    /// The scene, with the keys of `reveal` or `solution` on top of it.
    pub fn scene(&self, then: Option<&'static str>) -> Result<State> {
        let is_hidden = self.kind.is_question() && then.is_none();
        let state = self.state(self.code(!is_hidden), then.into_iter().flat_map(|key| self.lines(key)))?;
        Ok(State { results_hidden: is_hidden, ..state })
    }

    /// What a question or a claim is about: the scene with all of its code, and these keys on top of it.
    pub(super) fn asked_scene(&self, keys: Option<&Setting>) -> Result<State> {
        self.state(self.code(true), keys.into_iter())
    }

    /// The scene of a coding task, with this text in the editor.
    pub fn scene_with_code(&self, code: &str) -> Result<State> {
        self.state(Some(code.into()), std::iter::empty())
    }

    fn state<'a>(&'a self, code: Option<String>, more: impl Iterator<Item = &'a Setting>) -> Result<State> {
        let (lines, code): (Vec<_>, _) =
            (self.lines("show").chain(more).collect(), code.map(|it| format!("v=2&code={}", escaped(&it))));
        let state_of = |lines: &[&Setting]| {
            State::from_address(&separated(
                code.clone().into_iter().chain(lines.iter().map(|line| self.keys_of(line))),
                "&",
            ))
        };
        // A line may need those after it, so the one to blame is the first with which this very error appears.
        let blame = |error: Error| {
            let culprit = (0..lines.len()).find(|&last| state_of(&lines[..=last]).err().as_ref() == Some(&error));
            refusal(culprit.map_or(self.line, |culprit| lines[culprit].line), error)
        };
        let state = state_of(&lines).map_err(blame)?;
        let panels =
            if state.panels.is_empty() { State::from_address("panels=array,memory")?.panels } else { state.panels };
        Ok(State { panels, ..state })
    }

    /// The scene that the part opens with, given any answer that it has had.
    pub fn scene_after(&self, answer: Option<&str>) -> Option<State> {
        match (self.kind, answer) {
            (Kind::Code, Some(code)) => self.scene_with_code(code).or_else(|_| self.scene(None)).ok(),
            (kind, Some(_)) if kind.is_question() => self.scene(Some("reveal")).ok(),
            (Kind::Puzzle, Some(answer)) => self.scene_solved_by(answer).or_else(|| self.scene(None).ok()),
            _ => self.scene(None).ok(),
        }
    }

    /// The scene with a stored solution in it: `[VIEW, ]shape (…) strides (…) offset N`.
    pub fn scene_solved_by(&self, answer: &str) -> Option<State> {
        let (view, layout) = answer.rsplit_once("shape ")?;
        let value = match view.strip_suffix(", ") {
            Some(view) => format!("view={}", escaped(view)),
            None => format!("view=&shape={}", layout.replace(" strides ", "&strides=").replace(" offset ", "&offset=")),
        };
        let mut solved = self.clone();
        solved.settings.push(Setting { key: "show", value, line: self.line });
        solved.scene(None).ok()
    }

    pub(super) fn fact(&self, question: &str, state: &State) -> Result<String> {
        let Some(scene) = self.as_first_released.then(|| Scene::new(state.subject.clone(), state.walk.clone(), false))
        else {
            return fact(question, state);
        };
        match (question.trim().parse(), &scene.plan.method) {
            (Ok(Fact::Threads), Method::Vector(_)) => {
                let shared = Plan::new(&scene.plan.job, Target::Threads, &scene.tuning());
                shared.threads().map_or_else(|| fact(question, state), |threads| Ok(threads.value.to_string()))
            }
            (Ok(Fact::Results), Method::Gpu(_)) => fact(
                question,
                &State { walk: Walk { walker: Target::Odometer, ..state.walk.clone() }, ..state.clone() },
            ),
            _ => fact(question, state),
        }
    }

    /// What the scene has in place of this goal, if it misses it.
    pub(super) fn miss<'a>(&self, goal: &'a Setting, scene: &State) -> Result<Option<(&'a str, String)>> {
        let malformed = || ErrorCode::ParseError.because(format!("a {} is written as fact = value", goal.key));
        let (question, wanted) = goal.value.split_once('=').ok_or_else(malformed)?;
        let actual = self.fact(question, scene)?;
        Ok((!same(&actual, wanted)).then(|| (question.trim(), actual)))
    }

    /// The first goal that the scene misses, with what the scene has in its place.
    pub fn missed_goal(&self, scene: &State) -> Result<Option<(&str, String)>> {
        self.lines("goal").find_map(|goal| self.miss(goal, scene).transpose()).transpose()
    }
}

impl Lesson {
    /// The parts that take an answer, with their places.
    pub fn asked(&self) -> impl Iterator<Item = (usize, &Part)> {
        self.parts.iter().enumerate().filter(|(_, part)| part.kind != Kind::Play && part.mistake.is_none())
    }

    /// How long its author expects it to take.
    pub fn minutes(&self) -> Option<u32> {
        self.opening.value("minutes")?.parse().ok()
    }

    /// Whether the opening text can stand beside this part: it is about no array, or about the one that the part shows.
    pub fn opening_fits(&self, place: usize) -> bool {
        let array =
            |part: &Part| part.scene(None).ok().map(|state| (state.subject.view(), state.subject.base().shape()));
        let names_an_array =
            self.opening.lines("show").any(|show| show.keys().split('&').any(|it| it.starts_with("shape=")));
        !names_an_array || array(&self.parts[place]) == array(&self.parts[0])
    }
}
