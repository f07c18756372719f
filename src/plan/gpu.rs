//! A reduction on a GPU: chunks that fit the device, and the workgroups that reduce one chunk.

use super::choice::Choice;
use super::grid::{Chunk, Grid};
use super::loops::Loop;
use super::repartition::Repartition;
use super::rung::Rung;
use super::stridelab::arrange;
use super::tuning::{GpuLimits, GpuTuning, Switch, Tuning};
use crate::job::{Job, Operand};

/// The elements in a vector load.
pub(super) const VECTOR: u64 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct GpuMethod {
    pub grid: Grid,
    /// That of the first chunk, which on a device with no limits is the only one.
    pub dispatch: Dispatch,
    tuning: GpuTuning,
}

/// The job must have an element.
pub fn plan(job: &Job, tuning: &Tuning) -> (Repartition, GpuMethod) {
    let mut tuning = tuning.clone();
    // The plain rungs take outputs and elements in C order, wherever they lie.
    if tuning.gpu.rung != Rung::Stridelab {
        tuning.off.push(Switch::Reorder);
    }
    let (repartition, mut tuning) = (arrange(job, &tuning), tuning.gpu);
    let loops = &repartition.loops;
    // Two inputs are seldom aligned alike.
    tuning.vector_loads &= job.second.is_none() && tuning.rung == Rung::Stridelab;
    let grid = Grid::new(loops, chunk_shape(loops, job, &tuning));
    let dispatch = Dispatch::new(&repartition, &grid.chunk(loops, 0), &tuning);
    (repartition, GpuMethod { grid, dispatch, tuning })
}

impl GpuMethod {
    /// The merge of the states that this many chunks have left for the same outputs.
    pub fn merge(&self, outputs: u64, chunks: u64) -> Pass {
        Pass::columns(outputs, chunks, outputs, &self.tuning)
    }

    /// Chunks at the grid's edges are smaller, and may be aligned otherwise.
    pub fn dispatch_of(&self, repartition: &Repartition, chunk: &Chunk) -> Dispatch {
        Dispatch::new(repartition, chunk, &self.tuning)
    }
}

/// Halves the widest-reaching loop until a chunk fits one binding and one dispatch.
pub(super) fn chunk_shape(loops: &[Loop], job: &Job, tuning: &GpuTuning) -> Vec<u64> {
    let mut shape: Vec<u64> = loops.iter().map(|each| each.size).collect();
    let Some(limits) = tuning.limits else { return shape };
    let (most_outputs, most_depth) = most_reduced(limits, tuning);
    loop {
        let reach = |place: usize, array| (shape[place] - 1) * i64::unsigned_abs(loops[place].strides[array]);
        let places = || (0..loops.len()).filter(|&place| shape[place] > 1);
        let side = |reduced| places().filter(move |&place| loops[place].reduced == reduced);
        let count = |reduced| side(reduced).map(|place| shape[place]).product::<u64>();
        let overflows = |&array: &Operand| {
            places().map(|place| reach(place, array)).sum::<u64>() >= limits.segment_bytes / job.size_of(array)
        };
        let too_much = if let Some(array) = job.arrays().into_iter().find(overflows) {
            places().max_by_key(|&place| reach(place, array))
        } else if job.op().is_some() && count(false) > most_outputs {
            side(false).next()
        } else if count(true) > most_depth {
            side(true).next()
        } else {
            places().next().filter(|_| shape.iter().product::<u64>() > limits.elements)
        };
        let Some(place) = too_much else { return shape };
        let half = shape[place].div_ceil(2);
        shape[place] = if half > VECTOR { half.next_multiple_of(VECTOR) } else { half };
    }
}

/// The most outputs in a dispatch, and the most elements of each.
fn most_reduced(limits: GpuLimits, tuning: &GpuTuning) -> (u64, u64) {
    let workgroup = u64::from(tuning.workgroup);
    match tuning.rung {
        Rung::ThreadPerOutput => (limits.outputs, limits.invocation_loads),
        // A whole workgroup is started for an output, however few elements that has.
        Rung::BlockPerOutput => (limits.outputs.min(limits.elements / workgroup), limits.invocation_loads * workgroup),
        Rung::Stridelab => (limits.outputs, u64::MAX),
    }
}

/// What neighbouring invocations share, so that they read neighbouring addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GpuKernel {
    /// An output: they read along its row.
    Rows,
    /// A row: each has an output of its own.
    Columns,
    /// Very short rows: each has four of them to itself.
    Narrow,
    /// Nothing, unless the layout happens to put neighbouring outputs side by side.
    Thread,
    /// An output, which has the whole workgroup to itself.
    Block,
}

impl GpuKernel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rows => "rows",
            Self::Columns => "columns",
            Self::Narrow => "narrow rows",
            Self::Thread => "a thread for each output",
            Self::Block => "a block for each output",
        }
    }

    /// Whether an invocation's loop is the plain one, in blocks.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Thread | Self::Block)
    }

    /// The outputs that one team reduces, given the elements in a load.
    pub fn outputs_per_team(self, width: u64) -> u64 {
        if self == Self::Rows { 1 } else { width }
    }
}

/// One dispatch. A team is the invocations that share some outputs. It takes one of `splits` interleaved parts of
/// their `depth` loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    pub kernel: GpuKernel,
    /// The teams that it takes to cover every output once.
    pub teams: u64,
    pub depth: u64,
    pub teams_per_group: u32,
    pub team_size: u32,
    pub splits: u64,
}

impl Pass {
    pub fn workgroups(&self) -> u64 {
        self.teams.div_ceil(self.teams_per_group.into()) * self.splits
    }

