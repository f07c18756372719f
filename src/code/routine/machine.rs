//! What runs a routine, and what comes of that.

use super::form::{FaultKind, Routine};
use super::written::Written;
use crate::code::stop::{Cause, Reading, Stop};
use crate::error::{ErrorCode, quoted};
use crate::ops::Number;

/// What a memory holds at an offset before the routine starts.
pub type Initial<'a> = &'a dyn Fn(usize, i64) -> Number;

pub trait Machine {
    fn run(&mut self, routine: &Routine, initial: Initial<'_>) -> Reading<Ran>;

    /// The steps of work that the rest of the program may still take.
    fn fuel(&mut self) -> &mut u64;
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Finished,
    /// Which fault, and its values.
    Fault(usize, Vec<Number>),
    /// The fuel ran out in the loop on this line.
    Unfinished(usize),
}

/// One read or write of an element.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub site: usize,
    pub offset: i64,
    pub coordinates: Vec<u64>,
    pub value: Number,
    /// The first few, as they stand.
    pub variables: Vec<Option<Number>>,
    pub listed: Vec<i64>,
}

#[derive(Debug, Default)]
pub struct Ran {
    pub ending: Ending,
    pub variables: Vec<Option<Number>>,
    /// For each memory.
    pub written: Vec<Written>,
    /// The first accesses, and how many there were in all. Only stepping gives them.
    pub steps: Vec<Access>,
    pub accesses: u64,
}

/// What a statement keeps of its run.
#[derive(Debug)]
pub struct Run {
    pub routine: Routine,
    pub ending: Ending,
    pub variables: Vec<Option<Number>>,
    pub steps: Vec<Access>,
    pub accesses: u64,
}

impl Run {
    /// The line that it ended on, and why that was not its end.
    pub fn trouble(&self) -> Option<(usize, Stop)> {
        let (fault, values) = match &self.ending {
            Ending::Finished => return None,
            &Ending::Unfinished(line) => {
                let message = format!("the loop on line {line} was still running when it was stopped");
                return Some((line, Stop::from(ErrorCode::TooLarge.because(message)).because(Cause::OutOfFuel)));
            }
            Ending::Fault(fault, values) => (&self.routine.faults[*fault], values),
        };
        let stop = match &fault.kind {
            FaultKind::Outside { array: None, name, size, .. } => {
                Stop::raise(format!("index {} is outside {name}, which has {size} items", values[0]))
            }
            FaultKind::Outside { name, axis, size, .. } => {
                Stop::raise(format!("index {} is outside axis {axis} of {name}, whose size is {size}", values[*axis]))
            }
            FaultKind::DoesNotFit(dtype) => Stop::skip(format!("{} does not fit an element of {dtype}", values[0])),
            FaultKind::Overflow => Stop::skip("an integer overflows the 64 bits that it has here"),
            FaultKind::NegativePower => Stop::skip(format!("an integer to the power {} is no integer", values[0])),
            FaultKind::DivisionByZero => Stop::raise("division by zero"),
            FaultKind::StepOfZero => Stop::raise("the step of a range cannot be 0"),
            FaultKind::Unbound(name) => Stop::raise(format!("{} has no value yet", quoted(name))),
            FaultKind::Assertion => Stop::raise("the assert fails"),
        };
        Some((fault.line, stop.at(&fault.span)))
    }
}

/// Runs nothing, for a reading that needs only the layouts.
#[derive(Default)]
pub struct Skipping(u64);

impl Machine for Skipping {
    fn run(&mut self, routine: &Routine, _: Initial<'_>) -> Reading<Ran> {
        let variables = routine.variables.iter().map(|it| Some(routine.registers[it.value].initial)).collect();
        Ok(Ran { variables, written: routine.memories.iter().map(|_| Written::default()).collect(), ..Ran::default() })
    }

    fn fuel(&mut self) -> &mut u64 {
        &mut self.0
    }
}
