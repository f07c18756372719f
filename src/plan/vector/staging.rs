//! A fused reduction combines one small chunk at a time into a stage, and its kernel reads that as a dense array.

use crate::job::{Job, Operand};
use crate::plan::loops::Loop;
use crate::plan::tuning::{Tuning, VectorTuning};
use crate::plan::zip::Tiling;

#[derive(Clone, Debug, PartialEq)]
pub struct Staging {
    /// The plan's loops, with the stage as their input.
    pub loops: Vec<Loop>,
    /// How a chunk is combined, with the stage as its output.
    pub tiling: Tiling,
}

impl Staging {
    pub(super) fn new(job: &Job, loops: &[Loop], shape: &[u64], tuning: &Tuning) -> Self {
        let tiling = Tiling::new(job, densely(loops, shape, Operand::Output), shape.to_vec(), tuning);
        Self { loops: densely(loops, shape, Operand::Input), tiling }
    }

    pub fn elements(&self) -> u64 {
        self.tiling.shape.iter().product()
    }
}

/// The loops, with one operand's strides replaced by those of a gapless array of this shape.
pub fn densely(loops: &[Loop], shape: &[u64], operand: Operand) -> Vec<Loop> {
    let mut loops = loops.to_vec();
    for (place, each) in loops.iter_mut().enumerate() {
        each.strides[operand] = shape[place + 1..].iter().product::<u64>() as i64;
    }
    loops
}

/// Narrower tiles leave a stage room for their rows, and for the fastest loop of an input that lies another way.
pub fn narrowed(loops: &[Loop], tuning: &Tuning) -> VectorTuning {
    let crosses = |input: &Operand| {
        let strides = loops.iter().map(|each| each.strides[*input].abs()).filter(|&stride| stride != 0);
        !strides.rev().is_sorted()
    };
    let widest = (tuning.zip.staged / if Operand::INPUTS.iter().any(crosses) { 512 } else { 64 }).max(8);
    let VectorTuning { tile, across, .. } = tuning.vector;
    VectorTuning { tile: tile.min(widest), across: across.min(widest), bundled: 0, ..tuning.vector }
}
