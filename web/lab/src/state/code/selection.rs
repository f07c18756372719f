//! Which line and call are selected, and what is drawn for them.

use std::sync::Arc;

use stridelab::code::routine::Run;
use stridelab::code::{ArrayId, Outcome, Statement, Stop};
use stridelab::error::Result;

use super::script::Script;
use crate::state::subject::Subject;

#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub script: Arc<Script>,
    /// Counted from 1.
    pub line: usize,
    /// Which of the line's calls, if not its last.
    pub call: Option<usize>,
    /// While the selected line has nothing to draw, as when it is half typed, this is from before.
    pub drawn: Option<Drawn>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sight {
    /// The work that makes this array, and whether its values are the code's own.
    Work(ArrayId, bool),
    /// This array, beside its source if it is a view.
    Layout(ArrayId),
    /// The reads and writes of this statement, which is the selected one or the one that it checks.
    Loop(usize),
    /// Why the statement raises.
    Refusal,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Drawn {
    pub script: Arc<Script>,
    pub statement: usize,
    pub sight: Sight,
}

impl Drawn {
    fn new(script: &Arc<Script>, statement: usize, call: Option<usize>) -> Option<(Self, Subject)> {
        let own = &script.program.statements[statement];
        let calls = script.calls(own);
        let array = match (&own.outcome, call.and_then(|call| calls.get(call))) {
            (_, Some(&array)) => array,
            _ if let Some(own) = script.loop_at(statement) => {
                let drawn = Self { script: script.clone(), statement, sight: Sight::Loop(own) };
                return Some((
                    drawn.clone(),
                    drawn.built().map_or_else(Subject::default, |array| script.layout(array)),
                ));
            }
            (Outcome::Stopped(stop), _) if stop.raises() => {
                let source =
                    stop.source.as_ref().map(|(source, _)| *source).or(script.program.arrays.len().checked_sub(1));
                let drawn = Self { script: script.clone(), statement, sight: Sight::Refusal };
                return Some((drawn, source.map_or_else(Subject::default, |source| script.layout(source))));
            }
            (Outcome::Stopped(_), _) => return None,
            _ => *calls.last()?,
        };
        let work = script.work(array).map(|(subject, is_exact)| (Sight::Work(array, is_exact), subject));
        let (sight, subject) = work.unwrap_or_else(|| (Sight::Layout(array), script.layout(array)));
        Some((Self { script: script.clone(), statement, sight }, subject))
    }

    pub fn statement(&self) -> &Statement {
        &self.script.program.statements[self.statement]
    }

    pub fn array(&self) -> Option<ArrayId> {
        if let Sight::Work(array, _) | Sight::Layout(array) = self.sight { Some(array) } else { None }
    }

    pub fn run(&self) -> Option<&Run> {
        if let Sight::Loop(own) = self.sight { self.script.run_of(own) } else { None }
    }

    pub fn stop(&self) -> Option<&Stop> {
        if let (Outcome::Stopped(stop), Sight::Refusal) = (&self.statement().outcome, self.sight) {
            Some(stop)
        } else {
            None
        }
    }

    /// The array whose axes the builder shows.
    pub fn built(&self) -> Option<ArrayId> {
        match self.sight {
            Sight::Work(array, _) => self.script.array(array).inputs().first().copied(),
            Sight::Layout(array) => Some(array),
            Sight::Loop(_) => {
                let sites = self.run()?.routine.sites.iter().filter_map(|site| Some((site.array?, site.is_write)));
                sites
                    .rev()
                    .max_by_key(|&(array, is_write)| (self.script.array(array).view.count(), !is_write))
                    .map(|it| it.0)
            }
            Sight::Refusal => self.stop()?.source.as_ref().map(|(source, _)| *source),
        }
    }
}

impl Code {
    /// With no line, the last that has something to draw is selected.
    pub fn read(text: &str, line: Option<usize>, call: Option<usize>) -> Result<(Self, Option<Subject>)> {
        Ok(Self::select(Script::read(text)?, line, call))
    }

    /// At its last line, with nothing drawn of it.
    pub fn unselected(text: &str) -> Option<Self> {
        Some(Self { script: Script::read(text).ok()?, line: text.lines().count(), call: None, drawn: None })
    }

    /// A line with nothing to draw shows the nearest before it, or else the last of all, as a line of sizes should.
    pub fn select(script: Arc<Script>, line: Option<usize>, call: Option<usize>) -> (Self, Option<Subject>) {
        let statements = &script.program.statements;
        let count =
            statements.iter().take_while(|statement| line.is_none_or(|line| statement.lines.start <= line)).count();
        let own = |statement: usize| call.filter(|_| statement + 1 == count);
        let (drawn, subject) = (0..count)
            .rev()
            .chain((count..statements.len()).rev())
            .find_map(|at| Drawn::new(&script, at, own(at)))
            .unzip();
        let last = drawn.as_ref().map(Drawn::statement).or(statements.last()).map(|statement| statement.lines.start);
        (Self { line: line.or(last).unwrap_or(1), call, drawn, script }, subject)
    }

    /// Whether what is drawn is the selected line, as the text now stands.
    pub fn is_current(&self) -> bool {
        self.drawn
            .as_ref()
            .is_some_and(|drawn| drawn.script == self.script && drawn.statement().lines.contains(&self.line))
    }

    /// Whether the selected line cannot be read, as it mostly cannot while it is being typed.
    pub fn is_unread(&self) -> bool {
        self.script.statement_at(self.line).is_some_and(|own| {
            let is_skipped =
                matches!(&self.script.program.statements[own].outcome, Outcome::Stopped(stop) if !stop.raises());
            // An assert after a long loop is left to a worker.
            let is_left = self.script.loop_at(own).is_some() && self.script.is_cut_short();
            is_skipped && self.script.run_of(own).is_none() && !is_left
        })
    }
}
