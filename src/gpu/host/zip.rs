//! Runs a copy or a combination chunk by chunk.

use super::batch::{Batch, Launch};
use super::gpu::{Gpu, GpuBuffer, GpuTiming};
use super::scratch::Purpose;
use super::transfer::{QUAD_BYTES, STAGED_BYTES};
use super::uniforms::ZipUniforms;
use crate::error::{Result, invalid};
use crate::gpu::shader::{Variant, check_type};
use crate::job::{Host, Operand, Storage};
use crate::plan::zip::ZipMethod;
use crate::plan::{Method, Plan};

impl Gpu {
    /// The result stays on the device. The plan must be one of this device's own.
    #[doc(hidden)]
    pub async fn run_zip(&self, inputs: &[&GpuBuffer], plan: &Plan, host: &dyn Host) -> Result<(GpuBuffer, GpuTiming)> {
        self.check_runnable(inputs, &plan.job)?;
        let mut batch = Batch::new(self, host, None);
        Ok((self.zip_into_new(&mut batch, inputs, plan).await?, batch.end()))
    }

    /// The same, with the result read back. A small one needs no buffer of its own.
    #[doc(hidden)]
    pub async fn read_zip(&self, inputs: &[&GpuBuffer], plan: &Plan, host: &dyn Host) -> Result<(Storage, GpuTiming)> {
        self.check_runnable(inputs, &plan.job)?;
        let (dtype, length) = (plan.job.result_type(), plan.job.result_length());
        let bytes = (length * dtype.size() as u64).next_multiple_of(QUAD_BYTES);
        if bytes == 0 || bytes > self.limits.segment_bytes.min(STAGED_BYTES) {
            let ((buffer, timing), started) = (self.run_zip(inputs, plan, host).await?, host.now());
            return Ok((self.read(&buffer).await?, GpuTiming { readback: host.now() - started, ..timing }));
        }
        check_type(dtype)?;
        let (mut batch, mut storage) = (Batch::new(self, host, None), Storage::zeroed(dtype, length)?);
        let (result, to) = (batch.zeroed(Purpose::Results, bytes), storage.bytes_mut());
        self.launch_zip(&mut batch, inputs, plan, &[&result]).await?;
        batch.read(&result, 0..bytes, |words| to.copy_from_slice(&bytemuck::cast_slice(words)[..to.len()])).await?;
        Ok((storage, batch.end()))
    }

    pub(super) async fn zip_into_new(
        &self,
        batch: &mut Batch<'_>,
        inputs: &[&GpuBuffer],
        plan: &Plan,
    ) -> Result<GpuBuffer> {
        let result = self.zeroed(plan.job.result_type(), plan.job.result_length()).await?;
        self.launch_zip(batch, inputs, plan, &Vec::from_iter(result.segments.iter().map(|segment| &**segment))).await?;
        batch.run().await.map(|()| result)
    }

    async fn launch_zip(
        &self,
        batch: &mut Batch<'_>,
        inputs: &[&GpuBuffer],
        plan: &Plan,
        result: &[&wgpu::Buffer],
    ) -> Result<()> {
        let method = match &plan.method {
            Method::Empty => return Ok(()),
            Method::Zip(ZipMethod::Gpu(method)) => method,
            _ => return Err(invalid("the plan is not of a zip on the GPU")),
        };
        for number in 0..method.grid.chunks {
            let chunk = method.grid.chunk(plan.loops(), number);
            let dispatch = method.dispatch_of(&plan.repartition, &chunk);
            let (bound, placed) = (self.bind(inputs, plan, &chunk), self.place(plan, &chunk, Operand::Output));
            batch.make_room(chunk.sizes.iter().product()).await?;
            // A launch may write only one binding, so a chunk that straddles two segments of the result is run for each.
            for (passed, segment) in (0..).zip(placed.segments) {
                let start = [bound.offsets[0], bound.offsets[1], placed.offset - passed * placed.boundary as i64];
                let params =
                    ZipUniforms::new(plan.loops(), &chunk, &dispatch, start, [bound.boundary, placed.boundary]);
                let launch = Launch {
                    variant: Variant::zip(&plan.job, dispatch.kernel.value),
                    params: bytemuck::bytes_of(&params).into(),
                    workgroups: dispatch.workgroups,
                    written: result[segment].clone(),
                    inputs: bound.segments.map(Clone::clone),
                };
                batch.add(launch).await?;
            }
        }
        Ok(())
    }
}
