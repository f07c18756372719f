//! Two lines of code raced against each other. A line's time is that of all its calls.

use serde::{Deserialize, Serialize};
use stridelab::error::{Result, invalid};
use stridelab::plan::Target;

use super::heat::Heat;
use super::setup::{Setup, with_generated_values};
use super::why::odometer_does;
use crate::state::State;
use crate::words::format::figure;

/// A smaller lead may be noise.
const CLEARLY: f64 = 1.1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Duellist {
    pub line: usize,
    pub code: String,
    /// One for each call that does work.
    pub calls: Vec<Setup>,
    /// One for each call that has been timed.
    pub heats: Vec<Heat>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Duel(pub [Duellist; 2]);

impl Duellist {
    pub fn time(&self, backend: Target) -> Option<f64> {
        let times = self.heats.iter().map(|heat| heat.timed(backend).map(|timed| timed.median));
        times.sum::<Option<f64>>().filter(|_| self.heats.len() == self.calls.len())
    }

    /// Why the odometer takes as long as it does here.
    fn reason(&self) -> Option<String> {
        match self.calls.as_slice() {
            [only] => odometer_does(only),
            several => Some(format!("makes {} passes", several.len())),
        }
    }
}

impl Duel {
    pub const BACKENDS: [Target; 3] = [Target::Odometer, Target::Simd, Target::Threads];

    /// The selected line and the one that is set against it, if there is one. All calls grow by the same factor.
    pub fn new(state: &State) -> Option<Result<Self>> {
        let (drawn, against) = (state.drawn().filter(|_| !state.is_loop())?, state.against?);
        let (script, own) = (&drawn.script, drawn.statement().lines.start);
        let built = Setup::new(&State { race_size: Some(0), ..state.clone() });
        let factor = Setup::new(state).elements() as f64 / built.elements().max(1) as f64;
        let call = |array| {
            let (subject, _) = script.work(array).ok_or_else(|| invalid("one of the calls cannot be raced"))?;
            let setup = Setup { subject: with_generated_values(&subject), ..built.clone() };
            let grown = if factor == 1.0 { setup } else { setup.resized((setup.elements() as f64 * factor) as u64) };
            grown.job().map(|_| grown.as_recorded())
        };
        let duellist = |line: usize| {
            let working = script.working_lines().into_iter().find(|(own, _)| *own == line);
            let (_, code) = working.ok_or_else(|| invalid(format!("line {line} does no work")))?;
            let made = script.statement_at(line).map(|at| script.working_calls(&script.program.statements[at]));
            let calls = made.into_iter().flatten().map(call).collect::<Result<_>>()?;
            Ok(Duellist { line, code: code.into(), calls, heats: Vec::new() })
        };
        (against != own).then(|| Ok(Self([duellist(own)?, duellist(against)?])))
    }

    pub fn is_finished(&self) -> bool {
        self.0.iter().all(|side| side.heats.len() == side.calls.len())
    }

    pub fn is_of_the_same(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| (a.line, &a.code, &a.calls) == (b.line, &b.code, &b.calls))
    }

    /// The quicker side on a backend, and by how much.
    pub fn lead(&self, backend: Target) -> Option<(usize, f64)> {
        let (first, second) = (self.0[0].time(backend)?, self.0[1].time(backend)?);
        Some(if first <= second { (0, second / first) } else { (1, first / second) })
    }

    fn verdict(&self, backend: Target) -> Option<String> {
        Some(match self.lead(backend)? {
            (_, ..CLEARLY) => "the two lines are level".into(),
            (side, lead) => {
                format!("line {} is {}× as fast as line {}", self.0[side].line, figure(lead), self.0[1 - side].line)
            }
        })
    }

    pub fn headline(&self, busy: bool) -> (String, String) {
        let [a, b] = &self.0;
        let Some(verdict) = self.verdict(Target::Odometer).filter(|_| self.is_finished()) else {
            let detail = match () {
                () if busy => "The race is on.",
                () if self.is_finished() => "The odometer passed its time budget, so only the bars below can tell.",
                () => "Press Run. Each line's calls are timed in turn, and added up.",
            };
            return (format!("Line {} against line {}.", a.line, b.line), detail.into());
        };
        let why = a.reason().zip(b.reason()).map_or(String::new(), |(first, second)| {
            format!("In line {} it {first}; in line {} it {second}. ", a.line, b.line)
        });
        let tuned = self.verdict(Target::Simd).map_or(String::new(), |it| format!("On simd, {it}."));
        (format!("On the odometer, {verdict}."), why + &tuned)
    }
}
