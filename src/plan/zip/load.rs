//! The ways to put an input in the destination's order, and the order in which they get their chance.
//!
//! `cpu/zip/loader.rs` runs them.

use std::ops::Range;

use super::shuffle::Shuffle;
use crate::job::Operand;
use crate::plan::choice::Choice;
use crate::plan::loops::Loop;

/// A side of this many vectors wastes little on its last one.
const AMPLE_VECTORS: u64 = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Load {
    /// The row is contiguous, and is read where it lies.
    InPlace,
    /// Each run of the row is one element, repeated.
    Splat,
    /// The row is made of short contiguous runs, which are copied by whole vectors.
    Runs,
    Transpose(Transpose),
    Shuffle(Shuffle),
    /// One element at a time.
    Gather,
}

impl Load {
    pub fn name(&self) -> &'static str {
        match self {
            Self::InPlace => "a straight run",
            Self::Splat => "a splat",
            Self::Runs => "short runs",
            Self::Transpose(_) => "a transpose in registers",
            Self::Shuffle(_) => "shuffles",
            Self::Gather => "a gather",
        }
    }
}

/// Square blocks are loaded along some loops and stored along others.
#[derive(Clone, Debug, PartialEq)]
pub struct Transpose {
    /// These follow one another in the input, the slowest first.
    pub along: Vec<usize>,
    /// These follow one another in the destination.
    pub across: Range<usize>,
    /// Whether `across` is narrower than a vector. Each store then runs over into the place of the next.
    pub runs_over: bool,
}

pub(super) struct Rows<'a> {
    pub loops: &'a [Loop],
    pub shape: &'a [u64],
    pub row: Range<usize>,
    pub step: u64,
    pub lanes: u64,
    pub shuffles: bool,
    pub transposes: bool,
}

impl Rows<'_> {
    pub fn load(&self, input: Operand) -> Choice<Load> {
        let (row, last) = (&self.loops[self.row.clone()], self.loops.len() - 1);
        let (run, stride) = (self.shape[last], self.loops[last].strides[input]);
        if stride == 1 && row.windows(2).all(|pair| pair[0].follows(&pair[1], input)) {
            return Choice::new(Load::InPlace, "its elements already lie in the order in which they are stored");
        }
        if (stride == 0 && run >= self.lanes) || row.iter().all(|each| each.strides[input] == 0) {
            return Choice::new(Load::Splat, "its stride along the innermost loop is 0");
        }
        let runs = || {
            Choice::new(Load::Runs, format!("it is contiguous only along the innermost loop, {run} elements at a time"))
        };
        if stride == 1 && run >= self.lanes {
            return runs();
        }
        if let Some(transpose) = self.transpose(input).filter(|_| self.transposes) {
            return Choice::new(Load::Transpose(transpose), "its fastest loop is not the innermost");
        }
        // A shuffle costs a load for each of its terms, and the others one for each run or element.
        let loads = if stride == 1 { self.lanes / run } else { self.lanes - 1 };
        match self
            .shuffles
            .then(|| Shuffle::new(row, self.step, input, self.lanes))
            .filter(|it| it.terms as u64 <= loads)
        {
            Some(shuffle) => {
                let reason = format!("the loads for one vector of the row number at most {}", shuffle.terms);
                Choice::new(Load::Shuffle(shuffle), reason)
            }
            None if stride == 1 => runs(),
            None => Choice::new(Load::Gather, "no quicker way fits its strides"),
        }
    }

    fn count(&self, places: impl IntoIterator<Item = usize>) -> u64 {
        places.into_iter().map(|place| self.shape[place]).product()
    }

    /// `None` unless both sides fill more than half of a vector.
    fn transpose(&self, input: Operand) -> Option<Transpose> {
        let (last, ample) = (self.loops.len() - 1, AMPLE_VECTORS * self.lanes);
        let fastest = (0..last).rfind(|&place| self.loops[place].strides[input] == 1)?;
        let mut along = vec![fastest];
        let mut across = self.widened(last..last + 1, self.lanes, &along);
        let runs_over = self.count(across.clone()) < self.lanes;
        while !runs_over
            && self.count(along.iter().copied()) < ample
            && let Some(next) = self.loop_after(along[0], input).filter(|next| !across.contains(next))
        {
            along.insert(0, next);
        }
        across = self.widened(across, ample, &along);
        let fills = |count: u64| 2 * count > self.lanes;
        let is_safe = !runs_over || across.start == fastest + 1;
        let is_worthwhile = fills(self.count(along.iter().copied())) && fills(self.count(across.clone()));
        (is_safe && is_worthwhile && self.loops[last].strides[input].abs() > 1).then_some(Transpose {
            along,
            across,
            runs_over,
        })
    }

    /// Takes in more of the row's loops, up to this many elements.
    fn widened(&self, mut across: Range<usize>, wanted: u64, taken: &[usize]) -> Range<usize> {
        while across.start > self.row.start
            && self.count(across.clone()) < wanted
            && !taken.contains(&(across.start - 1))
        {
            across.start -= 1;
        }
        across
    }

    /// The loop that goes on in the input where this one ends, if the tile gets that far.
    fn loop_after(&self, place: usize, input: Operand) -> Option<usize> {
        let each = Some(&self.loops[place]).filter(|each| self.shape[place] == each.size)?;
        self.loops.iter().position(|outer| outer.follows(each, input))
    }
}
