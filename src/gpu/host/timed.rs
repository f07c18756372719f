//! Runs launches several times over, only to time them.

use super::batch::{Batch, Launch};
use super::gpu::{Gpu, GpuBuffer, GpuTiming};
use super::reduce::Reducer;
use super::scratch::Purpose;
use crate::error::Result;
use crate::gpu::shader::Variant;
use crate::job::Host;
use crate::plan::{Method, Plan};

/// More than a large card runs at once.
const READING_WORKGROUPS: u64 = 2048;

impl Gpu {
    #[doc(hidden)]
    pub async fn repeat(&self, inputs: &[&GpuBuffer], plan: &Plan, repeats: u32, host: &dyn Host) -> Result<GpuTiming> {
        self.check_runnable(inputs, &plan.job)?;
        let mut batch = Batch::new(self, host, Some(repeats));
        match plan.method {
            Method::Empty => {}
            Method::Zip(_) => drop(self.zip_into_new(&mut batch, inputs, plan).await?),
            _ => Reducer::new(self, inputs, plan)?.run(&mut batch, |_, _| ()).await?,
        }
        batch.run().await?;
        Ok(batch.end())
    }

    /// Reads the whole buffer with a kernel that does nothing else.
    #[doc(hidden)]
    pub async fn repeat_plain_read(&self, buffer: &GpuBuffer, repeats: u32, host: &dyn Host) -> Result<GpuTiming> {
        self.check_held(buffer)?;
        let (mut batch, workgroups) = (Batch::new(self, host, Some(repeats)), READING_WORKGROUPS);
        for segment in &buffer.segments {
            let (written, inputs) = (batch.buffer(Purpose::Results, 4), [&**segment; 4].map(Clone::clone));
            batch.add(Launch { variant: Variant::Read, params: Vec::new(), workgroups, written, inputs }).await?;
        }
        batch.run().await?;
        Ok(batch.end())
    }
}
