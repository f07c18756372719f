//! The plan of a job for one backend.

use super::choice::Choice;
use super::gpu::GpuMethod;
use super::grid::Chunk;
use super::libnd4j::{OdometerMethod, squash};
use super::loops::Loop;
use super::repartition::Repartition;
use super::stridelab::arrange;
use super::target::Target;
use super::tuning::Tuning;
use super::vector::{Staging, VectorMethod};
use super::zip::{Load, TileMethod, Tiling, ZipKernel, ZipMethod};
use super::{gpu, libnd4j, vector, zip};
use crate::job::{Job, Operand, PerOperand};
use crate::layout::Order;

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub job: Job,
    pub target: Target,
    pub repartition: Repartition,
    pub method: Method,
    /// Whether floats are added in their own type with no blocks, which shows what blocks are for.
    pub sums_plainly: bool,
}

/// How the loops are run.
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    /// There are no elements, so every output, if there is one, gets the same answer.
    Empty,
    /// Every flat index is divided into an offset.
    Naive,
    Odometer(OdometerMethod),
    Vector(VectorMethod),
    Gpu(GpuMethod),
    /// The elements are stored, not reduced.
    Zip(ZipMethod),
}

impl Plan {
    pub fn new(job: &Job, target: Target, tuning: &Tuning) -> Self {
        let (repartition, method) = match target {
            _ if job.destination().is_some() => {
                let (repartition, method) = zip::plan(job, target, tuning);
                (repartition, method.map_or(Method::Empty, Method::Zip))
            }
            Target::Naive => (squash(job, Order::C, [false; 2]), Method::Naive),
            Target::Odometer => {
                let (repartition, method) = libnd4j::plan(job, tuning);
                (repartition, Method::Odometer(method))
            }
            // Nothing can be tiled or cut.
            _ if job.view.count() == 0 => (arrange(job, tuning), Method::Empty),
            Target::Simd | Target::Threads => {
                let (repartition, method) = vector::plan(job, target == Target::Threads, tuning);
                (repartition, Method::Vector(method))
            }
            Target::WebGpu => {
                let (repartition, method) = gpu::plan(job, tuning);
                (repartition, Method::Gpu(method))
            }
        };
        Self {
            job: job.clone(),
            target,
            repartition,
            method: if job.view.count() == 0 { Method::Empty } else { method },
            sums_plainly: target != Target::WebGpu && tuning.sums_plainly(job),
        }
    }

    /// The threads that claim its chunks, if it has any to claim.
    pub fn threads(&self) -> Option<&Choice<u64>> {
        match &self.method {
            Method::Vector(VectorMethod { threads, .. })
            | Method::Zip(ZipMethod::Tiles(TileMethod { threads, .. })) => Some(threads),
            _ => None,
        }
    }

    /// How a fused reduction's vector kernel comes by its elements.
    pub fn staging(&self) -> Option<&Staging> {
        if let Method::Vector(method) = &self.method { method.staging.as_ref() } else { None }
    }

    /// Where a chunk starts in the inputs, with the stage as the output.
    pub fn corner_in_stage(&self, chunk: &Chunk) -> PerOperand {
        let mut corner = self.repartition.offsets(&chunk.starts);
        corner[Operand::Output] = 0;
        corner
    }

    /// How each tile is copied or combined, if the work goes by tiles.
    pub fn tiling(&self) -> Option<&Tiling> {
        match &self.method {
            Method::Zip(ZipMethod::Tiles(method)) => Some(&method.tiling),
            _ => self.staging().map(|staging| &staging.tiling),
        }
    }

    /// Whether this operand is an input that is put in order in a scratch before it is used.
    pub fn loads_ahead(&self, operand: Operand) -> bool {
        let Some(input) = Operand::INPUTS.iter().position(|&input| input == operand) else { return false };
        match &self.method {
            Method::Zip(ZipMethod::Gpu(method)) => {
                matches!(method.dispatch.kernel.value, ZipKernel::Transpose { tiled } if tiled[input])
            }
            _ => {
                self.tiling().and_then(|tiling| tiling.loads.get(input)).is_some_and(|load| load.value != Load::InPlace)
            }
        }
    }

    /// Outermost first.
    pub fn loops(&self) -> &[Loop] {
        &self.repartition.loops
    }
}
