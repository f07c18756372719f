//! The lesson format, which `docs/teaching.md` describes. Teachers' files hold it, so it is promised.

use stridelab::internals::{Result, quoted};
use stridelab::{Error, ErrorCode};

use super::facts::{fact, same};
use crate::builder::Section;
use crate::explore::Scene;
use crate::state::State;

pub const LONGEST_LESSON: usize = 1 << 16;
const MARK: &str = "stridelab-lesson";
const VERSION: &str = "1";
const MOST_PARTS: usize = 40;
const KEYS: [&str; 7] = ["show", "reveal", "answer", "controls", "goal", "solution", "solved"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Predict,
    Puzzle,
    #[default]
    Play,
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
    settings: Vec<(&'static str, String)>,
    line: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    pub title: String,
    pub paragraphs: Vec<String>,
    pub parts: Vec<Part>,
}

fn refusal(line: usize, message: impl std::fmt::Display) -> Error {
    ErrorCode::ParseError.because(format!("line {line} of the lesson: {message}"))
}

fn trimmed(line: &str) -> &str {
    line.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
}

impl Part {
    pub fn setting(&self, key: &'static str) -> impl Iterator<Item = &str> {
        self.settings.iter().filter(move |(own, _)| *own == key).map(|(_, value)| value.as_str())
    }

    /// The scene, with the keys of `reveal` or `solution` on top of it.
    pub fn scene(&self, then: Option<&'static str>) -> Result<State> {
        let keys: Vec<&str> = self.setting("show").chain(then.into_iter().flat_map(|key| self.setting(key))).collect();
        let state =
            State::from_address(&keys.iter().map(|keys| keys.trim_start_matches('#')).collect::<Vec<_>>().join("&"))?;
        let panels =
            if state.panels.is_empty() { State::from_address("panels=array,memory")?.panels } else { state.panels };
        Ok(State { panels, results_hidden: self.kind == Kind::Predict && then.is_none(), ..state })
    }

    /// The first goal that the scene misses, with what the scene has in its place.
    pub fn missed_goal(&self, scene: &Scene) -> Result<Option<(&str, String)>> {
        for goal in self.setting("goal") {
            let (question, wanted) = goal
                .split_once('=')
                .ok_or_else(|| ErrorCode::ParseError.because("a goal is written as fact = value"))?;
            let actual = fact(question, scene)?;
            if !same(&actual, wanted) {
                return Ok(Some((question.trim(), actual)));
            }
        }
        Ok(None)
    }

    /// Asks the engine, so that no answer has to be taken on trust.
    fn check(&mut self) -> Result<()> {
        let fail = |message: String| Err(ErrorCode::ParseError.because(message));
        let staged = |then| self.scene(then).map(|state| Scene::new(state.subject, state.walk, false));
        let scene = staged(None)?;
        match self.kind {
            Kind::Play => {}
            Kind::Predict => {
                self.scene(Some("reveal"))?;
                let Some(question) = self.setting("answer").last() else {
                    return fail("a prediction needs an answer: line".into());
                };
                let answer = fact(question, &scene)?;
                let mut matching = (0..self.choices.len()).filter(|&place| same(&answer, &self.choices[place].0));
                match (matching.next(), matching.next()) {
                    (Some(only), None) => self.right = only,
                    _ => {
                        return fail(format!(
                            "the engine's answer is {}, which must be exactly one of the choices",
                            quoted(&answer)
                        ));
                    }
                }
            }
            Kind::Puzzle if self.missed_goal(&scene)?.is_none() => {
                return fail("a puzzle needs a goal: that its scene does not meet yet".into());
            }
            Kind::Puzzle => {
                if let Some((question, actual)) = self.missed_goal(&staged(Some("solution"))?)? {
                    return fail(format!(
                        "the solution: line misses a goal, since its {question} is {}",
                        quoted(&actual)
                    ));
                }
            }
        }
        Ok(())
    }
}

impl Lesson {
    pub fn is_one(text: &str) -> bool {
        trimmed(text).get(..MARK.len()).is_some_and(|start| start.eq_ignore_ascii_case(MARK))
    }

    /// Reads a lesson and works out its answers.
    pub fn read(text: &str) -> Result<Self> {
        let mut lesson = Self::outline(text)?;
        lesson.parts.iter_mut().try_for_each(|part| part.check().map_err(|error| refusal(part.line, error)))?;
        Ok(lesson)
    }

    /// Reads a lesson, and leaves `right` unset.
    pub fn outline(text: &str) -> Result<Self> {
        if text.len() > LONGEST_LESSON {
            return Err(
                ErrorCode::TooLarge.because(format!("the lesson is longer than the limit of {LONGEST_LESSON} bytes"))
            );
        }
        let text = text.replace("\r\n", "\n");
        let mut lines = (1..).zip(text.split(['\n', '\r']).map(trimmed)).skip_while(|(_, line)| line.is_empty());
        let (number, first) = lines.next().unwrap_or((1, ""));
        if !Self::is_one(first) || trimmed(&first[MARK.len()..]) != VERSION {
            return Err(refusal(
                number,
                format!(
                    "expected \"{MARK} {VERSION}\", which is the version that this release reads, not {}",
                    quoted(first)
                ),
            ));
        }
        // The lesson's own text and settings are gathered as a first part.
        let (mut title, mut parts, mut continues) = (String::new(), vec![Part::default()], false);
        for (number, line) in lines {
            if let Some(heading) = line.strip_prefix("##") {
                parts.push(begin(heading, &parts[0], number)?);
                continues = false;
            } else if let Some(heading) = line.strip_prefix('#') {
                (title, continues) = (heading.trim().into(), false);
            } else if let Some(part) = parts.last_mut() {
                continues = take_line(part, line, continues).map_err(|error| refusal(number, error))?;
            }
        }
        let paragraphs = parts.remove(0).paragraphs;
        match parts.len() {
            _ if title.is_empty() => Err(refusal(number + 1, "there is no title; write one as # Title")),
            1..=MOST_PARTS => Ok(Self { title, paragraphs, parts }),
            count => Err(refusal(
                number,
                format!("there are {count} parts; write 1 to {MOST_PARTS}, each under a ## heading"),
            )),
        }
    }
}

fn begin(heading: &str, shared: &Part, line: usize) -> Result<Part> {
    let (kind, prompt) = heading.split_once(':').unwrap_or((heading, ""));
    let kind = match kind.trim().to_ascii_lowercase().as_str() {
        "predict" => Kind::Predict,
        "puzzle" => Kind::Puzzle,
        "play" => Kind::Play,
        _ => {
            return Err(refusal(
                line,
                format!("a part starts with Predict:, Puzzle: or Play:, not {}", quoted(kind.trim())),
            ));
        }
    };
    Ok(Part {
        kind,
        prompt: prompt.trim().into(),
        settings: shared.settings.clone(),
        controls: shared.controls.clone(),
        line,
        ..Part::default()
    })
}

/// Says whether the next line may continue this one.
fn take_line(part: &mut Part, line: &str, continues: bool) -> Result<bool> {
    let setting = line.split_once(':').and_then(|(key, value)| {
        Some((KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(key.trim()))?, value.trim()))
    });
    match (setting, line.strip_prefix(['-', '–', '•']).filter(|rest| rest.starts_with(char::is_whitespace))) {
        (Some(("controls", names)), _) => {
            part.controls =
                names.split([',', ' ']).filter(|name| !name.is_empty()).map(str::parse).collect::<Result<_>>()?;
        }
        (Some((key, value)), _) => part.settings.push((key, value.into())),
        (_, Some(choice)) if part.kind == Kind::Predict => {
            let (label, why) = choice
                .split_once(':')
                .ok_or_else(|| ErrorCode::ParseError.because("a choice is written as - label: explanation"))?;
            part.choices.push((label.trim().into(), why.trim().into()));
            return Ok(true);
        }
        _ if line.is_empty() => {}
        _ => {
            match part.choices.last_mut().map(|(_, why)| why).or(part.paragraphs.last_mut()).filter(|_| continues) {
                Some(text) => text.extend([" ", line]),
                None => part.paragraphs.push(line.into()),
            }
            return Ok(true);
        }
    }
    Ok(false)
}
