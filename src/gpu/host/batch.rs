//! Gathers a job's launches, and submits as many at a time as leave it quick to cancel.

use std::ops::Range;

use super::device::locked;
use super::gpu::{Gpu, GpuTiming};
use super::scratch::{PARAMS_BYTES, Purpose, Scratch};
use crate::error::Result;
use crate::gpu::shader::Variant;
use crate::job::Host;

const MOST_WORKGROUPS_IN_A_ROW: u64 = 65_535;
const MOST_LAUNCHES: usize = 64;
/// A larger scratch is not kept for the next job.
const KEPT_BYTES: u64 = 96 << 20;
const TIMESTAMP_BYTES: u64 = 2 * size_of::<u64>() as u64;

pub struct Launch {
    pub variant: Variant,
    pub params: Vec<u8>,
    pub workgroups: u64,
    pub written: wgpu::Buffer,
    /// The low and the high segment of each input.
    pub inputs: [wgpu::Buffer; 4],
}

pub struct Batch<'a> {
    gpu: &'a Gpu,
    host: &'a dyn Host,
    scratch: Scratch,
    /// What is set to zero before the launches.
    cleared: Option<(wgpu::Buffer, u64)>,
    launches: Vec<(wgpu::ComputePipeline, Launch)>,
    /// The elements of the job that have been launched, and those of them that have run.
    launched: u64,
    done: u64,
    /// To time them, launches are run this many times over, and nothing is read back.
    repeats: Option<u32>,
    timing: GpuTiming,
}

impl<'a> Batch<'a> {
    pub fn new(gpu: &'a Gpu, host: &'a dyn Host, repeats: Option<u32>) -> Self {
        let (scratch, timing) = (locked(&gpu.scratch).take().unwrap_or_default(), GpuTiming::default());
        Self { gpu, host, scratch, cleared: None, launches: Vec::new(), launched: 0, done: 0, repeats, timing }
    }

    /// Leaves its scratch to the next job. One that fails or is cancelled does not, since its buffers may be in use.
    pub fn end(self) -> GpuTiming {
        *locked(&self.gpu.scratch) = Some(self.scratch).filter(|scratch| scratch.bytes() <= KEPT_BYTES);
        self.timing
    }

    pub fn buffer(&mut self, purpose: Purpose, bytes: u64) -> wgpu::Buffer {
        self.scratch.buffer(&self.gpu.device, purpose, bytes)
    }

    pub fn zeroed(&mut self, purpose: Purpose, bytes: u64) -> wgpu::Buffer {
        let buffer = self.buffer(purpose, bytes);
        self.cleared = Some((buffer.clone(), bytes));
        buffer
    }

    pub async fn add(&mut self, launch: Launch) -> Result<()> {
        let (device, started) = (&self.gpu.device, self.host.now());
        let pipeline = match device.cached_pipeline(launch.variant) {
            Some(pipeline) => pipeline,
            None => {
                device.compile(launch.variant).await.inspect(|_| self.timing.compile += self.host.now() - started)?
            }
        };
        self.launches.push((pipeline, launch));
        Ok(())
    }

    /// Comes before each chunk's launches. It runs those that wait, if they are enough, and lets the host pause.
    pub async fn make_room(&mut self, elements: u64) -> Result<()> {
        let is_full =
            self.launches.len() >= MOST_LAUNCHES || self.launched + elements - self.done > self.gpu.limits.elements;
        if is_full {
            self.run().await?;
        }
        if self.launched > 0 && self.launches.is_empty() && self.host.wants_pause(self.done) {
            self.host.pause().await?;
        }
        self.launched += elements;
        Ok(())
    }

    pub async fn run(&mut self) -> Result<()> {
        if self.launches.is_empty() { Ok(()) } else { self.submit(None, |_| ()).await }
    }

