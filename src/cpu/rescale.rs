//! Computes a doubtful result again, with its elements scaled so that nothing overflows or vanishes on the way.
//!
//! The kernels test nothing as they run. `Output` notices a result that is not `Trusted`, and only then does this run.

use std::cell::Cell;

use super::folds::{Fold, Moments};
use super::lanes::Float;
use super::output::surely_hold;
use super::results::Results;
use super::source::Source;
use super::survey::is_tame;
use crate::error::Result;
use crate::job::{Job, Operand, Pace};
use crate::layout::{Axes, Order, View};
use crate::ops::{Family, Finish, FoldKind, Map, Number, Trusted};
use crate::plan::{Method, Plan, Tuning, arrange};
use crate::walk::{Odometer, Wheel, offset_by_division};

/// The elements between two chances to pause, and the results that are tested together.
const RUN: u64 = 256;
/// About how many elements a survey reads in the time that one is read here.
const SURVEY_SPEED: u64 = 64;
/// Divided by this, the longest sum stays within range, and small terms keep as many digits as they can.
const SUM_SCALE: f64 = (1u64 << 32) as f64;

/// The results that need no second look. `None` if none of this plan's does.
pub fn trusted(plan: &Plan) -> Option<Trusted> {
    // A plain sum is there to show what goes wrong, and the GPU promises nothing.
    let is_mended = !plan.sums_plainly && !matches!(plan.method, Method::Empty | Method::Gpu(_));
    Trusted::of(plan.job.recipe(), plan.job.dtype, plan.job.params.p).filter(|_| is_mended)
}

/// The job that a `Rescaler` goes through. That of a fused reduction reads the combined array, in C order.
pub fn as_one_array(job: &Job) -> Result<Job> {
    if job.is_fused() { job.in_two_steps().map(|[_, reduction]| reduction) } else { Ok(job.clone()) }
}

/// Evenly spaced elements of one output.
#[derive(Clone, Copy)]
struct Run {
    first: i64,
    stride: i64,
    length: u64,
}

impl Run {
    fn offsets(self) -> impl Iterator<Item = i64> {
        (0..self.length as i64).map(move |step| self.first + step * self.stride)
    }
}

/// The elements of one output in memory order, as runs that count from the output's first element.
struct Runs {
    odometer: Odometer<1>,
    /// The innermost loop.
    length: u64,
    stride: i64,
    /// How much of it has been handed out. `None` at the end.
    done: Option<u64>,
}

impl Runs {
    fn new(job: &Job) -> Result<Self> {
        let (view, axes) = (&job.view, job.axes);
        let reduced = View::new(&axes.select(true, view.shape()), &axes.select(true, view.strides()), 0)?;
        let whole = job.over(reduced.clone(), Axes::from_iter(0..reduced.rank()))?;
        let mut plan = arrange(&whole, &Tuning::default());
        let origin = plan.origin[Operand::Input];
        let (length, stride) = plan.loops.pop().map_or((1, 0), |inner| (inner.size, inner.stride()));
        let wheels = plan.loops.iter().map(|each| Wheel::new(each.size, [each.stride()])).collect();
        Ok(Self { odometer: Odometer::new(wheels, Order::C, [origin]), length, stride, done: None })
    }

    fn restart(&mut self) -> &mut Self {
        self.odometer.seek(0);
        self.done = Some(0);
        self
    }
}

impl Iterator for Runs {
    type Item = Run;

    fn next(&mut self) -> Option<Run> {
        let done = self.done?;
        let first = self.odometer.offsets[0] + done as i64 * self.stride;
        let length = RUN.min(self.length - done);
        self.done =
            if done + length < self.length { Some(done + length) } else { self.odometer.step().advanced.then_some(0) };
        Some(Run { first, stride: self.stride, length })
    }
}

pub struct Rescaler<'a, E> {
    job: &'a Job,
    value_at: E,
    pace: &'a Pace<'a>,
    kept: (Vec<u64>, Vec<i64>),
    runs: Runs,
}

impl<'a, E: Fn(i64) -> Number> Rescaler<'a, E> {
    /// The job must have elements.
    pub fn new(job: &'a Job, value_at: E, pace: &'a Pace<'a>) -> Result<Self> {
        let (view, axes) = (&job.view, job.axes);
        let kept = (axes.select(false, view.shape()), axes.select(false, view.strides()));
        Ok(Self { job, value_at, pace, kept, runs: Runs::new(job)? })
    }

