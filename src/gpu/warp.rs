//! What 32 neighbouring invocations ask of memory at once. This is a model of NVIDIA's hardware, where such a warp
//! loads together and memory arrives in sectors. The addresses are the shaders' own, and a test holds them to that.

use std::collections::BTreeSet;

use crate::job::{Operand, PerOperand};
use crate::plan::zip::{GpuZip, ZipKernel, ZipMethod};
use crate::plan::{Chunk, GpuKernel, GpuMethod, Method, Plan};

pub const WARP: usize = 32;
pub const SECTOR_BYTES: u64 = 32;

/// One load or store by the first warp of a plan's first dispatch.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub array: Operand,
    /// Each invocation's first element, unless it is idle.
    pub offsets: [Option<i64>; WARP],
    /// The neighbouring elements that each takes.
    pub width: u64,
    pub element_bytes: u64,
}

impl Access {
    fn new(plan: &Plan, array: Operand, width: u64, at: impl Fn(u64) -> Option<PerOperand>) -> Self {
        let offsets = std::array::from_fn(|invocation| at(invocation as u64).map(|at| at[array]));
        Self { array, offsets, width, element_bytes: plan.job.size_of(array) }
    }

    pub fn busy(&self) -> u64 {
        self.offsets.iter().flatten().count() as u64
    }

    /// The slots that are asked for.
    pub fn slots(&self) -> BTreeSet<i64> {
        self.offsets.iter().flatten().flat_map(|&first| first..first + self.width as i64).collect()
    }

    pub fn slots_per_sector(&self) -> i64 {
        (SECTOR_BYTES / self.element_bytes) as i64
    }

    pub fn sectors(&self) -> BTreeSet<i64> {
        self.slots().into_iter().map(|slot| slot / self.slots_per_sector()).collect()
    }

    /// The share of the sectors' bytes that some invocation wants.
    pub fn share_used(&self) -> f64 {
        self.slots().len() as f64 / (self.sectors().len() as i64 * self.slots_per_sector()).max(1) as f64
    }

    /// The bytes that are moved for each that an invocation gets. It is below 1 where several want the same slot.
    pub fn waste(&self) -> f64 {
        (self.sectors().len() as i64 * self.slots_per_sector()) as f64 / (self.busy() * self.width).max(1) as f64
    }
}

/// The invocations of the first dispatch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Occupancy {
    pub launched: u64,
    /// Those that load or store anything.
    pub busy: u64,
    /// The most times that one of them does.
    pub rounds: u64,
}

pub fn occupancy(plan: &Plan, workgroup: u64) -> Occupancy {
    match &plan.method {
        Method::Gpu(GpuMethod { dispatch, .. }) => {
            let (pass, sharing) = (dispatch.first, u64::from(dispatch.first.team_size) * dispatch.first.splits);
            let (busy, rounds) = (pass.teams * sharing.min(pass.depth), pass.depth.div_ceil(sharing));
            Occupancy { launched: pass.workgroups() * workgroup, busy, rounds }
        }
        Method::Zip(ZipMethod::Gpu(GpuZip { dispatch, grid, .. })) => {
            let (launched, elements) = (dispatch.workgroups * workgroup, grid.chunk_shape.iter().product::<u64>());
            match dispatch.kernel.value {
                ZipKernel::Run { width } => Occupancy { launched, busy: elements / width, rounds: 1 },
                ZipKernel::Transpose { .. } => {
                    let (side, sizes) =
                        (dispatch.tile_side, [0, 1].map(|level| grid.chunk_shape[dispatch.order[level]]));
                    let busy = elements / sizes[0] / sizes[1] * busy_in_tiles(sizes, side, workgroup);
                    Occupancy { launched, busy, rounds: (side * side).div_ceil(workgroup) }
                }
            }
        }
        _ => Occupancy::default(),
    }
}

