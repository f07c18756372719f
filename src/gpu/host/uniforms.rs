//! The shaders' parameters.

use bytemuck::{Pod, Zeroable};

use crate::cpu::lanes::Float;
use crate::job::{Job, Operand};
use crate::ops::Finish;
use crate::plan::zip::ZipDispatch;
use crate::plan::{Chunk, Dispatch, Loop, Pass, Plan};

/// `Params` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Uniforms {
    teams: u32,
    depth: u32,
    teams_per_group: u32,
    team_size: u32,
    splits: u32,
    workgroups: u32,
    block: u32,
    slot: u32,
    slots: u32,
    loaded_slots: u32,
    kept_rank: u32,
    reduced_rank: u32,
    offset: u32,
    index: u32,
    boundary: u32,
    power: f32,
    low: i32,
    high: i32,
    outside: u32,
    nan_matches: u32,
    second_offset: u32,
    divisor: f32,
    zero: u32,
    padding: u32,
    loops: [[u32; 4]; 32],
}

impl Uniforms {
    /// With these alone, the pass writes results.
    pub fn for_pass(job: &Job, pass: &Pass) -> Self {
        let lost_freedom = job.params.ddof.filter(|_| job.recipe().finish != Finish::Mean).unwrap_or(0.0);
        let Pass { teams, depth, teams_per_group, team_size, splits, .. } = *pass;
        Self {
            teams: teams as u32,
            depth: depth as u32,
            teams_per_group,
            team_size,
            splits: splits as u32,
            workgroups: pass.workgroups() as u32,
            power: job.params.p.unwrap_or(1.0) as f32,
            divisor: (job.depth as f64 - lost_freedom) as f32,
            ..Self::zeroed()
        }
    }

    /// Adds where earlier passes left their states: slot after slot, of this many.
    pub fn merging(mut self, slots: u64) -> Self {
        (self.kept_rank, self.reduced_rank, self.loaded_slots) = (1, 1, slots as u32);
        self.loops[..2].copy_from_slice(&[[self.teams, 1, 0, 0], [self.depth, self.teams, 0, 0]]);
        self
    }

    pub fn leaving_states(self, slot: u64, slots: u64) -> Self {
        Self { slot: slot as u32, slots: slots as u32, ..self }
    }

    /// Adds where the elements are and what is done to them. `offsets` count from the starts of the low segments.
    pub fn reading(
        mut self,
        plan: &Plan,
        (chunk, dispatch): (&Chunk, &Dispatch),
        [offset, second]: [i64; 2],
        boundary: u64,
    ) -> Self {
        let (job, loops, direction) = (&plan.job, plan.loops(), plan.job.index_direction());
        // A run has fewer than 2³¹ elements, so at most 30 loops are longer than 1.
        let side = |reduced| {
            loops.iter().zip(&chunk.sizes).rev().filter(move |(each, size)| each.reduced == reduced && **size > 1)
        };
        for (entry, (each, &size)) in self.loops.iter_mut().zip(side(false).chain(side(true))) {
            let index_step = each.strides[Operand::Index] * direction;
            *entry = [size as u32, each.stride() as u32, index_step as u32, each.strides[Operand::Second] as u32];
        }
        (self.kept_rank, self.reduced_rank) = (side(false).count() as u32, side(true).count() as u32);
        (self.offset, self.index) =
            (offset as u32, (plan.repartition.offsets(&chunk.starts)[Operand::Index] * direction) as u32);
        self.second_offset = second as u32;
        (self.boundary, self.block) = (boundary as u32, dispatch.block as u32);
        if job.recipe().tests_elements() {
            let interval = job.test().on_f32();
            (self.low, self.high) =
                if interval.low <= interval.high { (interval.low.key(), interval.high.key()) } else { (1, 0) };
            (self.outside, self.nan_matches) = (interval.outside.into(), interval.nan.into());
        }
        self
    }
}

/// `Params` in `zip/common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ZipUniforms {
    start: [u32; 3],
    rank: u32,
    boundaries: [u32; 2],
    elements: u32,
    workgroups: u32,
    invocations: u32,
    tile_side: u32,
    padding: [u32; 2],
    loops: [[u32; 4]; 32],
}

impl ZipUniforms {
    pub fn new(loops: &[Loop], chunk: &Chunk, dispatch: &ZipDispatch, start: [i64; 3], boundaries: [u64; 2]) -> Self {
        let mut uniforms = Self {
            start: start.map(|at| at as u32),
            rank: loops.len() as u32,
            boundaries: boundaries.map(|at| at as u32),
            elements: chunk.sizes.iter().product::<u64>() as u32,
            workgroups: dispatch.workgroups as u32,
            invocations: dispatch.invocations as u32,
            tile_side: dispatch.tile_side as u32,
            ..Self::zeroed()
        };
        for (entry, &place) in uniforms.loops.iter_mut().zip(&dispatch.order) {
            let [x, y, result] =
                [Operand::Input, Operand::Second, Operand::Output].map(|it| loops[place].strides[it] as u32);
            *entry = [x, y, result, chunk.sizes[place] as u32];
        }
        uniforms
    }
}
