//! What the four planners share: a nest of loops, ways to change it, and the record of each change.

use std::ops::Range;

use super::loops::{Loop, Member, Verdict};
use crate::job::{Job, Operand, PerOperand};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// One loop for each axis.
    Start,
    /// Kept axes go before reduced ones.
    Split,
    DropUnitAxes(Vec<usize>),
    /// These axes are walked from their ends, so that the offset rises.
    Flip(Vec<usize>),
    /// These axes are turned round, so that of two equal values the one that wins a tie comes first.
    FlipForTies(Vec<usize>),
    /// The loops are put in a new order, by this rule.
    Order(&'static str),
    Test {
        outer: Loop,
        inner: Loop,
        verdict: Verdict,
    },
    /// No merge is tried, for this reason.
    Skip(&'static str),
}

/// A decision, and the loops as it leaves them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stage {
    pub decision: Decision,
    pub loops: Vec<Loop>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repartition {
    /// Outermost first.
    pub loops: Vec<Loop>,
    /// Where each operand is when every loop stands at zero.
    pub origin: PerOperand,
    pub stages: Vec<Stage>,
}

impl Repartition {
    pub(super) fn start(job: &Job) -> Self {
        let single = |(axis, &size): (usize, &u64)| {
            let members = vec![Member { axis, size, flipped: false }];
            Loop { size, strides: job.strides(axis), reduced: job.axes.contains(axis), members }
        };
        let loops = job.view.shape().iter().enumerate().map(single).collect();
        let mut started = Self { loops, origin: job.origin(), stages: Vec::new() };
        started.record(Decision::Start);
        started
    }

    /// Walks a loop from its other end, and gives its axes.
    pub(super) fn flip(&mut self, place: usize) -> Vec<usize> {
        let each = &mut self.loops[place];
        self.origin = self.origin + each.strides * (each.size as i64 - 1);
        each.strides = each.strides * -1;
        each.members.iter_mut().for_each(|member| member.flipped = !member.flipped);
        each.members.iter().map(|member| member.axis).collect()
    }

    pub(super) fn record(&mut self, decision: Decision) {
        self.stages.push(Stage { decision, loops: self.loops.clone() });
    }

    /// NumPy and PyTorch make a combination's result dense in the order of their loops, unless they are given one.
    pub(super) fn lay_result_out(&mut self, job: &Job) {
        if job.second.is_none() || job.destination().is_none_or(|destination| destination.is_given) {
            return;
        }
        let (mut strides, mut span) = (vec![0; self.loops.len()], 1);
        for each in self.loops.iter().rev() {
            strides[each.members[0].axis] = span;
            span *= each.size.max(1) as i64;
        }
        for each in self.stages.iter_mut().flat_map(|stage| &mut stage.loops).chain(&mut self.loops) {
            each.strides[Operand::Output] = strides[each.members[0].axis];
        }
    }

    pub(super) fn split(&mut self) {
        self.loops.sort_by_key(|each| each.reduced);
        self.record(Decision::Split);
    }

    pub(super) fn drop_unit_axes(&mut self) {
        let dropped: Vec<_> =
            self.loops.extract_if(.., |each| each.size == 1).map(|each| each.members[0].axis).collect();
        if !dropped.is_empty() {
            self.record(Decision::DropUnitAxes(dropped));
        }
    }

    /// Tests each pair of neighbours in `range`, from its last loop to its first, and merges those whose
    /// strides fit for all of `operands`.
    pub(super) fn merge(&mut self, range: Range<usize>, operands: &[Operand]) {
        for place in (range.start + 1..range.end).rev() {
            let (outer, inner) = (self.loops[place - 1].clone(), self.loops[place].clone());
            let verdict = outer.merges_with(&inner, operands);
            if verdict == Verdict::Merged {
                let members = [outer.members.as_slice(), &inner.members].concat();
                self.loops[place - 1] = Loop { size: outer.size * inner.size, members, ..self.loops.remove(place) };
            }
            self.record(Decision::Test { outer, inner, verdict });
        }
    }

    /// The places of the kept or the reduced loops, once they are split.
    pub fn side(&self, reduced: bool) -> Range<usize> {
        let kept = self.loops.iter().filter(|each| !each.reduced).count();
        if reduced { kept..self.loops.len() } else { 0..kept }
    }

    /// The coordinates of the element at which the loops stand at `counters`.
    pub fn coordinates(&self, counters: &[u64], rank: usize) -> Vec<u64> {
        let mut coordinates = vec![0; rank];
        for (each, &counter) in self.loops.iter().zip(counters) {
            each.members.iter().rev().fold(counter, |rest, member| {
                let at = rest % member.size;
                coordinates[member.axis] = if member.flipped { member.size - 1 - at } else { at };
                rest / member.size
            });
        }
        coordinates
    }

    /// Where each operand is when the loops stand at `counters`.
    pub fn offsets(&self, counters: &[u64]) -> PerOperand {
        self.loops.iter().zip(counters).fold(self.origin, |at, (each, &counter)| at + each.strides * counter as i64)
    }

    /// Where each loop stands at the element with these coordinates.
    pub fn counters(&self, coordinates: &[u64]) -> Vec<u64> {
        let append = |counter: u64, member: &Member| {
            let at = coordinates[member.axis];
            counter * member.size + if member.flipped { member.size - 1 - at } else { at }
        };
        self.loops.iter().map(|each| each.members.iter().fold(0, append)).collect()
    }
}

/// The operands by whose strides NumPy and PyTorch order their loops, the first to be asked first.
pub(super) fn deciders(job: &Job) -> Vec<Operand> {
    match (job.destination(), &job.second) {
        (Some(_), None) => vec![Operand::Output],
        (Some(destination), _) if destination.is_given => vec![Operand::Output, Operand::Input, Operand::Second],
        _ => Operand::INPUTS.into(),
    }
}
