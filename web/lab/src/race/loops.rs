//! What came of racing a person's own loops. A worker compiles and times them, so the results travel as JSON.

use serde::{Deserialize, Serialize};
use stridelab::code::Reading;
use stridelab::code::routine::{Compiled, Compiling, Ending};
use stridelab::error::Result;

use super::outcome::{Check, Outcome, Timed};
use crate::sentences::code::tally::verdict;
use crate::state::Script;

/// The turns that a loop's `while`s may take in one run: a second or two.
const MOST_TURNS: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RacedLoop {
    pub line: usize,
    /// `None` if it did not get to its end.
    pub timed: Option<Timed>,
    /// Whether its assert holds, if it has one that could be checked.
    pub holds: Option<bool>,
    pub verdict: String,
}

impl RacedLoop {
    pub fn outcome(&self) -> Outcome {
        let check = self.holds.map(|agrees| Check { agrees, error: agrees.then_some(0.0) });
        self.timed.map_or(Outcome::Refused(self.verdict.clone()), |timed| Outcome::Timed(Timed { check, ..timed }))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RacedLoops {
    /// At its racing size.
    pub code: String,
    pub loops: Vec<RacedLoop>,
}

/// Reads the code with each loop compiled. `time` runs a module, and gives how it ended and how long it takes.
pub fn race_loops(code: &str, time: &mut dyn FnMut(Compiled<'_>) -> Reading<(i32, Timed)>) -> Result<Vec<RacedLoop>> {
    let mut times = Vec::new();
    let host = |compiled: Compiled<'_>| {
        let line = compiled.line;
        let (ending, timed) = time(compiled)?;
        times.push((line, timed));
        Ok(ending)
    };
    let script = Script::read_on(code, &mut Compiling::new(MOST_TURNS, host))?;
    let outline = Script::outline(code)?;
    let each = |own: usize| {
        let line = outline.run_of(own)?.routine.line;
        let statement = script.program.statements.get(own);
        let Some(run) = statement.and_then(|_| script.run_of(own)) else {
            let (at, stop) = script.program.stops().take_while(|(it, _)| it.lines.start <= line).last()?;
            return Some(RacedLoop {
                line,
                timed: None,
                holds: None,
                verdict: format!("Not run. Line {}: {}.", at.line_of(stop), stop.error),
            });
        };
        let timed = times.iter().find(|it| it.0 == line).filter(|_| run.ending == Ending::Finished).map(|it| it.1);
        let is_skipped = |line| script.program.stops().any(|(it, stop)| it.lines.start == line && !stop.raises());
        let holds =
            script.assert_after(own).filter(|assert| !is_skipped(assert.lines.start)).map(|assert| !assert.raises());
        Some(RacedLoop { line, timed, holds, verdict: verdict(&script, own) })
    };
    Ok((0..outline.program.statements.len()).filter_map(each).collect())
}
