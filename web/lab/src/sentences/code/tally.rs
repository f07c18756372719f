//! All that comes of running the code to its end. For long loops a worker makes it, so it travels as JSON.

use serde::{Deserialize, Serialize};
use stridelab::code::routine::{Ending, MOST_ACCESSES, Stepper};
use stridelab::code::{Cause, Outcome};
use stridelab::error::Result;
use stridelab::trace::CacheModel;

use super::facts::{Facts, all_facts};
use crate::state::Script;
use crate::words::format::grouped;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoopTally {
    pub line: usize,
    pub accesses: u64,
    /// In the order of `Miss`.
    pub misses: [u64; 3],
    pub is_finished: bool,
    pub verdict: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub loops: Vec<LoopTally>,
    pub facts: Facts,
}

impl Tally {
    pub fn new(text: &str, model: CacheModel, mut stepper: Stepper) -> Result<Self> {
        stepper.cache = Some(model);
        let script = Script::read_on(text, &mut stepper)?;
        let each = |statement: usize| {
            let run = script.run_of(statement)?;
            let &(line, totals) = stepper.totals.iter().find(|(line, _)| *line == run.routine.line)?;
            let is_finished = !matches!(run.ending, Ending::Unfinished(_));
            Some(LoopTally {
                line,
                accesses: totals.accesses,
                misses: totals.misses,
                is_finished,
                verdict: verdict(&script, statement),
            })
        };
        Ok(Self { loops: (0..script.program.statements.len()).filter_map(each).collect(), facts: all_facts(&script) })
    }

    pub fn of_line(&self, line: usize) -> Option<&LoopTally> {
        self.loops.iter().find(|own| own.line == line)
    }
}

/// How a loop has ended, and what its assert has found.
pub fn verdict(script: &Script, statement: usize) -> String {
    let Some(run) = script.run_of(statement) else { return String::new() };
    match (run.trouble(), script.assert_after(statement).map(|assert| (assert.lines.start, &assert.outcome))) {
        (Some((line, _)), _) if run.accesses > MOST_ACCESSES => {
            format!(
                "Line {line} was still looping after {} reads and writes, which is as far as this page counts.",
                grouped(MOST_ACCESSES)
            )
        }
        (Some((line, stop)), _) if *stop.cause == Cause::OutOfFuel => {
            format!("Line {line} may loop for ever, so it was stopped.")
        }
        (Some((line, stop)), _) => format!("Line {line} stops: {}.", stop.error),
        (_, Some((line, Outcome::Stopped(stop)))) if stop.raises() => format!("On line {line} {}.", stop.error),
        (_, Some((line, Outcome::Stopped(stop)))) => format!("Line {line} is not checked: {}.", stop.error),
        (_, Some(_)) => "The answer is right.".into(),
        _ => "Add an assert to check the answer.".into(),
    }
}
