//! How one tile is done: each input is put in the destination's order, and then the rows are combined and stored.

use std::ops::Range;

use super::load::{Load, Rows};
use super::prefetch::{LINE_BYTES, Prefetch};
use crate::job::{Job, Operand, PerOperand};
use crate::plan::choice::Choice;
use crate::plan::loops::Loop;
use crate::plan::tuning::{Switch, Tuning};

const VECTOR_BYTES: u64 = 16;
/// Rows that lie a multiple of this apart would compete for a few places in the cache.
const CROWDED_BYTES: u64 = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Tiling {
    /// The plan's loops, or a loop of 1 if it has none.
    pub loops: Vec<Loop>,
    pub shape: Vec<u64>,
    /// The innermost loops, which follow one another in the destination. All but the first fit a tile whole.
    pub row: Range<usize>,
    /// How much of the row's first loop is taken at a time.
    pub step: u64,
    /// The elements in a vector.
    pub lanes: u64,
    /// Those of a transposed tile in its scratch.
    pub scratch_strides: Vec<i64>,
    /// One for each input.
    pub loads: Vec<Choice<Load>>,
    pub prefetches: [Option<Prefetch>; 2],
}

impl Tiling {
    pub fn new(job: &Job, mut loops: Vec<Loop>, mut shape: Vec<u64>, tuning: &Tuning) -> Self {
        if loops.is_empty() {
            loops.push(Loop { size: 1, strides: PerOperand::from_fn(|_| 1), reduced: false, members: Vec::new() });
            shape.push(1);
        }
        let size = tuning.zip.element_size.unwrap_or(job.size_of(Operand::Input));
        let (row, lanes) = (row_of(&loops, &shape, tuning.zip.shortest_row), VECTOR_BYTES / size);
        let fitting = tuning.zip.row_bytes / size / shape[row.start + 1..].iter().product::<u64>();
        let step = (if fitting > lanes { fitting / lanes * lanes } else { fitting }).clamp(1, shape[row.start]);
        let rows = Rows {
            loops: &loops,
            shape: &shape,
            row: row.clone(),
            step,
            lanes,
            shuffles: tuning.zip.shuffles,
            transposes: tuning.is_on(Switch::Tiling),
        };
        let (mut loads, mut prefetches) = (Vec::new(), [None, None]);
        for ((input, view), prefetch) in Operand::INPUTS.into_iter().zip(job.inputs()).zip(&mut prefetches) {
            let (mut load, (low, high)) = (rows.load(input), view.extent());
            if (high - low) as u64 >= tuning.zip.prefetch_from / size {
                *prefetch = Prefetch::new(&loops, &shape, input, &load.value, size);
            }
            if prefetch.is_some() {
                load.reason += ", and each tile's cache lines are fetched first";
            }
            loads.push(load);
        }
        let scratch_strides = scratch_strides(&shape, row.start, size);
        Self { loops, shape, row, step, lanes, scratch_strides, loads, prefetches }
    }

    /// The elements in one step of the row's first loop.
    pub fn inner(&self) -> u64 {
        self.shape[self.row.start + 1..].iter().product()
    }

    /// The elements of scratch that one of its loads needs, with room for a last vector to run over.
    pub fn room(&self, load: &Load) -> u64 {
        let is_whole_tile = matches!(load, Load::Transpose(_));
        self.lanes
            + if is_whole_tile { self.shape[0] * self.scratch_strides[0] as u64 } else { self.step * self.inner() }
    }
}

fn row_of(loops: &[Loop], shape: &[u64], shortest: u64) -> Range<usize> {
    let ends_row = |&first: &usize| {
        let is_long = shape[first..].iter().product::<u64>() >= shortest;
        is_long || shape[first] < loops[first].size || !loops[first - 1].follows(&loops[first], Operand::Output)
    };
    (1..loops.len()).rfind(ends_row).unwrap_or(0)..loops.len()
}

fn scratch_strides(shape: &[u64], row: usize, size: u64) -> Vec<i64> {
    let (mut strides, mut span) = (vec![0; shape.len()], 1);
    for place in (0..shape.len()).rev() {
        strides[place] = span as i64;
        span *= shape[place];
        if place <= row && (span * size).is_multiple_of(CROWDED_BYTES) {
            span += LINE_BYTES / size;
        }
    }
    strides
}
