//! Every op on every rung, and the arithmetic on which drivers are allowed to differ.

use super::checked::compared;
use crate::error::{ErrorCode, Result};
use crate::gpu::Gpu;
use crate::job::{Contents, Fill, Host, Inputs, Job, Params, Storage, Uninterrupted};
use crate::layout::{Axes, View};
use crate::ops::{Binary, Condition, DType, Family, Number, Op};
use crate::plan::{Rung, Target, Tuning};

/// A shape, its strides, and the axes that are reduced.
type Layout = (&'static [u64], &'static [i64], &'static [usize]);

/// Between them these take each of Stridelab's kernels, with vector loads and without, in one pass and in two.
const LAYOUTS: [Layout; 6] = [
    (&[3, 5000], &[5000, 1], &[1]),
    (&[700, 12], &[12, 1], &[0]),
    (&[200, 3], &[3, 1], &[1]),
    (&[5, 7, 33], &[-33, 165, 1], &[0, 2]),
    (&[301, 9], &[9, 1], &[0]),
    (&[6, 40, 5], &[1, 0, 13], &[1]),
];
const LAYOUTS_EACH: usize = 3;
const DTYPES: [DType; 3] = [DType::F32, DType::F16, DType::BF16];

/// The value at each offset.
type Pattern = fn(usize) -> f64;

/// What a driver may get wrong by reordering arithmetic, flushing subnormals or assuming that there is no NaN.
const TRAPS: [(&str, Op, u64, Pattern); 8] = [
    ("a long sum of tenths", Op::Sum, 1 << 17, |_| 0.1),
    ("a small spread about a large mean", Op::Var, 9000, |at| 1e7 + (at * 7 % 3) as f64),
    ("subnormal numbers", Op::ArgMax, 900, |at| (at * 7 % 899) as f64 * 1e-44),
    ("a NaN among numbers", Op::Max, 900, |at| if at == 700 { f64::NAN } else { at as f64 }),
    ("both infinities", Op::Sum, 900, |at| if at % 400 == 0 { (at as f64 - 1.0) * f64::INFINITY } else { 1.0 }),
    ("a product that overflows on the way", Op::Prod, 900, |at| if at < 450 { 1024.0 } else { 1.0 / 1024.0 }),
    ("large exponents", Op::LogSumExp, 900, |at| 1e4 + (at % 5) as f64),
    ("equal elements", Op::ArgMin, 9000, |at| if at % 2 == 0 { 0.0 } else { -0.0 }),
];

#[derive(Default)]
pub struct Verdict {
    pub cases: usize,
    /// A line for each case that is wrong, or whose shader the driver has refused.
    pub failures: Vec<String>,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(formatter, "{} of {} cases agree with the CPU.", self.cases - self.failures.len(), self.cases)?;
        self.failures.iter().try_for_each(|failure| writeln!(formatter, "- {failure}"))
    }
}

struct Examiner<'a> {
    gpu: &'a Gpu,
    host: &'a dyn Host,
    verdict: Verdict,
}

/// The host hears of progress as a number of cases.
pub async fn check_cases(gpu: &Gpu, host: &dyn Host) -> Result<Verdict> {
    let mut examiner = Examiner { gpu, host, verdict: Verdict::default() };
    for (turn, &rung) in Rung::ALL.iter().enumerate() {
        examiner.ops(rung, turn).await?;
        examiner.traps(rung).await?;
    }
    examiner.zips().await?;
    Ok(examiner.verdict)
}

fn view((shape, strides, _): Layout) -> Result<View> {
    View::new(shape, strides, 0).map(|view| view.at_lowest_offset())
}

fn stored(dtype: DType, length: u64, value: impl Fn(usize) -> f64) -> Result<Storage> {
    let mut storage = Storage::zeroed(dtype, length)?;
    storage.set_each(0..length as usize, |at| dtype.store(Number::Float(value(at))));
    Ok(storage)
}

