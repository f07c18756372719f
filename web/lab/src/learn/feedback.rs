//! What a learner is told about an answer.

use super::facts::same;
use super::judge::Judgement;
use super::lesson::{Kind, Part};
use super::markup::{marked, unmarked};
use crate::state::{State, Subject};
use crate::words::{Rich, rich, styled};

impl Part {
    /// The choice that a kept answer is, if any.
    pub fn choice_of(&self, answer: &str) -> Option<usize> {
        let find = |is_it: &dyn Fn(&str) -> bool| self.choices.iter().position(|(label, _)| is_it(label));
        find(&|label| label == answer).or_else(|| find(&|label| same(label, answer)))
    }

    /// Why the right choice is right, and why the one that was `asked` about, or else the learner's own, is not.
    pub fn explanation(&self, answer: &str, asked: Option<usize>) -> Vec<Rich> {
        let (guess, why) = (self.choice_of(answer), |number: usize| marked(&self.choices[number].1));
        let label = |number: usize| unmarked(&self.choices[number].0);
        let lead =
            if guess == Some(self.right) { "Right. ".into() } else { format!("The answer is {}. ", label(self.right)) };
        let wrong = asked.or(guess).filter(|&number| number != self.right);
        let why_not = wrong.map(|number| rich![styled("b ink", format!("Why not {}? ", label(number))), why(number)]);
        [rich![styled("b ink", lead), why(self.right)]].into_iter().chain(why_not).collect()
    }

    /// What is said of the code in the editor. `was_solved` says that some code has already counted.
    pub fn code_verdict(&self, judgement: &Judgement, was_solved: bool) -> Vec<Rich> {
        if judgement.is_solved {
            return vec![self.verdict(None, None), judgement.message.clone().into()];
        }
        let lead = if was_solved {
            rich![styled("mark", "Solved"), " earlier. As it is now: "]
        } else {
            styled("b ink", "Not yet: ")
        };
        let layout = judgement.layout.as_ref().map(|layout| {
            rich!["That is on a layout that you have not seen: ", styled("m ink", layout.replace('\n', "; "))]
        });
        let failure = rich![lead, marked(&judgement.message), "."];
        [failure].into_iter().chain(layout).chain(judgement.advice.as_deref().map(marked)).collect()
    }

    /// For slides: what stands for the answer, and the scene that shows it. A question gets nobody's guess.
    pub fn revealed(&self) -> Option<(String, State)> {
        match self.kind {
            _ if self.mistake.is_some() => None,
            Kind::Play => None,
            Kind::Code => {
                let code = format!("{}\n{}", self.value("given")?, self.value("solution")?);
                self.scene_with_code(&code).ok().map(|scene| (code, scene))
            }
            Kind::Puzzle => self.scene(Some("solution")).ok().map(|scene| (scene.subject.as_solution(), scene)),
            Kind::Predict | Kind::Type | Kind::Click => {
                self.scene(Some("reveal")).ok().map(|scene| ("–".into(), scene))
            }
        }
    }

    /// What keeps the scene from solving the puzzle, if anything does.
    pub fn shortfall(&self, scene: &State) -> Option<String> {
        let missed = match self.missed_goal(scene) {
            Ok(missed) => missed.map(|(question, actual)| format!("{}: {actual}", question.replace('_', " "))),
            Err(error) => Some(error.to_string()),
        };
        missed.map(|text| text.replace('-', "−"))
    }

    pub fn verdict(&self, shortfall: Option<String>, earlier_solution: Option<String>) -> Rich {
        match (shortfall, earlier_solution) {
            (None, _) => rich![styled("mark", "Solved."), " ", Rich::joined(self.setting("solved").map(marked), " ")],
            (Some(shortfall), None) => format!("Not yet ({shortfall}).").into(),
            (Some(shortfall), Some(solution)) => {
                rich![styled("mark", "Solved"), format!(" earlier, with {solution}. As it is now: {shortfall}.")]
            }
        }
    }
}

impl Subject {
    /// The layout as a puzzle's solution is stored, which `Part::scene_solved_by` reads back.
    pub fn as_solution(&self) -> String {
        let view = self.origin.as_ref().map_or(String::new(), |origin| format!("{}, ", origin.expression));
        format!("{view}{} offset {}", self.layout_line().text(), self.view().map_or(0, |view| view.offset()))
    }
}
