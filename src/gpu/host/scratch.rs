//! The buffers and bind groups that one job after another uses.

use std::collections::HashMap;

use wgpu::BufferUsages as Usage;

use super::device::{Device, Owned};

/// The room for one launch's parameters, which is a multiple of any device's alignment.
pub const PARAMS_BYTES: u64 = 768;
const LEAST_BYTES: u64 = 4096;
const MOST_BIND_GROUPS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Params,
    /// The states of the workgroups that share an output.
    Partials,
    /// Those of the chunks that do. When one of these two is full, it is merged into the other.
    Carried(bool),
    Results,
    Timestamps,
    Staging,
}

/// The parameters, what is written, and the low and the high segment of each input.
pub type Bindings = [wgpu::Buffer; 6];

#[derive(Default)]
pub struct Scratch {
    buffers: HashMap<Purpose, Owned>,
    /// Buffers that were too small. Launches that have not run yet may still name them.
    outgrown: Vec<Owned>,
    groups: Vec<(Bindings, wgpu::BindGroup)>,
    queries: Option<wgpu::QuerySet>,
}

impl Scratch {
    /// A buffer of at least this size. It keeps its contents unless it has to grow.
    pub fn buffer(&mut self, device: &Device, purpose: Purpose, bytes: u64) -> wgpu::Buffer {
        if self.buffers.get(&purpose).is_none_or(|buffer| buffer.size() < bytes) {
            let usage = match purpose {
                Purpose::Params => Usage::UNIFORM | Usage::COPY_DST,
                Purpose::Timestamps => Usage::QUERY_RESOLVE | Usage::COPY_SRC,
                Purpose::Staging => Usage::MAP_READ | Usage::COPY_DST,
                _ => Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
            };
            let larger = device.buffer(bytes.next_power_of_two().max(LEAST_BYTES), usage);
            self.outgrown.extend(self.buffers.insert(purpose, larger));
        }
        wgpu::Buffer::clone(&self.buffers[&purpose])
    }

    pub fn bind_group(&mut self, device: &Device, buffers: Bindings) -> wgpu::BindGroup {
        if let Some((_, group)) = self.groups.iter().find(|(bound, _)| *bound == buffers) {
            return group.clone();
        }
        let entry = |(binding, buffer)| {
            let size = wgpu::BufferSize::new(PARAMS_BYTES).filter(|_| binding == 0);
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size });
            wgpu::BindGroupEntry { binding, resource }
        };
        let entries: Vec<_> = (0..).zip(&buffers).map(entry).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &device.bindings, entries: &entries };
        let group = device.device.create_bind_group(&descriptor);
        device.counts().bind_groups += 1;
        self.groups.truncate(MOST_BIND_GROUPS - 1);
        self.groups.insert(0, (buffers, group.clone()));
        group
    }

    pub fn queries(&mut self, device: &Device) -> wgpu::QuerySet {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        self.queries.get_or_insert_with(|| device.device.create_query_set(&descriptor)).clone()
    }

    /// For when every launch has run.
    pub fn free_outgrown(&mut self) {
        self.outgrown.clear();
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.values().map(|buffer| buffer.size()).sum()
    }
}
