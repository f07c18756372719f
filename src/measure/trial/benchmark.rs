//! The three rungs on common layouts, beside a plain read of the same buffer.

use std::fmt::Write;

use super::checked::compared;
use crate::error::Result;
use crate::gpu::warp::{accesses, occupancy};
use crate::gpu::{Gpu, GpuBuffer};
use crate::job::{Contents, Fill, Host, Job, Params, Storage};
use crate::layout::{Axes, View};
use crate::measure::on_device::{time_kernel, time_plain_read};
use crate::ops::{DType, Op};
use crate::plan::{Plan, Rung, Target, Tuning};

/// A name, the axes of a C-order array but its first, which takes up the rest, and the axes that are reduced.
const WORKLOADS: [(&str, &[u64], &[usize]); 10] = [
    ("vector", &[], &[0]),
    ("rows", &[4096], &[1]),
    ("columns", &[4096], &[0]),
    ("short rows", &[64], &[1]),
    ("logits", &[50257], &[1]),
    ("class map", &[21, 96, 128], &[1]),
    ("per pixel", &[2048, 3], &[2]),
    ("per colour", &[2048, 3], &[0, 1]),
    ("batch norm", &[64, 48, 48], &[0, 2, 3]),
    ("rank 5", &[8, 32, 32, 32], &[1, 3]),
];
const SAMPLING_MS: f64 = 100.0;
/// A card slows its clock if it is idle for longer than the first, and may take the second to speed up again.
const IDLE_MS: f64 = 1000.0;
const WARMING_MS: f64 = 3000.0;
/// A rung that leaves the work to fewer invocations would take minutes.
const LEAST_BUSY: u64 = 256;
/// A software adapter's speed says nothing of a GPU's, so its results are only checked, on a small buffer.
const SOFTWARE_BYTES: u64 = 1 << 20;

struct Bench<'a> {
    gpu: &'a Gpu,
    data: &'a Storage,
    buffer: GpuBuffer,
    host: &'a dyn Host,
    /// In GB/s, unless the adapter is software.
    ceiling: Option<f64>,
}

/// A table in Markdown. What can be counted is for a card with the usual limits and a buffer of this size.
pub async fn benchmark(gpu: &Gpu, bytes: u64, host: &dyn Host) -> Result<String> {
    let run_bytes = if gpu.is_software() { SOFTWARE_BYTES } else { bytes };
    let data = Contents::new(Fill::Random, 0, DType::F32).store(run_bytes / 4, host).await?;
    let mut bench = Bench { gpu, data: &data, buffer: gpu.upload(&*data).await?, host, ceiling: None };
    let mut report = bench.heading(bytes).await?;
    report += "\n| workload | kernel | sectors in a load | bytes used | invocations with work | sum | argmax |\n";
    report += "| --- | --- | --- | --- | --- | --- | --- |\n";
    for (name, inner, axes) in WORKLOADS {
        let job = |op, bytes: u64| {
            let shape = [&[bytes / 4 / inner.iter().product::<u64>()], inner].concat();
            Job::new(
                View::contiguous(&shape)?,
                Axes::from_iter(axes.iter().copied()),
                op,
                DType::F32,
                Params::default(),
            )
        };
        for &rung in Rung::ALL {
            let (counted, busy) = counts(&job(Op::Sum, bytes)?, rung);
            _ = write!(report, "| {name} | {rung} | {counted} |");
            for op in [Op::Sum, Op::ArgMax] {
                let cell = match busy {
                    ..LEAST_BUSY => "not run".into(),
                    _ => bench.measure(&gpu.plan(&job(op, run_bytes)?, Tuning::default().on_rung(rung))).await?,
                };
                _ = write!(report, " {cell} |");
            }
            report.push('\n');
        }
    }
    Ok(report)
}

fn counts(job: &Job, rung: Rung) -> (String, u64) {
    let tuning = Tuning::default().on_rung(rung).on_usual_card();
    let plan = Plan::new(job, Target::WebGpu, &tuning);
    let (load, busy) = (&accesses(&plan, 0)[0], occupancy(&plan, tuning.gpu.workgroup.into()).busy);
    (format!("{} | {:.0}% | {busy}", load.sectors().len(), 100.0 * load.share_used()), busy)
}

impl Bench<'_> {
    async fn warm_up(&self) -> Result<()> {
        let start = self.host.now();
        while self.host.now() - start < WARMING_MS {
            time_plain_read(self.gpu, &self.buffer, SAMPLING_MS, self.host).await?;
        }
        Ok(())
    }

    async fn heading(&mut self, bytes: u64) -> Result<String> {
        let size = bytes >> 20;
        if self.gpu.is_software() {
            return Ok(format!(
                "This is a software adapter, so no speed is given. Counts are for {size} MiB of f32, and results are checked on {} MiB.\n",
                SOFTWARE_BYTES >> 20
            ));
        }
        self.warm_up().await?;
        let read = time_plain_read(self.gpu, &self.buffer, SAMPLING_MS, self.host).await?;
        let (ceiling, clock) = (
            bytes as f64 / read.timing.median / 1e6,
            if read.by_timestamps { "timestamp queries" } else { "wall time" },
        );
        self.ceiling = Some(ceiling);
        Ok(format!("A plain read of {size} MiB of f32 runs at {ceiling:.0} GB/s, by {clock}. Shares are of that.\n"))
    }

    async fn measure(&self, plan: &Plan) -> Result<String> {
        let (inputs, start) = ((self.data.into(), &[&self.buffer][..]), self.host.now());
        if !compared(self.gpu, plan, inputs, Target::Simd, self.host).await?.agrees {
            return Ok("WRONG".into());
        }
        let Some(ceiling) = self.ceiling else { return Ok("right".into()) };
        if self.host.now() - start > IDLE_MS {
            self.warm_up().await?;
        }
        let time = time_kernel(self.gpu, inputs.1, plan, SAMPLING_MS, self.host).await?.timing.median;
        let speed = 4.0 * plan.job.view.count() as f64 / time / 1e6;
        Ok(format!("{speed:.0} GB/s, {:.0}%", 100.0 * speed / ceiling))
    }
}