/// The invocations that read or write a cell, over all the tiles of one matrix. Those at its edges are not full.
fn busy_in_tiles(sizes: [u64; 2], side: u64, workgroup: u64) -> u64 {
    let [across, along] = sizes.map(|size| [(side, size / side), (size % side, 1)]);
    let busy = |x: u64, y: u64| {
        let has_cell = |&it: &u64| (it / side < x && it % side < y) || (it % side < x && it / side < y);
        (0..workgroup).filter(has_cell).count() as u64
    };
    across.iter().flat_map(|(x, columns)| along.iter().map(move |(y, rows)| columns * rows * busy(*x, *y))).sum()
}

/// What the warp does to each array in this round of its loop.
pub fn accesses(plan: &Plan, round: u64) -> Vec<Access> {
    let access = |array| match &plan.method {
        Method::Gpu(method) => Some(of_reduction(plan, method, array, round)),
        Method::Zip(ZipMethod::Gpu(method)) => Some(of_zip(plan, method, array, round)),
        _ => None,
    };
    plan.job.arrays().into_iter().filter_map(access).collect()
}

/// Moves the counters of these loops, fastest first, on by a flat position within the chunk.
fn advance(counters: &mut [u64], chunk: &Chunk, places: impl Iterator<Item = usize>, mut position: u64) {
    for place in places {
        counters[place] += position % chunk.sizes[place];
        position /= chunk.sizes[place];
    }
}

fn of_reduction(plan: &Plan, method: &GpuMethod, array: Operand, round: u64) -> Access {
    let (loops, pass, width) = (plan.loops(), method.dispatch.first, method.dispatch.width);
    let (chunk, size, abreast) =
        (method.grid.chunk(loops, 0), u64::from(pass.team_size), u64::from(pass.teams_per_group));
    Access::new(plan, array, width, |invocation| {
        let (team, member) = match pass.kernel {
            GpuKernel::Columns => (invocation % abreast, invocation / abreast),
            _ => (invocation / size, invocation % size),
        };
        let load = member + round * size * pass.splits;
        if team >= abreast.min(pass.teams) || member >= size || load >= pass.depth {
            return None;
        }
        let (output, term) = match pass.kernel {
            GpuKernel::Columns => (team * width, load),
            GpuKernel::Narrow => (team * width + load * width / pass.depth, load * width % pass.depth),
            GpuKernel::Rows | GpuKernel::Thread | GpuKernel::Block => (team, load * width),
        };
        let mut counters = chunk.starts.clone();
        for (reduced, position) in [(false, output), (true, term)] {
            let places = (0..loops.len()).rev().filter(|&place| loops[place].reduced == reduced);
            advance(&mut counters, &chunk, places, position);
        }
        Some(plan.repartition.offsets(&counters))
    })
}

fn of_zip(plan: &Plan, GpuZip { grid, dispatch, .. }: &GpuZip, array: Operand, round: u64) -> Access {
    let (chunk, order, side) = (grid.chunk(plan.loops(), 0), &dispatch.order, dispatch.tile_side);
    match dispatch.kernel.value {
        ZipKernel::Run { width } => {
            let is_stretched = plan.loops().last().is_some_and(|inner| inner.strides[array] == 0);
            Access::new(plan, array, if is_stretched { 1 } else { width }, |invocation| {
                let mut counters = chunk.starts.clone();
                advance(&mut counters, &chunk, order.iter().copied(), invocation * width);
                (round == 0 && invocation * width < chunk.sizes.iter().product())
                    .then(|| plan.repartition.offsets(&counters))
            })
        }
        ZipKernel::Transpose { .. } => Access::new(plan, array, 1, |invocation| {
            let cell = invocation + round * dispatch.invocations;
            let [fast, slow] = if plan.loads_ahead(array) { [order[1], order[0]] } else { [order[0], order[1]] };
            let mut counters = chunk.starts.clone();
            (counters[fast], counters[slow]) = (cell % side, cell / side);
            let is_inside =
                cell < side * side && [fast, slow].iter().all(|&place| counters[place] < chunk.sizes[place]);
            is_inside.then(|| plan.repartition.offsets(&counters))
        }),
    }
}
