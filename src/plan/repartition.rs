//! What the four planners share: loops, the test for merging two of them, and the record of each decision.

use std::ops::Range;

use crate::layout::{Axes, View};
use crate::sorting::sort_few;

/// An axis inside a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub axis: usize,
    pub size: u64,
    /// Whether the loop walks the axis from its end.
    pub flipped: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub size: u64,
    pub stride: i64,
    pub reduced: bool,
    /// The step in the output if the loop is kept, or in the index if it is reduced.
    pub logical: i64,
    /// The axes that were merged into this loop, slowest first.
    pub members: Vec<Member>,
}

impl Loop {
    /// The stride that a loop just outside this one needs in order to continue it.
    pub fn span(&self) -> i64 {
        self.size as i64 * self.stride
    }

    pub fn logical_span(&self) -> i64 {
        self.size as i64 * self.logical
    }

    pub fn flip(&mut self) {
        self.stride = -self.stride;
        self.logical = -self.logical;
        self.members.iter_mut().for_each(|member| member.flipped = !member.flipped);
    }

    /// The verdict of a planner that asks only for the same kind and a stride that fits.
    pub fn fit_around(&self, inner: &Self) -> Verdict {
        match () {
            () if self.reduced != inner.reduced => Verdict::KindsDiffer,
            () if self.stride != inner.span() => Verdict::StrideDiffers,
            () => Verdict::Merged,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Merged,
    StrideDiffers,
    /// One loop is kept and the other reduced.
    KindsDiffer,
    /// The input strides fit, but not those of the output or of the index.
    LogicalDiffers,
}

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
    pub stages: Vec<Stage>,
}

impl Repartition {
    pub(super) fn start(view: &View, axes: Axes) -> Self {
        let single = |axis: usize| {
            let (size, reduced) = (view.shape()[axis], axes.contains(axis));
            let faster = (axis + 1..view.rank()).filter(|&other| axes.contains(other) == reduced);
            let logical = faster.map(|other| view.shape()[other].max(1) as i64).product();
            let members = vec![Member { axis, size, flipped: false }];
            Loop { size, stride: view.strides()[axis], reduced, logical, members }
        };
        let mut started = Self { loops: (0..view.rank()).map(single).collect(), stages: Vec::new() };
        started.record(Decision::Start);
        started
    }

    pub(super) fn record(&mut self, decision: Decision) {
        self.stages.push(Stage { decision, loops: self.loops.clone() });
    }

    pub(super) fn split(&mut self) {
        sort_few(&mut self.loops, |each| each.reduced);
        self.record(Decision::Split);
    }

    pub(super) fn drop_unit_axes(&mut self) {
        let dropped: Vec<_> =
            self.loops.extract_if(.., |each| each.size == 1).map(|each| each.members[0].axis).collect();
        if !dropped.is_empty() {
            self.record(Decision::DropUnitAxes(dropped));
        }
    }

    /// Tests each pair of neighbours in `range`, from its last loop to its first, and merges those that pass.
    pub(super) fn merge(&mut self, range: Range<usize>, judge: impl Fn(&Loop, &Loop) -> Verdict) {
        for place in (range.start + 1..range.end).rev() {
            let (outer, inner) = (self.loops[place - 1].clone(), self.loops[place].clone());
            let verdict = judge(&outer, &inner);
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

    /// The offset at which every loop stands at zero.
    pub fn origin(&self, view: &View) -> i64 {
        let flipped = self.loops.iter().flat_map(|each| &each.members).filter(|member| member.flipped);
        view.offset() + flipped.map(|member| (member.size as i64 - 1) * view.strides()[member.axis]).sum::<i64>()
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
