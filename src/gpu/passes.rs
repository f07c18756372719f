//! Encodes and submits the passes of one piece.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages as Usage;

use super::device::{Device, Owned};
use crate::cpu::lanes::Float;
use crate::error::Result;
use crate::plan::{Loop, Pass, Region};
use crate::problem::Problem;

const MOST_WORKGROUPS_IN_A_ROW: u64 = 65_535;

/// `Params` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    units: u32,
    depth: u32,
    slots: u32,
    team: u32,
    splits: u32,
    workgroups: u32,
    unwanted_words: u32,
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
    padding: [u32; 3],
    loops: [[u32; 4]; 32],
}

impl Params {
    pub fn for_workgroups(workgroups: u64) -> Self {
        Self { workgroups: workgroups as u32, ..Self::zeroed() }
    }

    pub fn for_pass(pass: &Pass) -> Self {
        let Pass { units, depth, slots, team, splits, .. } = *pass;
        Self {
            units: units as u32,
            depth: depth as u32,
            slots,
            team,
            splits: splits as u32,
            ..Self::for_workgroups(pass.workgroups())
        }
    }

    /// Adds where the first pass left its results: split after split.
    pub fn merging(mut self) -> Self {
        (self.kept_rank, self.reduced_rank) = (1, 1);
        self.loops[..2].copy_from_slice(&[[self.units, 1, 0, 0], [self.depth, self.units, 0, 0]]);
        self
    }

    pub fn leaving_out(self, words: usize) -> Self {
        Self { unwanted_words: words as u32, ..self }
    }

    /// Adds where the elements are and what is done to them. `offset` counts from the start of the low chunk.
    pub fn reading(mut self, problem: &Problem, loops: &[Loop], region: &Region, offset: i64, boundary: u64) -> Self {
        let direction = problem.index_direction();
        // A run has fewer than 2³¹ elements, so at most 30 loops are longer than 1.
        let side = |reduced| {
            loops.iter().zip(&region.sizes).rev().filter(move |(each, size)| each.reduced == reduced && **size > 1)
        };
        for (slot, (each, &size)) in self.loops.iter_mut().zip(side(false).chain(side(true))) {
            let index_step = if each.reduced { each.logical * direction } else { 0 };
            *slot = [size as u32, each.stride as u32, index_step as u32, 0];
        }
        (self.kept_rank, self.reduced_rank) = (side(false).count() as u32, side(true).count() as u32);
        (self.offset, self.index) = (offset as u32, (region.logical(loops, true) * direction) as u32);
        (self.boundary, self.power) = (boundary as u32, problem.params.p.unwrap_or(1.0) as f32);
        if let Some(interval) = problem.test().map(|test| test.on_f32()) {
            (self.low, self.high) =
                if interval.low <= interval.high { (interval.low.key(), interval.high.key()) } else { (1, 0) };
            (self.outside, self.nan_matches) = (interval.outside.into(), interval.nan.into());
        }
        self
    }
}

/// A pipeline to run. It reads the given buffers, or with none given, what the launch before it wrote.
pub struct Launch<'a> {
    pub pipeline: wgpu::ComputePipeline,
    pub params: Params,
    pub inputs: Option<[&'a wgpu::Buffer; 2]>,
    pub result_bytes: u64,
}

/// Runs the launches in order and waits for them. Returns their results, and the milliseconds between the device's
/// own timestamps if it keeps any.
pub async fn run(device: &Device, launches: &[Launch<'_>]) -> Result<(Vec<Owned>, Option<f64>)> {
    let (results, stamps) = device.checked(|| submit(device, launches)).await?;
    device.idle().await?;
    let Some(stamps) = stamps else { return Ok((results, None)) };
    let ticks = |words: &[u32]| {
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(words));
        end.saturating_sub(start)
    };
    let nanoseconds = device.read(&stamps, ticks).await? as f64 * f64::from(device.queue.get_timestamp_period());
    Ok((results, Some(nanoseconds / 1e6)))
}

fn submit(device: &Device, launches: &[Launch<'_>]) -> (Vec<Owned>, Option<Owned>) {
    let Device { device: gpu, queue, bindings, .. } = device;
    let stamps = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
    let stamps = gpu.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| gpu.create_query_set(&stamps));
    let timestamp_writes = stamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(0),
        end_of_pass_write_index: Some(1),
    });
    let mut encoder = gpu.create_command_encoder(&Default::default());
    let results: Vec<_> =
        launches.iter().map(|launch| device.buffer(launch.result_bytes, Usage::STORAGE | Usage::COPY_SRC)).collect();
    let uniforms: Vec<_> =
        launches.iter().map(|_| device.buffer(size_of::<Params>() as u64, Usage::UNIFORM | Usage::COPY_DST)).collect();
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    for (place, launch) in launches.iter().enumerate() {
        queue.write_buffer(&uniforms[place], 0, bytemuck::bytes_of(&launch.params));
        let [low, high] = launch.inputs.unwrap_or_else(|| [&*results[place - 1]; 2]);
        let buffers = [&*uniforms[place], &*results[place], low, high];
        let entries = [0, 1, 2, 3]
            .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() });
        pass.set_pipeline(&launch.pipeline);
        pass.set_bind_group(
            0,
            &gpu.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: bindings, entries: &entries }),
            &[],
        );
        let workgroups = u64::from(launch.params.workgroups);
        let rows = workgroups.div_ceil(MOST_WORKGROUPS_IN_A_ROW);
        pass.dispatch_workgroups(workgroups.div_ceil(rows) as u32, rows as u32, 1);
    }
    drop(pass);
    let resolved = stamps.map(|stamps| {
        let resolved = device.buffer(2 * size_of::<u64>() as u64, Usage::QUERY_RESOLVE | Usage::COPY_SRC);
        encoder.resolve_query_set(&stamps, 0..2, &resolved, 0);
        resolved
    });
    queue.submit([encoder.finish()]);
    (results, resolved)
}