/// Fractions from 0 to 1, with NaN for the ops that look for it. Factors lie near 1, so that a product stays in range.
fn data_for(job: &Job, length: u64, seed: u32) -> Result<Storage> {
    let recipe = job.recipe();
    let fill = if recipe.fold.skips_nan() || recipe.tests_elements() { Fill::Nan } else { Fill::Random };
    let (contents, is_product) = (Contents::new(fill, seed, DType::F32), recipe.fold.family() == Family::Product);
    stored(job.input_type(), length, |at| {
        let fraction = contents.at(at as i64).to_f64() / 128.0;
        if is_product { 1.0 + (fraction - 0.387) / 16.0 } else { fraction }
    })
}

impl Examiner<'_> {
    /// Each op keeps to one type on a rung, since it is compiling the shaders that takes the time.
    async fn ops(&mut self, rung: Rung, turn: usize) -> Result<()> {
        let params =
            Params { p: Some(3.0), ddof: Some(1.0), condition: Some(Condition::Gt), value: Some(0.75), eps: None };
        for (place, &op) in Op::ALL.iter().enumerate() {
            for &layout in LAYOUTS.iter().cycle().skip(place + turn).take(LAYOUTS_EACH) {
                let axes = Axes::from_iter(layout.2.iter().copied());
                self.on_random_data(&Job::new(view(layout)?, axes, op, DTYPES[(place + turn) % 3], params)?, rung)
                    .await?;
            }
        }
        Ok(())
    }

    async fn traps(&mut self, rung: Rung) -> Result<()> {
        for (what, op, length, pattern) in TRAPS {
            let job = Job::new(View::contiguous(&[length])?, Axes::from_iter([0]), op, DType::F32, Params::default())?;
            self.check(&job, rung, &[stored(DType::F32, length, pattern)?], what).await?;
        }
        Ok(())
    }

    async fn zips(&mut self) -> Result<()> {
        let views =
            [View::contiguous(&[40, 68])?, View::new(&[40, 68], &[1, 40], 0)?, View::new(&[40, 68], &[-69, 1], 2691)?];
        let row = View::contiguous(&[68])?;
        for ((x, dtype), &rung) in views.iter().zip(DTYPES).zip(Rung::ALL) {
            for to in DTYPES {
                self.on_random_data(&Job::copy(x.clone(), dtype, to, None)?, Rung::Stridelab).await?;
            }
            for &op in Binary::ALL {
                self.on_random_data(&Job::combine(op, [x, &row], [dtype; 2], None)?, Rung::Stridelab).await?;
                // A quotient may be rounded either way, which a short type would magnify.
                let combined = Job::combine(op, [x, &row], [DType::F32; 2], None)?;
                self.on_random_data(&combined.reduced(Axes::from_iter([1]), Op::Max, Params::default())?, rung).await?;
            }
        }
        Ok(())
    }

    async fn on_random_data(&mut self, job: &Job, rung: Rung) -> Result<()> {
        let data = job.inputs().zip(0..).map(|(view, seed)| data_for(job, view.buffer_length(), seed));
        self.check(job, rung, &data.collect::<Result<Vec<_>>>()?, "random data").await
    }

    async fn check(&mut self, job: &Job, rung: Rung, data: &[Storage], what: &str) -> Result<()> {
        let (gpu, mut buffers) = (self.gpu, Vec::new());
        for storage in data {
            buffers.push(gpu.upload(storage).await?);
        }
        let inputs = (Inputs::new((&data[0]).into(), data.get(1).map(Into::into)), &*Vec::from_iter(&buffers));
        let wrong =
            match compared(gpu, &gpu.plan(job, Tuning::default().on_rung(rung)), inputs, Target::Naive, &Uninterrupted)
                .await
            {
                Ok(agreement) => (!agreement.agrees).then(|| format!("off by {:.1e}", agreement.worst_error)),
                Err(error) if error.code() == ErrorCode::Unsupported => Some(error.to_string()),
                Err(error) => return Err(error),
            };
        let (name, dtype, shape, strides) = (job.name(), job.input_type(), job.view.shape(), job.view.strides());
        let failure =
            |why| format!("{name} of {dtype} {shape:?} with strides {strides:?}, on {what}, by {rung}: {why}");
        self.verdict.failures.extend(wrong.map(failure));
        self.verdict.cases += 1;
        if self.host.wants_pause(self.verdict.cases as u64) {
            self.host.pause().await?;
        }
        Ok(())
    }
}
