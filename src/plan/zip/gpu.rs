//! A zip on the GPU, where neighbouring invocations must both read and write neighbouring addresses.

use crate::job::{Job, Operand};
use crate::plan::choice::Choice;
use crate::plan::gpu::{VECTOR, chunk_shape};
use crate::plan::grid::{Chunk, Grid};
use crate::plan::loops::Loop;
use crate::plan::repartition::Repartition;
use crate::plan::tuning::{GpuTuning, Switch, Tuning};

#[derive(Clone, Debug, PartialEq)]
pub struct GpuZip {
    pub grid: Grid,
    /// That of the first chunk, which on a device with no limits is the only one.
    pub dispatch: ZipDispatch,
    tuning: GpuTuning,
    tiles: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ZipKernel {
    /// Each invocation takes one element, or four neighbours.
    Run { width: u64 },
    /// The inputs that are `tiled` are read along their own fastest loop, into workgroup memory.
    Transpose { tiled: [bool; 2] },
}

impl ZipKernel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Run { width: 1 } => "one element each",
            Self::Run { .. } => "one vector each",
            Self::Transpose { .. } => "a tile in workgroup memory",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ZipDispatch {
    pub kernel: Choice<ZipKernel>,
    /// The chunk's loops as the shader takes them, fastest first. A transpose is of the first two.
    pub order: Vec<usize>,
    pub invocations: u64,
    pub tile_side: u64,
    pub workgroups: u64,
}

impl GpuZip {
    /// The job must have an element.
    pub(super) fn new(job: &Job, repartition: &Repartition, tuning: &Tuning) -> Self {
        let (loops, tiles, tuning) = (&repartition.loops, tuning.is_on(Switch::Tiling), tuning.gpu);
        let grid = Grid::new(loops, chunk_shape(loops, job, &tuning));
        let dispatch = ZipDispatch::new(repartition, &grid.chunk(loops, 0), &tuning, tiles);
        Self { grid, dispatch, tuning, tiles }
    }

    pub fn dispatch_of(&self, repartition: &Repartition, chunk: &Chunk) -> ZipDispatch {
        ZipDispatch::new(repartition, chunk, &self.tuning, self.tiles)
    }
}

impl ZipDispatch {
    fn new(repartition: &Repartition, chunk: &Chunk, tuning: &GpuTuning, tiles: bool) -> Self {
        let (loops, sizes) = (&repartition.loops, &chunk.sizes);
        let (invocations, tile_side, count) =
            (tuning.workgroup.into(), tuning.tile_side, sizes.iter().product::<u64>());
        let mut order: Vec<usize> = (0..loops.len()).rev().collect();
        if let Some((along, tiled)) = crossing(loops, sizes, tile_side).filter(|_| tiles) {
            order[1..loops.len() - along].rotate_right(1);
            let tiles = |place: usize| sizes[place].div_ceil(tile_side);
            let workgroups = tiles(order[0]) * tiles(along) * (count / sizes[order[0]] / sizes[along]);
            let kernel = Choice::new(ZipKernel::Transpose { tiled }, "an input's fastest loop is not the innermost");
            return Self { kernel, order, invocations, tile_side, workgroups };
        }
        let (width, reason) = match tuning.vector_loads && has_vectors(repartition, chunk) {
            true => (VECTOR, "every array is aligned, and contiguous or stretched along the innermost loop"),
            false => (1, "neighbouring invocations take neighbours along the innermost loop"),
        };
        let kernel = Choice::new(ZipKernel::Run { width }, reason);
        Self { kernel, order, invocations, tile_side, workgroups: (count / width).div_ceil(invocations) }
    }
}

/// A loop that some input reads faster than the innermost, and the inputs that do. Narrower sides are left to the cache.
fn crossing(loops: &[Loop], sizes: &[u64], side: u64) -> Option<(usize, [bool; 2])> {
    let is_wide = |place: usize| 4 * sizes[place] > side;
    let last = loops.len().checked_sub(1).filter(|&last| is_wide(last))?;
    let fastest = |input: Operand| {
        let moving = (0..loops.len()).rev().filter(|&place| loops[place].strides[input] != 0);
        let fastest = moving.min_by_key(|&place| loops[place].strides[input].abs());
        fastest.filter(|&place| place != last && is_wide(place) && loops[last].strides[input] != 0)
    };
    let along = Operand::INPUTS.into_iter().find_map(fastest)?;
    Some((along, Operand::INPUTS.map(|input| fastest(input) == Some(along))))
}

fn has_vectors(repartition: &Repartition, chunk: &Chunk) -> bool {
    let Some((inner, outer)) = repartition.loops.split_last() else { return false };
    let start = repartition.offsets(&chunk.starts);
    let is_aligned = |operand: Operand| {
        outer.iter().map(|each| each.strides[operand]).chain([start[operand]]).all(|at| at % VECTOR as i64 == 0)
    };
    let suits = |operand: Operand| inner.strides[operand] == 0 || (inner.strides[operand] == 1 && is_aligned(operand));
    chunk.sizes[outer.len()].is_multiple_of(VECTOR) && Operand::ALL.into_iter().all(suits)
}
