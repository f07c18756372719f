//! A text with its reading, and the hue of every axis in it.

use std::sync::Arc;

use stridelab::code::routine::{Machine, Run, Skipping, Stepper};
use stridelab::code::{Array, ArrayId, Cause, Library, Made, Outcome, Program, Span, Statement};
use stridelab::error::Result;
use stridelab::layout::lined_up;

use crate::state::axis::HUES;

#[derive(Debug)]
pub struct Script {
    pub text: String,
    pub program: Program,
    /// For each array. An axis keeps its hue through every view.
    pub(super) hues: Vec<Vec<usize>>,
}

/// The rest follows from the text.
impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Script {
    pub fn read(text: &str) -> Result<Arc<Self>> {
        Self::read_on(text, &mut Stepper::quick())
    }

    /// With its loops left out, so that the layouts after a long one are known too.
    pub fn outline(text: &str) -> Result<Arc<Self>> {
        Self::read_on(text, &mut Skipping::default())
    }

    pub fn read_on(text: &str, machine: &mut dyn Machine) -> Result<Arc<Self>> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (program, mut hues) = (Program::read_on(&text, machine)?, Vec::new());
        for array in &program.arrays {
            hues.push(hues_of(array, &hues));
        }
        Ok(Arc::new(Self { text, program, hues }))
    }

    /// Whether the reading has stopped short of a loop's end or of an assert, so that only a worker can finish it.
    pub fn is_cut_short(&self) -> bool {
        self.program.stops().any(|(_, stop)| *stop.cause == Cause::OutOfFuel)
    }

    /// The text with one part replaced.
    pub fn with(&self, span: &Span, part: &str) -> String {
        [&self.text[..span.start], part, &self.text[span.end..]].concat()
    }

    pub fn array(&self, array: ArrayId) -> &Array {
        &self.program.arrays[array]
    }

    pub fn library(&self, array: ArrayId) -> Library {
        self.array(array).traits.library.unwrap_or(Library::NumPy)
    }

    /// As it is written, in brackets if a call after it would not take all of it.
    pub fn operand(&self, span: &Span) -> String {
        let (text, mut depth) = (&self.text[span.clone()], 0);
        let is_loose = text.chars().any(|letter| {
            depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
            depth == 0 && "+-*/".contains(letter)
        });
        if is_loose { format!("({text})") } else { text.into() }
    }

    /// Its name, or else its code if that is short.
    pub fn label(&self, array: ArrayId) -> Option<&str> {
        let Array { name, place, .. } = self.array(array);
        name.as_deref().or(Some(&self.text[place.whole.clone()])).filter(|label| label.chars().count() <= 24)
    }

    /// The last statement that has this line.
    pub fn statement_at(&self, line: usize) -> Option<usize> {
        self.program.statements.iter().rposition(|statement| statement.lines.contains(&line))
    }

    /// The arrays of a statement that can be drawn, in the order that it makes them. Its result comes last.
    pub fn calls(&self, statement: &Statement) -> Vec<ArrayId> {
        if statement.run.is_some() {
            return Vec::new();
        }
        let mut calls: Vec<_> = statement
            .made
            .clone()
            .filter(|&array| self.array(array).made != Made::Scalar && !self.is_spare(statement, array))
            .collect();
        if let (Outcome::Arrays(results), true) = (&statement.outcome, calls.is_empty()) {
            calls.extend(results.first());
        }
        calls
    }

    /// The other of the values and indices that PyTorch's `max` gives in one pass.
    pub fn partner(&self, array: ArrayId) -> Option<ArrayId> {
        let call = |it: ArrayId| {
            self.program.arrays.get(it).filter(|it| matches!(it.made, Made::Reduce { .. })).map(|it| &it.place.call)
        };
        [array.wrapping_sub(1), array + 1]
            .into_iter()
            .find(|&other| call(array).is_some() && call(other) == call(array))
    }

    /// Of two partners only one is drawn and raced: the indices, unless the statement takes only the values.
    fn is_spare(&self, statement: &Statement, array: ArrayId) -> bool {
        let is_result = |it: &ArrayId| matches!(&statement.outcome, Outcome::Arrays(results) if results.contains(it));
        let is_used = |it: ArrayId| {
            is_result(&it) || (it..statement.made.end).any(|later| self.array(later).inputs().contains(&it))
        };
        self.partner(array).is_some_and(|other| (is_used(other), other) > (is_used(array), array))
    }

    /// The calls of a statement that go through elements.
    pub fn working_calls(&self, statement: &Statement) -> Vec<ArrayId> {
        let works = |array: &ArrayId| statement.made.contains(array) && self.does_work(*array);
        self.calls(statement).into_iter().filter(works).collect()
    }

    /// The run of a statement that goes through elements one by one, or that loops.
    pub fn run_of(&self, statement: usize) -> Option<&Run> {
        let own = &self.program.statements[statement];
        let is_worth_seeing =
            |run: &&Run| own.lines.len() > 1 || run.routine.sites.iter().any(|site| site.array.is_some());
        own.run.as_deref().filter(|_| !own.is_assert).filter(is_worth_seeing)
    }

    /// The loop that a statement is, or that it checks.
    pub fn loop_at(&self, statement: usize) -> Option<usize> {
        let earliest = if self.program.statements[statement].is_assert { 0 } else { statement };
        (earliest..=statement).rfind(|&own| self.run_of(own).is_some())
    }

    /// The first assert after a loop, unless another loop comes before that.
    pub fn assert_after(&self, statement: usize) -> Option<&Statement> {
        let later = (statement + 1..self.program.statements.len()).take_while(|&own| self.run_of(own).is_none());
        later.map(|own| &self.program.statements[own]).find(|own| own.is_assert)
    }

    /// The lines that do work which can be raced, each with its code.
    pub fn working_lines(&self) -> Vec<(usize, &str)> {
        let works = |statement: &&Statement| !statement.is_assert && !self.working_calls(statement).is_empty();
        let lines = self.program.statements.iter().filter(works);
        lines.map(|statement| (statement.lines.start, &self.text[statement.span.clone()])).collect()
    }

    /// Whether making the array goes through elements, as a view does not.
    pub fn does_work(&self, array: ArrayId) -> bool {
        !self.array(array).inputs().is_empty() && !self.array(array).is_view()
    }
}

fn hues_of(array: &Array, earlier: &[Vec<usize>]) -> Vec<usize> {
    let rank = array.view.rank();
    let inherited = |axis: usize| match &array.made {
        Made::New | Made::Scalar => None,
        Made::From(source, derived) => earlier[*source].get((*derived.origins.get(axis)?)?).copied(),
        Made::Combine(_, _, inputs) => {
            inputs.iter().filter(|&&it| earlier[it].len() == rank).find_map(|&it| lined_up(&earlier[it], rank, axis))
        }
        Made::Reduce { source, keepdims: true, .. } => Some(earlier[*source][axis]),
        Made::Reduce { source, axes, .. } => Some(axes.select(false, &earlier[*source])[axis]),
    };
    let mut hues: Vec<_> = (0..rank).map(inherited).collect();
    for axis in 0..rank {
        hues[axis] = hues[axis].or((0..HUES).find(|&hue| !hues.contains(&Some(hue))));
    }
    hues.into_iter().enumerate().map(|(axis, hue)| hue.unwrap_or(axis % HUES)).collect()
}
