//! The wgpu device: opening it, its pipelines, waiting for it, and noticing its errors and its loss.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_channel::oneshot;

use crate::error::{Error, ErrorCode, Result};
use crate::gpu::shader::Variant;

#[derive(Clone, Copy, Debug, Default)]
pub struct GpuOptions {
    /// Asks for no more than WebGPU's default limits.
    pub default_limits: bool,
    /// Caps a segment below the device's limit. It must be a power of two.
    pub segment_bytes: Option<u64>,
    /// Does without timestamp queries, as some adapters must.
    pub no_timestamps: bool,
    /// Changes every shader before it is compiled, so that a test can watch it.
    pub rewrite: Option<fn(String) -> String>,
}

/// What has been asked of a device since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub dispatches: u64,
    pub submits: u64,
    pub waits: u64,
    pub bytes_read: u64,
    pub buffers: u64,
    pub bind_groups: u64,
}

pub struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub bindings: wgpu::BindGroupLayout,
    pipelines: Mutex<HashMap<Variant, wgpu::ComputePipeline>>,
    rewrite: Option<fn(String) -> String>,
    counts: Mutex<Counts>,
    /// Why the device is of no more use, once it is not.
    failure: Arc<Mutex<Option<Error>>>,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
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
        let mut required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        if options.no_timestamps {
            required_features = wgpu::Features::empty();
        }
        let descriptor = wgpu::DeviceDescriptor { required_limits, required_features, ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| missing(&error))?;

        let failure = Arc::new(Mutex::new(None));
        let (on_loss, on_error) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |_, message| _ = locked(&on_loss).get_or_insert(lost(message)));
        device.on_uncaptured_error(Arc::new(move |error| _ = locked(&on_error).get_or_insert(lost(error))));

        let storage = |read_only| wgpu::BufferBindingType::Storage { read_only };
        let kinds = [
            wgpu::BufferBindingType::Uniform,
            storage(false),
            storage(true),
            storage(true),
            storage(true),
            storage(true),
        ];
        let entries = [0, 1, 2, 3, 4, 5].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: kinds[binding as usize],
                // The launches of one submit keep their parameters in one buffer.
                has_dynamic_offset: binding == 0,
                min_binding_size: None,
            },
            count: None,
        });
        let bindings =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let (info, rewrite, (pipelines, counts)) = (adapter.get_info(), options.rewrite, Default::default());
        Ok(Self { device, queue, info, bindings, pipelines, rewrite, counts, failure })
    }

    pub fn counts(&self) -> MutexGuard<'_, Counts> {
        locked(&self.counts)
    }

    pub fn keeps_time(&self) -> bool {
        self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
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
        self.counts().waits += 1;
        let (memory, invalid) = (memory.pop(), invalid.pop());
        match (memory.await, invalid.await) {
            (Some(error), _) => Err(ErrorCode::TooLarge.because(format!("the GPU has no memory left: {error}"))),
            (_, Some(error)) => Err(self.fail(error)),
            _ => self.health().map(|()| made),
        }
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> Owned {
        self.counts().buffers += 1;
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
            let source = wgpu::ShaderSource::Wgsl(self.rewrite.unwrap_or(|same| same)(variant.source()).into());
            let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let layout = wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&self.bindings)],
                immediate_size: 0,
            };
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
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
            });
            (module, pipeline)
        };
        self.health()?;
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal];
        let [invalid, internal] = scopes.map(|filter| self.device.push_error_scope(filter));
        let (module, pipeline) = build();
        let (internal, invalid) = (internal.pop(), invalid.pop());
        let refusal = invalid.await.or(internal.await);
        self.health()?;
        if let Some(refusal) = refusal.map(|error| error.to_string()) {
            // An error in the source is told only here. One in the pipeline is told only by the scope.
            let messages = module.get_compilation_info().await.messages;
            let error = messages.into_iter().find(|it| it.message_type == wgpu::CompilationMessageType::Error);
            let message = error.map_or(refusal, |error| error.message);
            return Err(
                ErrorCode::Unsupported.because(format!("the GPU's driver refused a shader: {}", message.trim()))
            );
        }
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

    /// Submits what `encode` records and waits for it, once. `take` is then lent the first bytes of the `staged`
    /// buffer, which the commands must have written.
    pub async fn submit<T>(
        &self,
        encode: impl FnOnce(&mut wgpu::CommandEncoder),
        staged: Option<(&wgpu::Buffer, u64)>,
        take: impl FnOnce(&[u32]) -> T,
    ) -> Result<T> {
        let (done, wait) = oneshot::channel();
        let send = || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encode(&mut encoder);
            self.queue.submit([encoder.finish()]);
            // Asked for before the errors are, so that both answers come in one round trip.
            match staged {
                Some((staging, bytes)) => staging.map_async(wgpu::MapMode::Read, ..bytes, move |it| _ = done.send(it)),
                None => self.queue.on_submitted_work_done(move || _ = done.send(Ok(()))),
            }
        };
        self.counts().submits += 1;
        self.checked(send).await?;
        self.drive()?;
        wait.await.map_err(|error| self.fail(error))?.map_err(|error| self.fail(error))?;
        self.health()?;
        let Some((staging, bytes)) = staged else { return Ok(take(&[])) };
        self.counts().bytes_read += bytes;
        let mapped = staging.get_mapped_range(..bytes).map_err(|error| self.fail(error))?;
        let taken = match bytemuck::try_cast_slice(&mapped) {
            Ok(words) => take(words),
            Err(_) => take(&bytemuck::pod_collect_to_vec(&mapped)),
        };
        drop(mapped);
        staging.unmap();
        Ok(taken)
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
