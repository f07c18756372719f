use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::step::{Scope, Step, Trace};
use crate::cpu::select::decode;
use crate::error::ErrorCode;
use crate::job::{Host, Operand, Task, unpaired};
use crate::plan::{Method, Movement, Plan};
use crate::walk::{Combining, Event, Probe, Reading, Running, Turn};

/// The probe that keeps steps, and the host that stops the walk once there are enough.
pub struct Recorder<'a> {
    plan: &'a Plan,
    limit: usize,
    overflowed: AtomicBool,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    steps: Vec<Step>,
    reduced_turn: Option<Turn>,
    kept_turns: Vec<Turn>,
    invocations: Vec<usize>,
    thread: u64,
    group: u64,
    second_pass: bool,
}

impl Log {
    fn accumulate(&mut self, output: u64, state: Running) {
        if let Some(Step { accumulators, .. }) = self.steps.last_mut() {
            accumulators.retain(|(other, _)| *other != output);
            accumulators.push((output, state));
        }
    }
}

/// The states of an event that are accumulators of outputs. Those of a lane, a quarter or an invocation are not.
fn accumulators_in(event: &Event) -> Vec<(u64, Running)> {
    match event {
        Event::Read { how: Reading::Single | Reading::Block | Reading::Rescan, elements, states } => {
            elements.iter().map(|element| element.output).zip(states.iter().copied()).collect()
        }
        Event::Combine {
            what: Combining::Lanes | Combining::Partials | Combining::Tree { distance: 2.., .. }, ..
        } => Vec::new(),
        Event::Combine { outputs, results: states, .. } | Event::Partials { outputs, states, .. } => {
            outputs.iter().copied().zip(states.iter().copied()).collect()
        }
        _ => Vec::new(),
    }
}

impl<'a> Recorder<'a> {
    pub fn new(plan: &'a Plan, limit: usize) -> Self {
        Self { plan, limit, overflowed: AtomicBool::new(false), log: Mutex::default() }
    }

    pub fn finish(&self) -> Trace {
        let steps = std::mem::take(&mut self.log.lock().unwrap_or_else(PoisonError::into_inner).steps);
        Trace { steps, complete: !self.satisfied() }
    }

    fn make_readable(&self, event: &mut Event) {
        let states: [&mut [Running]; 2] = match event {
            Event::Read { states, .. } | Event::Partials { states, .. } => [states, &mut []],
            Event::Combine { parts, results, .. } => [parts, results],
            Event::Accumulated { state, .. } => [std::slice::from_mut(state), &mut []],
            _ => return,
        };
        for state in states.into_iter().flatten() {
            if let Running::Sum(value)
            | Running::Product(value)
            | Running::Extreme(value)
            | Running::Winner { value, .. } = state
            {
                *value = decode(&self.plan.job, *value);
            }
            if let Running::Winner { index, .. } = state {
                *index *= self.plan.job.index_direction();
            }
        }
    }

    /// A fused reduction reads by paired offsets, or from its stage. Its steps give the first input's.
    fn unpair(&self, event: &mut Event) {
        let job = &self.plan.job;
        match event {
            _ if !job.is_fused() => {}
            Event::SubArray { start: offset, .. } | Event::Share { offset, .. } => *offset = unpaired(*offset)[0],
            Event::Read { elements, .. } => {
                elements.iter_mut().for_each(|element| element.offset = job.offsets(*element)[Operand::Input]);
            }
            _ => {}
        }
    }

    fn scope(&self, event: &Event, second_pass: bool) -> Scope {
        match (&self.plan.method, event) {
            (_, Event::Write { .. } | Event::Combine { what: Combining::Shares | Combining::Chunks { .. }, .. }) => {
                Scope::Output
            }
            (Method::Odometer(method), _) if method.movement.value == Movement::Scalar && method.threads.value > 1 => {
                Scope::Share
            }
            (Method::Vector(method), _) if method.grid.splits > 1 => Scope::Chunk,
            (Method::Gpu(method), _) if method.dispatch.second.is_some() && !second_pass => Scope::Workgroup,
            _ => Scope::Output,
        }
    }
}

impl Probe for Recorder<'_> {
    const WATCHING: bool = true;

    fn record(&self, mut event: Event) {
        let log = &mut *self.log.lock().unwrap_or_else(PoisonError::into_inner);
        self.make_readable(&mut event);
        self.unpair(&mut event);
        match &mut event {
            Event::Turn { reduced: true, turn } => return log.reduced_turn = Some(*turn),
            Event::Turn { reduced: false, turn } => return log.kept_turns.push(*turn),
            Event::Invocations(invocations) => return log.invocations = std::mem::take(invocations),
            Event::Accumulated { output, state } => return log.accumulate(*output, *state),
            Event::Share { thread, .. } => (log.thread, log.reduced_turn) = (*thread, None),
            Event::Chunk { chunk } => log.group = *chunk,
            Event::Workgroup { group, second_pass, .. } => (log.group, log.second_pass) = (*group, *second_pass),
            Event::SubArray { .. }
            | Event::Read { .. }
            | Event::Combine { .. }
            | Event::Partials { .. }
            | Event::Write { .. }
            | Event::Load { .. }
            | Event::Store { .. } => {}
        }
        if log.steps.len() == self.limit {
            return self.overflowed.store(true, Relaxed);
        }
        // A turn belongs to the read that it leads to.
        let reads = matches!(event, Event::Read { .. } | Event::Store { .. });
        let step = Step {
            accumulators: accumulators_in(&event),
            scope: self.scope(&event, log.second_pass),
            event,
            reduced_turn: log.reduced_turn.take_if(|_| reads),
            kept_turns: if reads { std::mem::take(&mut log.kept_turns) } else { Vec::new() },
            invocations: std::mem::take(&mut log.invocations),
            thread: log.thread,
            group: log.group,
            tick: log.steps.len(),
            rescaled: false,
        };
        log.steps.push(step);
    }

    fn satisfied(&self) -> bool {
        self.overflowed.load(Relaxed)
    }
}

impl Host for Recorder<'_> {
    fn wants_pause(&self, _: u64) -> bool {
        self.satisfied()
    }

    fn pause(&self) -> Task<'_, ()> {
        Box::pin(async { Err(ErrorCode::Cancelled.because("the trace is full")) })
    }

    fn now(&self) -> f64 {
        0.0
    }
}
