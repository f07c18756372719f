//! Puts a kernel, its tile and its chunks together.

use std::mem::discriminant;

use super::chunks::{chunk_shape, is_large, least_shape, refine};
use super::kernel::{Kernel, choose};
use super::lines::{Lines, plain_fold};
use super::nest::Nest;
use super::staging::{Staging, densely, narrowed};
use super::tile::TileShape;
use crate::job::{Job, Operand};
use crate::ops::{DType, Finish};
use crate::plan::choice::Choice;
use crate::plan::grid::Grid;
use crate::plan::loops::Loop;
use crate::plan::repartition::{Decision, Repartition};
use crate::plan::stridelab::arrange;
use crate::plan::tuning::{Switch, Tuning};
use crate::plan::zip::grow_tile;

#[derive(Clone, Debug, PartialEq)]
pub struct VectorMethod {
    pub kernel: Choice<Kernel>,
    pub tile: TileShape,
    /// Present if the kernel takes a line at a time in place of four lanes.
    pub lines: Option<Lines>,
    /// The same for any number of threads, and so are the results.
    pub grid: Grid,
    pub threads: Choice<u64>,
    /// Present in a fused reduction.
    pub staging: Option<Staging>,
}

impl VectorMethod {
    /// The plan's loops, with the input strides that the kernel meets.
    pub fn loops_as_read<'a>(&'a self, repartition: &'a Repartition) -> &'a [Loop] {
        self.staging.as_ref().map_or(&repartition.loops, |staging| &staging.loops)
    }
}

/// The job must have an element.
pub fn plan(job: &Job, threaded: bool, tuning: &Tuning) -> (Repartition, VectorMethod) {
    let mut repartition = arrange(job, tuning);
    let nest = Nest {
        loops: &repartition.loops,
        job,
        tuning: tuning.vector,
        squashes: tuning.is_on(Switch::Squash),
        reorders: tuning.is_on(Switch::Reorder),
        sums_plainly: tuning.sums_plainly(job),
        lines: Lines::new(job, &tuning.vector, tuning.sums_plainly(job)),
    };
    let Cut { kernel, mut tile, chunk_shape } =
        if job.is_fused() { Cut::staged(&nest, tuning) } else { Cut::best(&nest) };
    let lines = nest.lines.filter(|lines| takes_lines(&nest, &kernel.value, &tile, lines));
    if let Some(rows) = tile.rows.filter(|&rows| !kernel.value.is_along() && nest.is_against_ties(rows)) {
        let axes = repartition.flip(rows);
        repartition.record(Decision::FlipForTies(axes));
    }
    let staging = job.is_fused().then(|| Staging::new(job, &repartition.loops, &chunk_shape, tuning));
    if let Some(fastest) = staging.as_ref().and_then(|staging| staging.loops[tile.lanes.clone()].last()) {
        tile.lane_stride = fastest.stride();
    }
    let grid = Grid::new(&repartition.loops, chunk_shape);
    let threads = grid.threads(job, threaded, tuning);
    (repartition, VectorMethod { kernel, tile, lines, grid, threads, staging })
}

fn takes_lines(nest: &Nest<'_>, kernel: &Kernel, tile: &TileShape, lines: &Lines) -> bool {
    let suits = match kernel {
        Kernel::Along(_) => tile.lane_stride == 1,
        // Wider elements are transposed straight into four lanes, with no scratch.
        Kernel::Interleaved(_) => nest.has_short_elements(),
        Kernel::Across(_) | Kernel::Mixed(_) | Kernel::Bundled(_) => true,
    };
    suits && tile.width(nest.loops) >= lines.length
}

struct Cut {
    kernel: Choice<Kernel>,
    tile: TileShape,
    chunk_shape: Vec<u64>,
}

impl Cut {
    fn new(nest: &Nest<'_>) -> Self {
        let (kernel, tile) = choose(nest);
        Self { chunk_shape: chunk_shape(nest, &kernel.value, &tile), kernel, tile }
    }

    fn best(nest: &Nest<'_>) -> Self {
        let base = Self::new(nest);
        let mut best = base.widened(nest).unwrap_or(base);
        refine(nest, &best.kernel.value, &best.tile, &mut best.chunk_shape);
        best
    }

    /// The kernel is chosen for the combined array, as if that lay in the order of the loops.
    fn staged(nest: &Nest<'_>, tuning: &Tuning) -> Self {
        let whole: Vec<u64> = nest.loops.iter().map(|each| each.size).collect();
        let combined =
            Nest { loops: &densely(nest.loops, &whole, Operand::Input), tuning: narrowed(nest.loops, tuning), ..*nest };
        let (kernel, tile) = choose(&combined);
        let followed: &[Operand] = if tuning.is_on(Switch::Tiling) { &Operand::INPUTS } else { &[] };
        let least = least_shape(&combined, &kernel.value, &tile);
        Self { chunk_shape: grow_tile(nest.loops, least, followed, tuning.zip.staged), kernel, tile }
    }

    /// The same kernel with a wider tile. Memory takes a while to get each stream up to speed, so a large array that
    /// needs no room for converted elements is best read in longer ones.
    fn widened(&self, nest: &Nest<'_>) -> Option<Self> {
        let (mut tuning, is_along) = (nest.tuning, self.kernel.value.is_along());
        let gathers = match self.kernel.value {
            Kernel::Interleaved(_) => nest.has_short_elements(),
            Kernel::Bundled(_) => true,
            _ => self.tile.lane_stride != 1,
        };
        // Lines go on from one row into the next, so their streams are long already.
        if !is_large(nest) || !is_read_in_place(nest) || gathers || (is_along && nest.lines.is_some()) {
            return None;
        }
        let times = (tuning.widening / (nest.job.dtype.size() as u64).div_ceil(4)).max(1);
        if is_along {
            tuning.tile *= times * tuning.widening;
        } else {
            tuning.across *= times;
            tuning.chunk.outputs *= times;
        }
        let wide = Self::new(&Nest { tuning, ..*nest });
        let kept = nest.loops.iter().zip(&wide.chunk_shape).filter(|(each, _)| !each.reduced);
        let outputs: u64 = kept.map(|(_, size)| size).product();
        let repays = if is_along {
            wide.tile.rows.is_none_or(|rows| wide.chunk_shape[rows] >= 4)
        } else {
            // A run that is its own rows is one stream at any width.
            self.tile.rows.is_some() && wide.tile.rows == self.tile.rows && outputs <= 2 * tuning.chunk.outputs
        };
        let stays_small = wide.chunk_shape.iter().product::<u64>() <= 2 * tuning.chunk.large_elements;
        (discriminant(&wide.kernel.value) == discriminant(&self.kernel.value) && repays && stays_small).then_some(wide)
    }
}

/// Whether this is a plain sum or extreme of a type that the lanes hold as it is stored.
fn is_read_in_place(Nest { job, lines, .. }: &Nest<'_>) -> bool {
    let fits_lanes = match job.dtype {
        DType::F32 | DType::F64 | DType::I32 => true,
        DType::I64 | DType::U64 => job.recipe().finish == Finish::AsIs,
        _ => lines.is_some(),
    };
    fits_lanes && plain_fold(job).is_some()
}
