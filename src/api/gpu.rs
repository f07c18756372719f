use super::reduction::{Reduced, Reduction};
use super::zip::{Combination, Copying, Written};
use crate::error::Result;
use crate::gpu::{Gpu, GpuBuffer};
use crate::job::{Job, Uninterrupted};
use crate::plan::{Rung, Tuning};

impl Gpu {
    /// Reduces a view of `buffer` and reads the result back.
    pub async fn reduce(&self, buffer: &GpuBuffer, reduction: &Reduction) -> Result<Reduced> {
        self.reduce_by(Rung::Stridelab, buffer, reduction).await
    }

    #[doc(hidden)]
    pub async fn reduce_by(&self, rung: Rung, buffer: &GpuBuffer, reduction: &Reduction) -> Result<Reduced> {
        self.reduced(&[buffer], &reduction.job(buffer.dtype, buffer.length)?, reduction, rung).await
    }

    /// Copies a view of `buffer`. The result stays on the device until it is [read](Self::read).
    pub async fn copy(&self, buffer: &GpuBuffer, copying: &Copying) -> Result<Written<GpuBuffer>> {
        self.written(&[buffer], &copying.job(buffer.dtype)?).await
    }

    /// Combines views of two buffers. The result stays on the device until it is [read](Self::read).
    pub async fn combine(&self, x: &GpuBuffer, y: &GpuBuffer, combination: &Combination) -> Result<Written<GpuBuffer>> {
        self.written(&[x, y], &combination.job([x.dtype, y.dtype])?).await
    }

    /// As [`Combination::reduce`].
    pub async fn combine_and_reduce(
        &self,
        x: &GpuBuffer,
        y: &GpuBuffer,
        combination: &Combination,
        reduction: &Reduction,
    ) -> Result<Reduced> {
        self.reduced(&[x, y], &combination.fused_job([x.dtype, y.dtype], reduction)?, reduction, Rung::Stridelab).await
    }

    async fn reduced(&self, inputs: &[&GpuBuffer], job: &Job, reduction: &Reduction, rung: Rung) -> Result<Reduced> {
        let (values, _) = self.run(inputs, &self.plan(job, Tuning::default().on_rung(rung)), &Uninterrupted).await?;
        Ok(reduction.shaped(job, values))
    }

    async fn written(&self, inputs: &[&GpuBuffer], job: &Job) -> Result<Written<GpuBuffer>> {
        let (buffer, _) = self.run_zip(inputs, &self.plan(job, Tuning::default()), &Uninterrupted).await?;
        Ok(Written::new(job, buffer))
    }
}
