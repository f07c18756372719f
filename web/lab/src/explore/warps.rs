//! The GPU's kernels side by side, each as a timed run would dispatch it.

use stridelab::error::Result;
use stridelab::gpu::warp::{Access, Occupancy, accesses, occupancy};
use stridelab::job::Operand;
use stridelab::plan::zip::{ZipKernel, ZipMethod};
use stridelab::plan::{GpuKernel, Loop, Method, Plan, Rung, Switch, Target, Tuning};

use crate::state::Subject;

/// Later loads show nothing new.
const MOST_ROUNDS: u64 = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Warps {
    /// With the axes of its job, and a type that WebGPU has.
    pub subject: Subject,
    pub is_resized: bool,
    pub is_retyped: bool,
    /// None for an array with no elements.
    pub kernels: Vec<WarpKernel>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WarpKernel {
    pub rung: Rung,
    pub plan: Plan,
    pub occupancy: Occupancy,
    /// The input whose first load is the most wasteful, which is the one that is drawn.
    pub array: Operand,
}

impl Warps {
    /// `subject` is at its racing size, and `built` as it was made.
    pub fn new(subject: &Subject, built: &Subject, off: &[Switch]) -> Result<Self> {
        let on_gpu = subject.on_gpu();
        let job = on_gpu.job()?;
        let kernel = |rung, has_tiles: bool| {
            let off =
                off.iter().copied().filter(|&it| it != Switch::Tiling).chain((!has_tiles).then_some(Switch::Tiling));
            let tuning = Tuning { off: off.collect(), ..Tuning::default() }.on_rung(rung).on_usual_card();
            WarpKernel::new(Plan::new(&job, Target::WebGpu, &tuning), &tuning)
        };
        let mut kernels: Vec<_> = match job.destination() {
            Some(_) => {
                [false, true].map(|has_tiles| kernel(Rung::Stridelab, has_tiles)).into_iter().flatten().collect()
            }
            None => [Rung::BlockPerOutput, Rung::ThreadPerOutput, Rung::Stridelab]
                .map(|it| kernel(it, true))
                .into_iter()
                .flatten()
                .collect(),
        };
        kernels.dedup_by_key(|kernel| (kernel.rung, kernel.has_tile()));
        let (is_resized, is_retyped) = (subject.shape() != built.shape(), on_gpu != *subject);
        Ok(Self { subject: on_gpu.stretched(), is_resized, is_retyped, kernels })
    }

    /// Whether this kernel is the one with a tile or the one without, where both are shown.
    pub fn tiling(&self, place: usize) -> Option<bool> {
        self.kernels.iter().any(WarpKernel::has_tile).then(|| self.kernels[place].has_tile())
    }

    pub fn last_round(&self) -> usize {
        self.kernels.iter().map(|kernel| kernel.occupancy.rounds).max().unwrap_or(1).clamp(1, MOST_ROUNDS) as usize - 1
    }
}

impl WarpKernel {
    fn new(plan: Plan, tuning: &Tuning) -> Option<Self> {
        let inputs = accesses(&plan, 0).into_iter().filter(|access| access.array != Operand::Output);
        let array = inputs.rev().max_by(|a, b| a.waste().total_cmp(&b.waste()))?.array;
        Some(Self { rung: tuning.gpu.rung, occupancy: occupancy(&plan, tuning.gpu.workgroup.into()), array, plan })
    }

    pub fn access(&self, array: Operand, round: usize) -> Option<Access> {
        accesses(&self.plan, round as u64).into_iter().find(|access| access.array == array && access.busy() > 0)
    }

    /// `None` once the warp has made all its loads.
    pub fn load(&self, round: usize) -> Option<Access> {
        self.access(self.array, round)
    }

    pub fn has_tile(&self) -> bool {
        matches!(&self.plan.method, Method::Zip(ZipMethod::Gpu(it)) if matches!(it.dispatch.kernel.value, ZipKernel::Transpose { .. }))
    }

    pub fn dispatches(&self) -> u64 {
        match &self.plan.method {
            Method::Gpu(method) => method.grid.chunks,
            Method::Zip(ZipMethod::Gpu(method)) => method.grid.chunks,
            _ => 0,
        }
    }

    /// The loop along which one invocation's load lies from its neighbour's.
    pub fn neighbours_loop(&self) -> Option<&Loop> {
        let loops = self.plan.loops();
        match &self.plan.method {
            Method::Gpu(method) => {
                let pass = method.dispatch.first;
                let reduced = pass.kernel != GpuKernel::Columns && pass.team_size > 1;
                loops.iter().rfind(|each| each.reduced == reduced)
            }
            Method::Zip(ZipMethod::Gpu(method)) => {
                method.dispatch.order.get(usize::from(self.plan.loads_ahead(self.array))).map(|&place| &loops[place])
            }
            _ => None,
        }
    }
}
