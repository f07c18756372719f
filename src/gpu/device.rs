//! The wgpu device: opening it, its pipelines, running passes, and noticing its errors and its loss.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_channel::oneshot;

use super::GpuOptions;
use crate::error::{Error, ErrorCode, Result};
use crate::shader::Variant;

pub struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub bindings: wgpu::BindGroupLayout,
    pipelines: Mutex<HashMap<Variant, wgpu::ComputePipeline>>,
    /// Why the device is of no more use, once it is not.
    failure: Arc<Mutex<Option<Error>>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn lost(why: impl std::fmt::Display) -> Error {
    ErrorCode::DeviceLost.because(format!("the GPU device was lost: {}", why.to_string().trim_end_matches('.')))
}

impl Device {
    pub async fn open(options: GpuOptions) -> Result<Self> {
        let missing =
            |why: &dyn std::fmt::Display| ErrorCode::Unsupported.because(format!("there is no WebGPU device: {why}"));
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&wanted).await.map_err(|error| missing(&error))?;
        let mut required_limits = wgpu::Limits::default();
        if !options.default_limits {
            required_limits.max_buffer_size = adapter.limits().max_buffer_size;
            required_limits.max_storage_buffer_binding_size = adapter.limits().max_storage_buffer_binding_size;
        }
        let required_features =
            if options.timestamps { wgpu::Features::TIMESTAMP_QUERY } else { wgpu::Features::empty() };
        let descriptor = wgpu::DeviceDescriptor { required_limits, required_features, ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| missing(&error))?;

        let failure = Arc::new(Mutex::new(None));
        let (on_loss, on_error) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |_, message| _ = locked(&on_loss).get_or_insert(lost(message)));
        device.on_uncaptured_error(Arc::new(move |error| _ = locked(&on_error).get_or_insert(lost(error))));

        let storage = |read_only| wgpu::BufferBindingType::Storage { read_only };
        let kinds = [wgpu::BufferBindingType::Uniform, storage(false), storage(true), storage(true)];
        let entries = [0, 1, 2, 3].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: kinds[binding as usize],
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let bindings =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        Ok(Self { device, queue, info: adapter.get_info(), bindings, pipelines: Mutex::default(), failure })
    }

    pub fn health(&self) -> Result<()> {
        locked(&self.failure).clone().map_or(Ok(()), Err)
    }

    fn fail(&self, why: impl std::fmt::Display) -> Error {
        locked(&self.failure).get_or_insert(lost(why)).clone()
    }

    /// Runs `work`, and turns any error that it causes on the device into ours.
    pub async fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        self.health()?;
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = work();
        let (memory, invalid) = (memory.pop(), invalid.pop());
        match (memory.await, invalid.await) {
            (Some(error), _) => Err(ErrorCode::TooLarge.because(format!("the GPU has no memory left: {error}"))),
            (_, Some(error)) => Err(self.fail(error)),
            _ => self.health().map(|()| made),
        }
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> Owned {
        Owned(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    pub fn cached_pipeline(&self, variant: Variant) -> Option<wgpu::ComputePipeline> {
        locked(&self.pipelines).get(&variant).cloned()
    }

    pub async fn compile(&self, variant: Variant) -> Result<wgpu::ComputePipeline> {
        let build = || {
            let source = wgpu::ShaderSource::Wgsl(variant.source().into());
            let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let layout = wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&self.bindings)],
                immediate_size: 0,
            };
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&self.device.create_pipeline_layout(&layout)),
                module: &module,
                entry_point: None,
                // The tree writes each shared state before it reads it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        let pipeline = self.checked(build).await?;
        locked(&self.pipelines).insert(variant, pipeline.clone());
        Ok(pipeline)
    }

    /// Natively, callbacks fire only while the device is polled. A browser fires them by itself, and cannot block.
    fn drive(&self) -> Result<()> {
        if cfg!(target_arch = "wasm32") {
            return Ok(());
        }
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(|error| self.fail(error))
    }

    /// Waits until everything submitted has run.
    pub async fn idle(&self) -> Result<()> {
        let (done, wait) = oneshot::channel();
        self.queue.on_submitted_work_done(move || _ = done.send(()));
        self.drive()?;
        wait.await.map_err(|error| self.fail(error))?;
        self.health()
    }

    pub async fn read<T>(&self, buffer: &wgpu::Buffer, take: impl FnOnce(&[u32]) -> T) -> Result<T> {
        let copy = || {
            let staging = self.buffer(buffer.size(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size());
            self.queue.submit([encoder.finish()]);
            staging
        };
        let staging = self.checked(copy).await?;
        let (done, wait) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |mapped| _ = done.send(mapped));
        self.drive()?;
        wait.await.map_err(|error| self.fail(error))?.map_err(|error| self.fail(error))?;
        let bytes = staging.get_mapped_range(..).map_err(|error| self.fail(error))?;
        Ok(match bytemuck::try_cast_slice(&bytes) {
            Ok(words) => take(words),
            Err(_) => take(&bytemuck::pod_collect_to_vec(&bytes)),
        })
    }
}

/// A buffer that is freed when dropped. A browser would otherwise keep it until a garbage collection.
pub struct Owned(wgpu::Buffer);

impl std::ops::Deref for Owned {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.0
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.0.destroy();
    }
}
