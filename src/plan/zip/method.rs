//! How each backend runs a zip.

use super::gpu::GpuZip;
use super::shape::grow_tile;
use super::tiling::Tiling;
use crate::job::{Job, Operand};
use crate::plan::choice::Choice;
use crate::plan::grid::Grid;
use crate::plan::libnd4j::zip_loops;
use crate::plan::repartition::Repartition;
use crate::plan::stridelab::arrange;
use crate::plan::target::Target;
use crate::plan::tuning::{Switch, Tuning};

#[derive(Clone, Debug, PartialEq)]
pub enum ZipMethod {
    /// Every flat index is divided into an offset for each array.
    Naive,
    /// One set of wheels moves them all.
    Odometer,
    Tiles(TileMethod),
    Gpu(GpuZip),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TileMethod {
    pub tiling: Tiling,
    /// Each chunk is one tile.
    pub grid: Grid,
    pub threads: Choice<u64>,
}

/// There is no method for a job with no elements.
pub fn plan(job: &Job, target: Target, tuning: &Tuning) -> (Repartition, Option<ZipMethod>) {
    let repartition = match target {
        Target::Naive => Repartition::start(job),
        Target::Odometer => zip_loops(job, tuning.is_on(Switch::Squash)),
        Target::Simd | Target::Threads | Target::WebGpu => arrange(job, tuning),
    };
    let method = (job.view.count() > 0).then(|| match target {
        Target::Naive => ZipMethod::Naive,
        Target::Odometer => ZipMethod::Odometer,
        Target::Simd | Target::Threads => ZipMethod::Tiles(tiles(job, &repartition, target, tuning)),
        Target::WebGpu => ZipMethod::Gpu(GpuZip::new(job, &repartition, tuning)),
    });
    (repartition, method)
}

fn tiles(job: &Job, repartition: &Repartition, target: Target, tuning: &Tuning) -> TileMethod {
    let (loops, size) = (&repartition.loops, tuning.zip.element_size.unwrap_or(job.size_of(Operand::Input)));
    let followed = if tuning.is_on(Switch::Tiling) { job.arrays() } else { vec![Operand::Output] };
    let shape = grow_tile(loops, vec![1; loops.len()], &followed, tuning.zip.tile_bytes / size);
    let grid = Grid::new(loops, shape.clone());
    let threads = grid.threads(job, target == Target::Threads, tuning);
    TileMethod { tiling: Tiling::new(job, loops.clone(), shape, tuning), grid, threads }
}