    /// The invocation that is this member of one of its workgroup's teams.
    pub fn invocation(&self, team: u32, member: u32) -> u32 {
        match self.kernel {
            GpuKernel::Columns => member * self.teams_per_group + team,
            _ => team * self.team_size + member,
        }
    }

    fn new(kernel: GpuKernel, teams: u64, depth: u64, team_size: u64, tuning: &GpuTuning) -> Self {
        let team_size = team_size as u32;
        Self { kernel, teams, depth, teams_per_group: tuning.workgroup / team_size, team_size, splits: 1 }
    }

    fn rows(outputs: u64, depth: u64, tuning: &GpuTuning) -> Self {
        let workgroup = u64::from(tuning.workgroup);
        let together = (depth / tuning.short_row_loads).min(tuning.short_row_team);
        let wanted = useful_members(outputs, depth, tuning).max(together);
        Self::new(GpuKernel::Rows, outputs, depth, wanted.next_power_of_two().min(workgroup), tuning)
    }

    /// `neighbours` teams have their elements side by side in memory.
    fn columns(teams: u64, depth: u64, neighbours: u64, tuning: &GpuTuning) -> Self {
        let workgroup = u64::from(tuning.workgroup);
        let abreast = neighbours.min((workgroup / 8).max(4)).min(workgroup);
        Self::new(
            GpuKernel::Columns,
            teams,
            depth,
            useful_members(teams, depth, tuning).min(workgroup / abreast),
            tuning,
        )
    }

    /// Splits each output among workgroups until the card is busy and no invocation adds up more than a block.
    fn split(mut self, terms_per_load: u64, tuning: &GpuTuning) -> Self {
        let loads = self.depth.div_ceil(self.team_size.into());
        let to_fill = (tuning.busy_workgroups / self.workgroups()).min(loads / tuning.invocation_loads);
        self.splits = to_fill.max((loads * terms_per_load).div_ceil(tuning.block)).clamp(1, loads);
        self
    }
}

/// Small teams spend less on their trees, but a small job needs large ones to keep the card busy.
fn useful_members(teams: u64, depth: u64, tuning: &GpuTuning) -> u64 {
    let to_fill = tuning.busy_workgroups * u64::from(tuning.workgroup) / teams;
    to_fill.max(depth / tuning.ample_loads).min(depth / tuning.invocation_loads).max(1)
}

/// The passes that reduce one chunk.
#[derive(Clone, Debug, PartialEq)]
pub struct Dispatch {
    pub kernel: Choice<GpuKernel>,
    /// The elements in a load: 4 where the fastest loop is contiguous and aligned, else 1.
    pub width: u64,
    pub first: Pass,
    /// Present when outputs are split among workgroups.
    pub second: Option<Pass>,
    pub outputs: u64,
    /// The most terms that an invocation adds up in a row.
    pub block: u64,
}

impl Dispatch {
    fn new(repartition: &Repartition, chunk: &Chunk, tuning: &GpuTuning) -> Self {
        let loops = &repartition.loops;
        let (outputs, depth) = (chunk.count(loops, false), chunk.count(loops, true));
        let has_vectors = |inner, step| tuning.vector_loads && is_aligned(repartition, chunk, inner, step);
        let fastest = loops.last().zip(chunk.sizes.last().copied());
        let is_whole_row = fastest.is_some_and(|(each, size)| each.reduced && each.stride() == 1 && size == depth);
        let is_narrow = is_whole_row && (2..=tuning.narrow).contains(&depth) && has_vectors(1, depth);
        let width = if is_narrow || has_vectors(0, 1) { VECTOR } else { 1 };
        let (first, reason) = match fastest {
            _ if tuning.rung == Rung::ThreadPerOutput => (
                Pass::new(GpuKernel::Thread, outputs, depth, 1, tuning),
                "whatever the layout, each invocation loops over one output's elements",
            ),
            _ if tuning.rung == Rung::BlockPerOutput => (
                Pass {
                    teams_per_group: 1,
                    ..Pass::new(GpuKernel::Block, outputs, depth, depth.min(tuning.workgroup.into()), tuning)
                },
                "whatever the layout, a workgroup strides over one output's elements, as in libnd4j",
            ),
            _ if is_narrow => (
                Pass::new(GpuKernel::Narrow, outputs / width, depth, 1, tuning),
                "short rows follow one another, so each invocation takes four of them",
            ),
            Some((each, size)) if !each.reduced => (
                Pass::columns(outputs / width, depth, size / width, tuning).split(1, tuning),
                "the fastest loop is kept, so neighbours take neighbouring outputs",
            ),
            _ => (
                Pass::rows(outputs, depth / width, tuning).split(width, tuning),
                "the fastest loop is reduced, so a team reads along each output's row",
            ),
        };
        let second = (first.splits > 1).then(|| Pass::columns(outputs, first.splits, outputs, tuning));
        Self { kernel: Choice::new(first.kernel, reason), width, first, second, outputs, block: tuning.block }
    }
}

/// Whether the loop with `inner` loops inside it can be read in aligned vectors, `step` elements at a time.
fn is_aligned(repartition: &Repartition, chunk: &Chunk, inner: usize, step: u64) -> bool {
    let Some(place) = repartition.loops.len().checked_sub(inner + 1) else { return false };
    let outer_strides = repartition.loops[..place].iter().map(Loop::stride);
    let start = repartition.offsets(&chunk.starts)[Operand::Input];
    repartition.loops[place].stride() == step as i64
        && chunk.sizes[place].is_multiple_of(VECTOR)
        && outer_strides.chain([start]).all(|distance| distance % VECTOR as i64 == 0)
}
