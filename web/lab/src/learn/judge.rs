//! Judges a learner's code. It must leave what the author's solution leaves, on layouts that the learner has not seen
//! as well as on the one that is drawn, and meet the task's goals on each.

use serde::{Deserialize, Serialize};
use stridelab::error::{Result, invalid};

use super::attempt::Attempt;
use super::goal::Goal;
use super::lesson::{Kind, Lesson, Part, Setting, at_line, refusal};
use crate::words::format::counted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub is_solved: bool,
    /// What is wrong, or how it has fared.
    pub message: String,
    /// The first lines of the unseen layout on which it fails.
    pub layout: Option<String>,
    /// The author's words on a near miss that fails in just this way.
    pub advice: Option<String>,
}

impl Judgement {
    fn failed(message: String, layout: Option<&str>) -> Self {
        Self { is_solved: false, message, layout: layout.map(String::from), advice: None }
    }
}

/// One coding task, with its solution run on every layout.
pub struct Judge {
    part: Part,
    goals: Vec<Goal>,
    /// The lines that stand in for the first given ones, if any, and what the solution makes of them.
    trials: Vec<(Option<String>, Attempt)>,
}

impl Judge {
    pub fn new(part: &Part) -> Result<Self> {
        let goal = |goal: &Setting| goal.value.parse().map_err(|error| refusal(goal.line, error));
        let goals = part.lines("goal").map(goal).collect::<Result<_>>()?;
        let solution = part.lines("solution").next_back().ok_or_else(|| invalid("this part is no coding task"))?;
        let mut judge = Self { part: part.clone(), goals, trials: Vec::new() };
        for unseen in [None].into_iter().chain(part.lines("unseen").map(Some)) {
            let (layout, line) = (unseen.map(|it| it.value.clone()), unseen.unwrap_or(solution).line);
            let attempt = judge.attempt(layout.as_deref(), &solution.value);
            judge
                .trials
                .push((layout, attempt.map_err(|why| refusal(line, format!("the solution fails here: {why}")))?));
        }
        Ok(judge)
    }

    fn given(&self) -> &str {
        self.part.value("given").unwrap_or_default()
    }

    fn attempt(&self, layout: Option<&str>, body: &str) -> Result<Attempt> {
        let first = layout.unwrap_or_default().lines();
        let given: Vec<_> = first.clone().chain(self.given().lines().skip(first.count())).collect();
        Attempt::new(
            &given.join("\n"),
            body,
            self.part.value("result").unwrap_or_default(),
            self.part.scene(None)?.walk.cache,
        )
    }

    /// `text` is all that the editor holds.
    pub fn judge(&self, text: &str) -> Judgement {
        let (bare, count) = (|line: &str| line.split_whitespace().collect::<String>(), self.given().lines().count());
        let mut lines = text.lines().skip_while(|line| line.trim().is_empty());
        if !lines.by_ref().take(count).map(bare).eq(self.given().lines().map(bare)) {
            let which = if count == 1 { "line is".into() } else { format!("{count} lines are") };
            return Judgement::failed(format!("the first {which} given, and must stay as at the start"), None);
        }
        let judgement = self.judge_body(&lines.collect::<Vec<_>>().join("\n"));
        let is_alike = |(near, _): &(&Setting, _)| !judgement.is_solved && self.judge_body(&near.value) == judgement;
        Judgement { advice: self.near_misses().find(is_alike).and_then(|(_, why)| why.map(String::from)), ..judgement }
    }

    /// Each with the `why:` that follows it.
    fn near_misses(&self) -> impl Iterator<Item = (&Setting, Option<&str>)> {
        let settings = &self.part.settings;
        let why = |place: usize| settings.get(place + 1).filter(|next| next.key == "why").map(|why| why.value.as_str());
        settings.iter().enumerate().filter(|(_, it)| it.key == "near").map(move |(place, near)| (near, why(place)))
    }

    fn judge_body(&self, body: &str) -> Judgement {
        if let Some(word) = self.part.setting("without").flat_map(str::split_whitespace).find(|word| uses(body, word)) {
            return Judgement::failed(format!("this one is to be done without `{word}`"), None);
        }
        let mut attempts = Vec::new();
        // Right answers on every layout come before any goal.
        for (layout, solution) in &self.trials {
            match self
                .attempt(layout.as_deref(), body)
                .and_then(|attempt| attempt.agrees_with(solution).map(|()| attempt))
            {
                Ok(attempt) => attempts.push(attempt),
                Err(why) => return Judgement::failed(why.to_string(), layout.as_deref()),
            }
        }
        for (attempt, (layout, solution)) in attempts.iter().zip(&self.trials) {
            if let Some(why) = self.goals.iter().find_map(|goal| goal.shortfall(attempt, solution)) {
                return Judgement::failed(format!("the values are right, but {why}"), layout.as_deref());
            }
        }
        let unseen = match self.trials.len() - 1 {
            0 => String::new(),
            count => format!("It also works on {} that you have not seen.", counted(count, "layout")),
        };
        let figures: String = self.goals.iter().filter_map(|goal| goal.figure(&attempts[0])).collect();
        Judgement { is_solved: true, message: figures + &unseen, layout: None, advice: None }
    }

    /// The solution must pass, and neither the start nor any near miss may.
    fn check(&self) -> Result<()> {
        for setting in self.part.settings.iter().filter(|it| ["solution", "start", "near"].contains(&it.key)) {
            match (setting.key, self.judge_body(&setting.value)) {
                ("solution", Judgement { is_solved: false, message, .. }) => {
                    return Err(refusal(setting.line, format!("the solution fails: {message}")));
                }
                ("start" | "near", Judgement { is_solved: true, .. }) => {
                    return Err(refusal(setting.line, "this code solves the task, so it must be changed"));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// A name counts only whole. Comments and asserts do not count.
fn uses(body: &str, word: &str) -> bool {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut lines = body.lines().filter(|line| !line.starts_with("assert")).filter_map(|line| line.split('#').next());
    lines.any(|line| {
        if word.chars().all(is_name) { line.split(|it| !is_name(it)).any(|it| it == word) } else { line.contains(word) }
    })
}

impl Lesson {
    /// Runs the code of every coding task, which takes too long for the page's own thread.
    pub fn code_mistakes(&self) -> Vec<String> {
        let tasks = self.parts.iter().filter(|part| part.kind == Kind::Code && part.mistake.is_none());
        let mistakes = |part: &Part| {
            let why = "with no unseen: line, any code that fits this one layout passes";
            let too_easy = part.value("unseen").is_none().then(|| at_line(part.line, why));
            too_easy.into_iter().chain(Judge::new(part).and_then(|judge| judge.check()).err().map(|it| it.to_string()))
        };
        tasks.flat_map(mistakes).collect()
    }
}
