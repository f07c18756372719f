//! Shuffles by a table, for narrow axes as in HWC ⇄ CHW. Each vector of a row is picked out of a few vectors of the input.

use crate::job::Operand;
use crate::plan::loops::Loop;

/// A table covers about this many vectors or more, so that its loop is worth starting.
const LEAST_VECTORS: u64 = 16;

/// One load, and which of its lanes goes into each lane of the result.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub offset: i64,
    pub picks: Vec<Option<u8>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shuffle {
    /// The terms of each vector in turn. The pattern then repeats.
    pub vectors: Vec<Vec<Term>>,
    /// The most that any vector has.
    pub terms: usize,
    /// How far the input has moved when the pattern repeats.
    pub period: i64,
}

impl Shuffle {
    /// A row takes at most `most_steps` of its first loop.
    pub fn new(row: &[Loop], most_steps: u64, input: Operand, lanes: u64) -> Self {
        let inner: u64 = row[1..].iter().map(|each| each.size).product();
        let steps = most_steps.min(lanes * LEAST_VECTORS.div_ceil(inner));
        let offset_of = |position: u64| {
            let digit = |(rest, offset): (u64, i64), each: &Loop| {
                (rest / each.size, offset + (rest % each.size) as i64 * each.strides[input])
            };
            let (step, offset) = row[1..].iter().rev().fold((position, 0), digit);
            offset + step as i64 * row[0].strides[input]
        };
        let offsets: Vec<i64> = (0..steps * inner).map(offset_of).collect();
        let vectors: Vec<_> = offsets.chunks(lanes as usize).map(|offsets| cover(offsets, lanes)).collect();
        let terms = vectors.iter().map(Vec::len).max().unwrap_or(0);
        Self { vectors, terms, period: steps as i64 * row[0].strides[input] }
    }
}

/// The fewest loads that hold the elements at these offsets.
fn cover(offsets: &[i64], lanes: u64) -> Vec<Term> {
    let (mut terms, mut covered) = (Vec::new(), i64::MIN);
    while let Some(offset) = offsets.iter().copied().filter(|&at| at >= covered).min() {
        covered = offset + lanes as i64;
        let pick = |at: &i64| (offset..covered).contains(at).then(|| (at - offset) as u8);
        terms.push(Term { offset, picks: offsets.iter().map(pick).collect() });
    }
    terms
}
