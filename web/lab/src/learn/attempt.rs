//! One run of some code after a task's given lines, and what can be measured of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use stridelab::code::routine::Stepper;
use stridelab::code::{Array, ArrayId, Cause, Made, Statement};
use stridelab::error::{Result, invalid};
use stridelab::layout::Order;
use stridelab::trace::{CacheModel, Totals};
use stridelab::walk::coordinates_of;

use crate::state::Script;
use crate::words::format::{grouped, listed, tuple, value};

const MOST_VALUES: u64 = 1 << 16;
/// Sums may be added in another order.
const TOLERANCE: f64 = 1e-5;

pub struct Attempt {
    script: Arc<Script>,
    name: String,
    result: ArrayId,
    /// The lines and the buffers that are given.
    given_lines: usize,
    given_buffers: usize,
    loops: Vec<(usize, Totals)>,
}

impl Attempt {
    /// Fails with what a learner should be told.
    pub fn new(given: &str, body: &str, name: &str, cache: CacheModel) -> Result<Self> {
        let mut stepper = Stepper::for_a_task();
        let given_buffers = Script::read_on(given, &mut Stepper::for_a_task())?.program.buffers.len();
        stepper.cache = Some(cache);
        let script = Script::read_on(&format!("{given}\n{body}"), &mut stepper)?;
        // An assert is the learner's own affair, unless it keeps later lines from running.
        let is_last = |statement: &Statement| script.text[statement.span.end..].trim().is_empty();
        let matters = |statement: &Statement| !statement.is_assert || (statement.raises() && !is_last(statement));
        if let Some((statement, stop)) = script.program.stops().find(|(statement, _)| matters(statement)) {
            let line = statement.line_of(stop);
            return Err(invalid(match *stop.cause {
                Cause::OutOfFuel => format!("line {line} was still looping when it was stopped"),
                _ if stop.raises() => format!("line {line} raises an error: {}", stop.error),
                _ => format!("line {line} cannot be read here: {}", stop.error),
            }));
        }
        let result =
            *script.program.names.get(name).ok_or_else(|| invalid(format!("there is no array called `{name}` yet")))?;
        Ok(Self {
            script,
            name: name.into(),
            result,
            given_lines: given.lines().count(),
            given_buffers,
            loops: stepper.totals,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn result(&self) -> &Array {
        self.script.array(self.result)
    }

    pub fn agrees_with(&self, solution: &Self) -> Result<()> {
        let (name, own, wanted) = (&self.name, &self.result().view, &solution.result().view);
        if own.shape() != wanted.shape() {
            return Err(invalid(format!(
                "`{name}` has the shape {}, and should have {}",
                tuple(own.shape()),
                tuple(wanted.shape())
            )));
        }
        let [Some(elements), Some(expected)] =
            [self, solution].map(|it| it.script.program.elements(it.result().buffer))
        else {
            return Err(invalid(format!("the values of `{name}` would take too long to work out")));
        };
        if own.count() > MOST_VALUES {
            return Err(invalid(format!(
                "`{name}` has more than the {} elements that are checked",
                grouped(MOST_VALUES)
            )));
        }
        for at in (0..own.count()).map(|flat| coordinates_of(flat, own.shape(), Order::C)) {
            let (got, right) = (elements.at(own.offset_of(&at)), expected.at(wanted.offset_of(&at)));
            let (x, y) = (got.to_f64(), right.to_f64());
            if !(x == y || (x.is_nan() && y.is_nan()) || (x - y).abs() <= TOLERANCE * y.abs()) {
                let place = if at.is_empty() { String::new() } else { format!("[{}]", listed(&at)) };
                return Err(invalid(format!(
                    "`{name}{place}` is {}, and should be {}",
                    value(got, 9),
                    value(right, 9)
                )));
            }
        }
        Ok(())
    }

    /// The buffer as it was made, before any loop wrote to it.
    fn origin(&self, array: &Array) -> usize {
        let earlier = |&buffer: &usize| self.script.program.buffers[buffer].source.overwritten();
        std::iter::successors(Some(array.buffer), earlier).last().unwrap_or(array.buffer)
    }

    /// The arrays that the learner's lines make.
    fn made(&self) -> impl Iterator<Item = ArrayId> {
        let own = self.script.program.statements.iter().filter(|it| it.lines.start > self.given_lines && !it.is_assert);
        own.flat_map(|statement| statement.made.clone()).filter(|&array| self.script.array(array).made != Made::Scalar)
    }

    pub fn is_view(&self) -> bool {
        self.origin(self.result()) < self.given_buffers
    }

    /// Whether single reads and writes did all the work, into the array that was given for it.
    pub fn is_by_loop(&self, solution: &Self) -> bool {
        let place = |attempt: &Self| (attempt.origin(attempt.result()), attempt.result().view.clone());
        let is_single = |&input: &ArrayId| self.script.array(input).view.count() == 1;
        let is_on_single_numbers = |array: ArrayId| {
            let own = self.script.array(array);
            // Indexing picks one element out of many, and reads no other.
            own.view.count() == 1 && (matches!(own.made, Made::From(..)) || own.inputs().iter().all(is_single))
        };
        place(self) == place(solution)
            && self.made().all(|array| !self.script.does_work(array) || is_on_single_numbers(array))
    }

    pub fn copies(&self) -> u64 {
        let copies =
            |&array: &ArrayId| self.script.does_work(array) && matches!(self.script.array(array).made, Made::From(..));
        self.made().filter(copies).count() as u64
    }

    /// Those of all the buffers that the learner's lines make.
    pub fn bytes(&self) -> u64 {
        let buffers: BTreeSet<_> = self.made().map(|array| self.origin(self.script.array(array))).collect();
        let new = buffers.range(self.given_buffers..).map(|&buffer| &self.script.program.buffers[buffer]);
        new.map(|buffer| buffer.length * buffer.dtype.size() as u64).sum()
    }

    /// A count over all the learner's loops.
    pub fn total(&self, count: fn(Totals) -> u64) -> u64 {
        self.loops.iter().filter(|(line, _)| *line > self.given_lines).map(|(_, totals)| count(*totals)).sum()
    }
}
