//! Holds a lesson to the engine's own answers.

use stridelab::error::{Result, quoted};

use super::facts::same;
use super::lesson::{Kind, Lesson, Part, Setting, at_line, refusal};
use super::typed::numbers_in;
use crate::state::{Section, State};

impl Lesson {
    /// Reads a lesson and works out its answers.
    pub fn read(text: &str) -> Result<Self> {
        let mut lesson = Self::outline(text)?;
        for part in lesson.parts.iter_mut().filter(|part| part.mistake.is_none()) {
            match part.check() {
                Ok(()) => {}
                Err(error) if lesson.version > 1 => part.mistake = Some(error.to_string()),
                Err(error) => {
                    part.read_as_first_released();
                    part.check().map_err(|_| error.clone())?;
                    lesson.remarks.push(format!("{error}. It is kept as an earlier release misread it"));
                }
            }
            if part.kind == Kind::Puzzle && part.controls.is_empty() {
                part.controls = part.needed_controls();
            }
        }
        if let Some(minutes) = lesson.opening.lines("minutes").next_back().filter(|_| lesson.minutes().is_none()) {
            lesson.remarks.push(at_line(minutes.line, "minutes takes a whole number"));
        }
        Ok(lesson)
    }

    /// Every mistake and likely mistake, each with its line. Code is held to its tasks apart, by `code_mistakes`.
    pub fn mistakes(&self) -> Vec<String> {
        let mut all: Vec<_> =
            self.parts.iter().filter_map(|part| part.mistake.clone()).chain(self.remarks.clone()).collect();
        // A line above the first part belongs to them all.
        all.dedup();
        all
    }
}

impl Part {
    /// Asks the engine, so that no answer has to be taken on trust.
    fn check(&mut self) -> Result<()> {
        self.scene(None)?;
        self.lines("claim").try_for_each(|claim| self.check_claim(claim))?;
        let scene = self.asked_scene(None)?;
        match self.kind {
            Kind::Play => Ok(()),
            Kind::Predict | Kind::Type | Kind::Click => self.right_choice(&scene).map(|right| self.right = right),
            Kind::Puzzle => self.check_puzzle(&scene),
            Kind::Code => match ["given", "result", "solution"].into_iter().find(|key| self.value(key).is_none()) {
                Some(key) => Err(refusal(self.line, format!("a coding task needs a {key}: line"))),
                None => Ok(()),
            },
        }
    }

    /// `FACT = VALUE`, and after `with` any keys that change the scene.
    fn check_claim(&self, claim: &Setting) -> Result<()> {
        let (said, keys) = claim.value.split_once(" with ").unwrap_or((&claim.value, ""));
        let [said, keys] = [said, keys].map(|value| Setting { value: value.into(), ..*claim });
        match self.miss(&said, &self.asked_scene(Some(&keys))?).map_err(|error| refusal(claim.line, error))? {
            Some((question, actual)) => {
                Err(refusal(claim.line, format!("the claim is false: {question} is {}", quoted(&actual))))
            }
            None => Ok(()),
        }
    }

    fn read_as_first_released(&mut self) {
        self.as_first_released = true;
        for choice in &mut self.choices {
            if let Some((label, rest)) = choice.0.split_once(':') {
                *choice = (label.trim().into(), format!("{}: {}", rest.trim(), choice.1));
            }
        }
    }

    fn right_choice(&self, scene: &State) -> Result<usize> {
        self.scene(Some("reveal"))?;
        let question = self.lines("answer").next_back();
        let question = question.ok_or_else(|| refusal(self.line, "a prediction needs an answer: line"))?;
        let answer = self.fact(&question.value, scene).map_err(|error| refusal(question.line, error))?;
        if self.kind != Kind::Predict
            && numbers_in(&answer).is_none_or(|all| self.kind == Kind::Click && all.len() != 1)
        {
            let wanted = if self.kind == Kind::Click { "a slot" } else { "numbers" };
            return Err(refusal(
                question.line,
                format!("the answer {} is not {wanted}; use Predict:", quoted(&answer)),
            ));
        }
        let mut matching = (0..self.choices.len()).filter(|&place| same(&answer, &self.choices[place].0));
        match (matching.next(), matching.next()) {
            (Some(only), None) => Ok(only),
            _ => Err(refusal(
                self.line,
                format!("the engine's answer is {}, which must be exactly one of the choices", quoted(&answer)),
            )),
        }
    }

    fn check_puzzle(&self, scene: &State) -> Result<()> {
        let first_miss = |scene: &State| {
            let miss = |goal| self.miss(goal, scene).map_err(|error| refusal(goal.line, error)).transpose();
            self.lines("goal").find_map(miss).transpose()
        };
        if first_miss(scene)?.is_none() {
            return Err(refusal(self.line, "a puzzle needs a goal: that its scene does not meet yet"));
        }
        let Some((question, actual)) = first_miss(&self.scene(Some("solution"))?)? else { return Ok(()) };
        Err(refusal(
            self.lines("solution").next_back().map_or(self.line, |solution| solution.line),
            format!("the solution: line misses a goal, since its {question} is {}", quoted(&actual)),
        ))
    }

    pub(super) fn is_solved_by_layout(&self) -> bool {
        let solution = self.scene(Some("solution")).ok().map(|state| state.subject.as_solution());
        solution
            .and_then(|it| self.scene_solved_by(&it))
            .is_some_and(|scene| matches!(self.missed_goal(&scene), Ok(None)))
    }

    /// The parts of the builder that reach a puzzle's solution.
    fn needed_controls(&self) -> Vec<Section> {
        let section = |pair: &str| match pair.split('=').next().unwrap_or_default() {
            "shape" | "strides" | "offset" | "axes" => Section::Layout,
            "view" => Section::View,
            "op" | "keepdims" | "p" | "ddof" | "condition" | "value" | "eps" => Section::Reduction,
            "dtype" | "data" | "seed" | "cells" => Section::Data,
            _ => Section::Walker,
        };
        let keys: Vec<String> = self.lines("solution").map(Setting::keys).collect();
        let needed: Vec<Section> = keys.iter().flat_map(|keys| keys.split_terminator('&')).map(section).collect();
        Section::ALL.iter().copied().filter(|section| needed.contains(section)).collect()
    }
}
