//! Cuts a loop nest into chunks. Those that share their outputs are numbered one after another, so merging the chunks
//! in order finishes one set of outputs at a time.

use super::choice::Choice;
use super::loops::Loop;
use super::tuning::Tuning;
use crate::job::{Job, Operand};

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// How much of each loop one chunk covers.
    pub chunk_shape: Vec<u64>,
    /// The loops, in the order in which they advance from chunk to chunk, fastest first.
    order: Vec<usize>,
    pub chunks: u64,
    /// How many chunks share the elements of each output.
    pub splits: u64,
}

/// The part of each loop that one chunk covers.
#[derive(Clone, Debug, PartialEq)]
pub struct Chunk {
    pub starts: Vec<u64>,
    pub sizes: Vec<u64>,
}

impl Grid {
    pub fn new(loops: &[Loop], chunk_shape: Vec<u64>) -> Self {
        let cuts = || loops.iter().zip(&chunk_shape).map(|(each, size)| (each.reduced, each.size.div_ceil(*size)));
        let chunks = cuts().map(|(_, cuts)| cuts).product();
        let splits = cuts().filter_map(|(reduced, cuts)| reduced.then_some(cuts)).product();
        // Reduced loops follow the input. Kept loops follow the output, so that chunk after chunk writes the same pages.
        let mut order: Vec<usize> = (0..loops.len()).rev().collect();
        order.sort_by_key(|&place| loops[place].strides[Operand::Output].abs());
        Self { chunk_shape, order, chunks, splits }
    }

    pub fn threads(&self, job: &Job, threaded: bool, tuning: &Tuning) -> Choice<u64> {
        if !threaded {
            return Choice::new(1, "simd takes its pieces in turn");
        }
        let (offered, least) = (tuning.threads, tuning.vector.chunk.thread_share);
        let reason = format!("{offered} on offer, and at most one for each piece and for every {least} elements");
        Choice::new(offered.min(self.chunks).min(job.view.count() / least).max(1), reason)
    }

    pub fn chunk(&self, loops: &[Loop], number: u64) -> Chunk {
        let mut chunk = Chunk { starts: vec![0; loops.len()], sizes: self.chunk_shape.clone() };
        let mut rest = number;
        for &place in &self.order {
            let (whole, size) = (loops[place].size, self.chunk_shape[place]);
            let cuts = whole.div_ceil(size);
            chunk.starts[place] = rest % cuts * size;
            chunk.sizes[place] = size.min(whole - chunk.starts[place]);
            rest /= cuts;
        }
        chunk
    }
}

impl Chunk {
    /// The number of outputs, or of elements for each output.
    pub fn count(&self, loops: &[Loop], reduced: bool) -> u64 {
        loops.iter().zip(&self.sizes).filter(|(each, _)| each.reduced == reduced).map(|(_, size)| size).product()
    }
}
