//! The planners that can be compared.

use super::method::Plan;
use super::repartition::Repartition;
use super::target::Target;
use super::tuning::Tuning;
use super::{numpy, pytorch};
use crate::error::Result;
use crate::job::Job;
use crate::named_enum;

named_enum! {
    Planner, "planner" {
        Libnd4j = "libnd4j",
        NumPy = "numpy",
        PyTorch = "pytorch",
        Stridelab = "stridelab",
    }
}

impl Planner {
    /// Whose loops a backend runs. `naive` takes the axes as they are.
    pub fn of(target: Target) -> Option<Self> {
        match target {
            Target::Naive => None,
            Target::Odometer => Some(Self::Libnd4j),
            Target::Simd | Target::Threads | Target::WebGpu => Some(Self::Stridelab),
        }
    }

    /// How this planner orders and merges the loops.
    pub fn repartition(self, job: &Job, tuning: &Tuning) -> Result<Repartition> {
        match self {
            // Neither of these fuses anything. Their loops are those that build the temporary.
            Self::NumPy | Self::PyTorch if job.is_fused() => self.repartition(&job.in_two_steps()?[0], tuning),
            Self::Libnd4j => Ok(Plan::new(job, Target::Odometer, tuning).repartition),
            Self::NumPy => Ok(numpy::repartition(job)),
            Self::PyTorch => pytorch::repartition(job),
            Self::Stridelab => Ok(Plan::new(job, Target::Simd, tuning).repartition),
        }
    }
}