    /// Runs the launches and reads back some whole words, in one submit and one wait.
    pub async fn read(&mut self, buffer: &wgpu::Buffer, bytes: Range<u64>, take: impl FnOnce(&[u32])) -> Result<()> {
        // Timed launches wait for more, since a small part of a job that is repeated by itself stays in the cache.
        if self.repeats.is_some() { Ok(()) } else { self.submit(Some((buffer, bytes)), take).await }
    }

    async fn submit(&mut self, read: Option<(&wgpu::Buffer, Range<u64>)>, take: impl FnOnce(&[u32])) -> Result<()> {
        let (device, host, started) = (&self.gpu.device, self.host, self.host.now());
        let stamps = (self.repeats.is_some() && device.keeps_time())
            .then(|| (self.scratch.queries(device), self.buffer(Purpose::Timestamps, TIMESTAMP_BYTES)));
        let read = stamps.as_ref().map(|(_, resolved)| (resolved, 0..TIMESTAMP_BYTES)).or(read);
        let size = read.as_ref().map_or(0, |(_, bytes)| bytes.end - bytes.start);
        let staging = self.buffer(Purpose::Staging, size);
        let encode = |encoder: &mut wgpu::CommandEncoder| {
            self.encode(encoder, stamps.as_ref().map(|(queries, _)| queries));
            if let Some((queries, resolved)) = &stamps {
                encoder.resolve_query_set(queries, 0..2, resolved, 0);
            }
            if let Some((buffer, bytes)) = &read {
                encoder.copy_buffer_to_buffer(buffer, bytes.start, &staging, 0, size);
            }
        };
        let arrive = |words: &[u32]| {
            let arrived = host.now();
            (arrived, stamps.as_ref().map(|_| ticks_between(words)), take(words))
        };
        let (arrived, ticks, ()) = device.submit(encode, (size > 0).then_some((&staging, size)), arrive).await?;
        self.timing.kernel += arrived - started;
        self.timing.readback += host.now() - arrived;
        if let Some(ticks) = ticks {
            let nanoseconds = ticks as f64 * f64::from(device.queue.get_timestamp_period());
            *self.timing.on_device.get_or_insert(0.0) += nanoseconds / 1e6;
        }
        self.done = self.launched;
        self.scratch.free_outgrown();
        Ok(())
    }

    fn encode(&mut self, encoder: &mut wgpu::CommandEncoder, queries: Option<&wgpu::QuerySet>) {
        let (device, launches) = (&self.gpu.device, std::mem::take(&mut self.launches));
        if let Some((buffer, bytes)) = self.cleared.take() {
            encoder.clear_buffer(&buffer, 0, Some(bytes));
        }
        if launches.is_empty() {
            return;
        }
        let mut params = vec![0; launches.len() * PARAMS_BYTES as usize];
        let uniforms = self.buffer(Purpose::Params, params.len() as u64);
        let mut groups = Vec::new();
        for (room, (_, launch)) in params.chunks_mut(PARAMS_BYTES as usize).zip(&launches) {
            room[..launch.params.len()].copy_from_slice(&launch.params);
            let [x_low, x_high, y_low, y_high] = launch.inputs.clone();
            let buffers = [uniforms.clone(), launch.written.clone(), x_low, x_high, y_low, y_high];
            groups.push(self.scratch.bind_group(device, buffers));
        }
        device.queue.write_buffer(&uniforms, 0, &params);
        let timestamp_writes = queries.map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        for _ in 0..self.repeats.unwrap_or(1) {
            for (place, (pipeline, Launch { workgroups, .. })) in launches.iter().enumerate() {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &groups[place], &[place as u32 * PARAMS_BYTES as u32]);
                let rows = workgroups.div_ceil(MOST_WORKGROUPS_IN_A_ROW);
                pass.dispatch_workgroups(workgroups.div_ceil(rows) as u32, rows as u32, 1);
            }
            device.counts().dispatches += launches.len() as u64;
        }
    }
}

fn ticks_between(words: &[u32]) -> u64 {
    let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(words));
    end.saturating_sub(start)
}
