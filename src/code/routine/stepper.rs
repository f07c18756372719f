//! Runs a routine one instruction at a time, and records its first reads and writes.

use std::ops::ControlFlow::{self, Break, Continue};

use super::form::{Instruction, Routine, Wire, convert};
use super::machine::{Access, Ending, Initial, Machine, Ran};
use super::written::Written;
use crate::code::stop::Reading;
use crate::ops::Number;
use crate::trace::{Cache, CacheModel, Totals};

pub const MOST_ACCESSES: u64 = 10_000_000;
/// Enough for a transpose of 32 × 32, and the most variables and items of lists that each step keeps.
const MOST_STEPS: usize = 2500;
const MOST_SHOWN: usize = 32;

pub struct Stepper {
    fuel: u64,
    /// If there is one, each routine starts with it empty, and leaves its line and its totals.
    pub cache: Option<CacheModel>,
    pub totals: Vec<(usize, Totals)>,
}

impl Stepper {
    /// For a few milliseconds, so that a person can go on typing.
    pub fn quick() -> Self {
        Self { fuel: 400_000, cache: None, totals: Vec::new() }
    }

    /// For a fraction of a second, in which a lesson's task is judged.
    pub fn for_a_task() -> Self {
        Self { fuel: MOST_ACCESSES, ..Self::quick() }
    }

    /// For some seconds, which only a worker can spare.
    pub fn patient() -> Self {
        Self { fuel: 30 * MOST_ACCESSES, ..Self::quick() }
    }
}

impl Machine for Stepper {
    fn run(&mut self, routine: &Routine, initial: Initial<'_>) -> Reading<Ran> {
        let mut state = State {
            routine,
            initial,
            registers: routine.registers.iter().map(|register| register.initial).collect(),
            ran: Ran { written: routine.memories.iter().map(|_| Written::default()).collect(), ..Ran::default() },
            cache: self.cache.map(Cache::new),
            fuel: self.fuel,
            endless_line: None,
        };
        if let Break(Exit::End(ending)) = state.block(&routine.body) {
            state.ran.ending = ending;
        }
        self.fuel = state.fuel;
        self.totals.extend(state.cache.as_ref().map(|cache| (routine.line, cache.totals)));
        Ok(Ran { variables: state.variables(usize::MAX), ..state.ran })
    }

    fn fuel(&mut self) -> &mut u64 {
        &mut self.fuel
    }
}

enum Exit {
    Leave(usize),
    End(Ending),
}

struct State<'a> {
    routine: &'a Routine,
    initial: Initial<'a>,
    registers: Vec<Number>,
    ran: Ran,
    cache: Option<Cache>,
    fuel: u64,
    /// The innermost `while` in hand, which is likelier to be at fault than a `for` inside it.
    endless_line: Option<usize>,
}

impl State<'_> {
    fn integer(&self, wire: Wire) -> i64 {
        self.registers[wire].to_i64()
    }

    fn variables(&self, most: usize) -> Vec<Option<Number>> {
        let all = self.routine.variables.iter().take(most);
        all.map(|it| (self.integer(it.is_set) != 0).then_some(self.registers[it.value])).collect()
    }

    fn fault<T>(&self, fault: usize) -> ControlFlow<Exit, T> {
        let values = self.routine.faults[fault].values.iter().map(|&wire| self.registers[wire]).collect();
        Break(Exit::End(Ending::Fault(fault, values)))
    }

    fn block(&mut self, body: &[Instruction]) -> ControlFlow<Exit> {
        self.fuel = self.fuel.saturating_sub(body.len() as u64);
        for instruction in body {
            let (to, value) = match *instruction {
                Instruction::Move { to, from } => (to, convert(self.registers[from], self.routine.registers[to].dtype)),
                Instruction::Apply { operator, to, operands: [a, b] } => {
                    (to, operator.apply(self.registers[a], self.registers[b], self.routine.registers[to].dtype))
                }
                Instruction::Checked { operator, to, operands: [a, b], fault } => {
                    let Some(result) = operator.checked(self.integer(a), self.integer(b)) else {
                        return self.fault(fault);
                    };
                    (to, Number::Int(result))
                }
                Instruction::Select { to, test, choices } => {
                    (to, self.registers[choices[usize::from(self.integer(test) == 0)]])
                }
                Instruction::Index { to, index, size, fault } => match (self.integer(index), size as i64) {
                    (index, size) if (-size..size).contains(&index) => {
                        (to, Number::Int(if index < 0 { index + size } else { index }))
                    }
                    _ => return self.fault(fault),
                },
                Instruction::Load { to, site } => (to, self.access(site, None)),
                _ => {
                    self.control(instruction)?;
                    continue;
                }
            };
            self.registers[to] = value;
        }
        Continue(())
    }

    fn control(&mut self, instruction: &Instruction) -> ControlFlow<Exit> {
        let (label, exit) = match *instruction {
            Instruction::Fail { when, fault } if self.integer(when) != 0 => return self.fault(fault),
            Instruction::Leave { when, label } if self.integer(when) != 0 => return Break(Exit::Leave(label)),
            Instruction::Store { site, from } => {
                self.access(site, Some(self.registers[from]));
                return Continue(());
            }
            Instruction::Block { label, ref body } => (label, self.block(body)),
            Instruction::Repeat { label, line, may_be_endless, ref body } => {
                (label, self.repeat(body, line, may_be_endless))
            }
            _ => return Continue(()),
        };
        if matches!(exit, Break(Exit::Leave(left)) if left == label) { Continue(()) } else { exit }
    }

    fn repeat(&mut self, body: &[Instruction], line: usize, may_be_endless: bool) -> ControlFlow<Exit> {
        let outer = self.endless_line;
        self.endless_line = may_be_endless.then_some(line).or(outer);
        let exit = loop {
            if self.fuel == 0 || self.ran.accesses > MOST_ACCESSES {
                break Exit::End(Ending::Unfinished(self.endless_line.unwrap_or(line)));
            }
            self.fuel -= 1;
            if let Break(exit) = self.block(body) {
                break exit;
            }
        };
        self.endless_line = outer;
        Break(exit)
    }

    fn read(&self, memory: usize, offset: i64) -> Number {
        self.ran.written[memory].get(offset as usize).unwrap_or_else(|| (self.initial)(memory, offset))
    }

    fn access(&mut self, number: usize, stored: Option<Number>) -> Number {
        let site = &self.routine.sites[number];
        let offset = self.integer(site.offset);
        let value = stored.unwrap_or_else(|| self.read(site.memory, offset));
        if stored.is_some() {
            self.ran.written[site.memory].set(offset as usize, value);
        }
        if site.array.is_none() {
            return value;
        }
        self.ran.accesses += 1;
        if let Some(cache) = &mut self.cache {
            cache.touch(site.memory, offset, self.routine.memories[site.memory].dtype.size() as u64);
        }
        if self.ran.steps.len() < MOST_STEPS {
            let coordinates = site.coordinates.iter().map(|&wire| self.integer(wire) as u64).collect();
            let listed =
                (0..self.routine.listed.len().min(MOST_SHOWN)).map(|at| self.read(0, at as i64).to_i64()).collect();
            self.ran.steps.push(Access {
                site: number,
                offset,
                coordinates,
                value,
                variables: self.variables(MOST_SHOWN),
                listed,
            });
        }
        value
    }
}