    /// The result for this output. `None` if a NaN among its elements, or their all being zero, accounts for the first.
    pub async fn redo(&mut self, output: u64) -> Result<Option<f64>> {
        // Without their signs, floats sort as their bits do, with NaN on top.
        let mut largest = 0;
        self.each_element(output, |x| {
            largest = x.abs().to_bits().max(largest);
            !x.is_nan()
        })
        .await?;
        let Some(largest) = Some(f64::from_bits(largest)).filter(|&largest| largest > 0.0) else { return Ok(None) };
        let mut total = Total::new(self.job, largest);
        self.each_element(output, |x| {
            total.see(x);
            true
        })
        .await?;
        Ok(Some(total.finish()))
    }

    /// Stops once `see` says no. It is not shown what the fold skips.
    async fn each_element(&mut self, output: u64, mut see: impl FnMut(f64) -> bool) -> Result<()> {
        let start = self.job.view.offset() + offset_by_division(output, &self.kept.0, &self.kept.1);
        let skips_nan = self.job.recipe().fold.skips_nan();
        for run in self.runs.restart() {
            let values = run.offsets().map(|offset| (self.value_at)(start + offset).to_f64());
            let goes_on = values.filter(|x| !(skips_nan && x.is_nan())).all(&mut see);
            if self.pace.is_due_after(run.length) {
                self.pace.host.pause().await?;
            }
            if !goes_on {
                break;
            }
        }
        Ok(())
    }
}

/// One output's fold, over its elements divided by `scale`.
struct Total<'a> {
    job: &'a Job,
    scale: f64,
    terms: u64,
    sum: f64,
    spread: <Moments<f64> as Fold>::Accumulator,
}

impl<'a> Total<'a> {
    fn new(job: &'a Job, largest: f64) -> Self {
        let recipe = job.recipe();
        let scale = match (recipe.map, recipe.fold.family()) {
            _ if largest.is_infinite() => SUM_SCALE,
            (Map::Identity | Map::Abs, Family::Sum) => SUM_SCALE,
            // The largest term is then 1, whatever the power.
            (Map::Power, _) => largest,
            // Dividing by a power of two rounds nothing.
            _ => libm::scalbn(0.5, libm::frexp(largest).1),
        };
        Self { job, scale, terms: 0, sum: 0.0, spread: Moments::<f64>::NEW.empty() }
    }

    fn see(&mut self, x: f64) {
        let (recipe, x) = (self.job.recipe(), x / self.scale);
        self.terms += 1;
        match (recipe.map, recipe.fold) {
            (_, FoldKind::Moments) => Moments::<f64>::NEW.see(&mut self.spread, x, 0),
            (Map::Abs, _) => self.sum += x.abs(),
            (Map::Square, _) => self.sum += x * x,
            (Map::Power, _) => self.sum += x.abs().powf(self.job.params.p.unwrap_or(1.0)),
            _ => self.sum += x,
        }
    }

    fn finish(self) -> f64 {
        let recipe = self.job.recipe();
        let folded = if recipe.fold == FoldKind::Moments { self.spread.squares } else { self.sum };
        let mut result = [Number::Float(folded)];
        self.job.finish_over(self.terms, &mut result);
        let scaled_back = result[0].to_f64() * self.scale;
        if recipe.finish == Finish::Variance { scaled_back * self.scale } else { scaled_back }
    }
}

/// Replaces each of the `results` that is not trusted.
pub async fn mend<'a>(
    plan: &Plan,
    source: impl Source<'a>,
    trusted: Trusted,
    pace: &Pace<'_>,
    results: Results<'_>,
) -> Result<()> {
    match results {
        Results::F32(results) => mend_floats(plan, source, trusted, pace, results).await,
        Results::F64(results) => mend_floats(plan, source, trusted, pace, results).await,
        _ => Ok(()),
    }
}

async fn mend_floats<'a, T: Float>(
    plan: &Plan,
    source: impl Source<'a>,
    trusted: Trusted,
    pace: &Pace<'_>,
    results: &[Cell<T>],
) -> Result<()> {
    let job = &as_one_array(&plan.job)?;
    let doubtful = || {
        let runs = (0..).step_by(RUN as usize).zip(results.chunks(RUN as usize));
        let suspects = runs.filter(|(_, run)| !surely_hold(trusted, run)).flat_map(|(first, run)| (first..).zip(run));
        suspects.filter(|(_, result)| !trusted.holds(result.get().widen()))
    };
    // Most doubts come of NaN in the data. If they are many, one quick pass over it can clear them all.
    let (low, high) = job.view.extent();
    let few = (high - low) as u64 / SURVEY_SPEED / (job.depth + SURVEY_SPEED);
    if let Some(data) = source.whole()
        && doubtful().nth(few as usize).is_some()
        && is_tame(plan, data, pace).await?
    {
        return Ok(());
    }
    let mut rescaler = Rescaler::new(job, |offset| source.value_at(offset), pace)?;
    for (output, result) in doubtful() {
        rescaler.redo(output).await?.into_iter().for_each(|redone| result.set(T::narrow(redone)));
    }
    Ok(())
}
