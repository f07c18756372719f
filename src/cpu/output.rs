//! Finishes accumulators and puts them in the result.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use wide::f32x4;

use super::folds::Fold;
use super::lanes::{Float, LANES, Lane, each_lane};
use super::results::Results;
use super::scatter::Scatter;
use crate::job::Job;
use crate::ops::{Finish, Number, Trusted};
use crate::walk::{Event, Probe};

/// The outputs that are finished together.
const BATCH: usize = 64;

pub struct Output<'a> {
    job: &'a Job,
    results: Results<'a>,
    as_is: bool,
    /// What a plain sum is divided by, if that is all its finish does.
    mean_of: Option<f64>,
    trusted: Option<Trusted>,
    has_doubts: AtomicBool,
}

#[expect(unsafe_code, reason = "threads write interleaved parts of one result, which no slice split can express")]
// SAFETY: While the `Output` lives, a result is read only by the thread that wrote it. The only code that shares one
// between threads is in `simd`, where of all the chunks with the same outputs, exactly one writes them.
unsafe impl Sync for Output<'_> {}

impl<'a> Output<'a> {
    pub fn new(job: &'a Job, results: Results<'a>) -> Self {
        Self { results, ..Self::nowhere(job) }
    }

    pub fn nowhere(job: &'a Job) -> Self {
        let as_is = job.recipe().finish == Finish::AsIs;
        let mean_of = (job.recipe().finish == Finish::Mean).then_some(job.terms() as f64);
        Self { job, results: Results::Nowhere, as_is, mean_of, trusted: None, has_doubts: false.into() }
    }

    /// Looks at each result as it is written, while it is still in the cache.
    pub fn checking(self, trusted: Option<Trusted>) -> Self {
        Self { trusted, ..self }
    }

    /// Whether any result was not one of those trusted.
    pub fn has_doubts(&self) -> bool {
        self.has_doubts.load(Relaxed)
    }

    /// Looks at `count` results that lie `step` apart.
    #[inline(always)]
    fn check<T: Float>(&self, results: &[Cell<T>], first: usize, step: usize, count: usize) {
        let Some(trusted) = self.trusted else { return };
        let holds = |place: usize| trusted.holds(results[first.wrapping_add(place.wrapping_mul(step))].get().widen());
        let all_hold = if step == 1 { surely_hold(trusted, &results[first..][..count]) } else { (0..count).all(holds) };
        if !all_hold {
            self.doubt();
        }
    }

    fn doubt(&self) {
        // Threads that only read the flag do not contend for it.
        if !self.has_doubts() {
            self.has_doubts.store(true, Relaxed);
        }
    }

    /// Finishes the values of outputs that lie `step` apart, and stores them.
    #[inline(never)]
    fn set(&self, first: usize, step: usize, folded: &mut [Number]) {
        #[inline(always)]
        fn store<T>(results: &[Cell<T>], mut at: usize, step: usize, values: &[Number], narrow: impl Fn(Number) -> T) {
            for &value in values {
                results[at].set(narrow(value));
                at = at.wrapping_add(step);
            }
        }
        if !self.as_is {
            self.job.finish_all(folded);
        }
        match self.results {
            Results::F32(results) => {
                store(results, first, step, folded, |value| value.to_f64() as f32);
                self.check(results, first, step, folded.len());
            }
            Results::F64(results) => {
                store(results, first, step, folded, Number::to_f64);
                self.check(results, first, step, folded.len());
            }
            Results::I32(results) => store(results, first, step, folded, |value| value.to_i64() as i32),
            Results::I64(results) => store(results, first, step, folded, Number::to_i64),
            Results::U64(results) => store(results, first, step, folded, |value| value.to_i64() as u64),
            Results::Bool(results) => store(results, first, step, folded, |value| value.to_i64() != 0),
            Results::Nowhere => {}
        }
    }

    fn written(&self, results: impl Iterator<Item = (u64, Number)>) -> Event {
        let stored = |folded| self.job.result_type().store(self.job.finish(folded));
        let (outputs, values) = results.map(|(at, folded)| (at, stored(folded))).unzip();
        Event::Write { outputs, values }
    }

    pub fn write(&self, results: &[(u64, Number)], probe: &impl Probe) {
        results.iter().for_each(|&(at, folded)| self.set(at as usize, 0, &mut [folded]));
        probe.report(|| self.written(results.iter().copied()));
    }

    /// Gives every output the op's answer for no elements.
    pub fn fill_for_nothing(&self, probe: &impl Probe) {
        let folded = self.job.fold_of_nothing();
        (0..self.job.outputs).take_while(|_| !probe.satisfied()).for_each(|at| self.write(&[(at, folded)], probe));
    }

    /// Writes a chunk's results in runs along the output, so that a transposed chunk still fills whole cache lines.
    #[inline(never)]
    pub fn write_chunk<F: Fold, P: Probe>(
        &self,
        fold: &F,
        scatter: &Scatter,
        accumulators: &[F::Accumulator],
        probe: &P,
    ) {
        let (mut odometer, mut batch) = (scatter.outer.clone(), [Number::Int(0); BATCH]);
        let (count, [accumulator_step, step]) = (scatter.run, scatter.run_strides.map(|stride| stride as usize));
        let is_unrolled = !P::WATCHING && F::UNROLLED && step == 1;
        // Each of the loops below is compiled only for the folds that can reach it.
        let (plain, is_narrow) = (is_unrolled && self.as_is, is_unrolled && size_of::<F::Item>() == 4);
        let folds_integers = is_narrow && !matches!(F::Item::ONE.number(), Number::Float(_));
        let (sums_floats, sums_integers) =
            (F::ONLY_ADDS && is_narrow && !folds_integers, F::ONLY_ADDS && folds_integers);
        loop {
            let [first_accumulator, first] = odometer.offsets;
            let accumulators = &accumulators[first_accumulator as usize..];
            match self.results {
                Results::F32(results) if plain => {
                    // Results that need no finish are trusted if they are finite, and so they all are if their sum is.
                    let (run, mut sum) = (&results[first as usize..][..count], f32x4::ZERO);
                    copy_run(
                        fold,
                        run,
                        accumulators,
                        accumulator_step,
                        |value| value.to_f64() as f32,
                        |four| sum += f32x4::from(four),
                    );
                    if !sum.reduce_add().is_finite() {
                        self.doubt();
                    }
                }
                Results::I32(results) if plain => {
                    let run = &results[first as usize..][..count];
                    copy_run(fold, run, accumulators, accumulator_step, |value| value.to_i64() as i32, drop);
                }
                Results::F32(results) if sums_floats && let Some(terms) = self.mean_of => {
                    let (run, mean) =
                        (&results[first as usize..][..count], |sum: Number| (sum.to_f64() / terms) as f32);
                    copy_run(fold, run, accumulators, accumulator_step, mean, drop);
                    self.check(run, 0, 1, count);
                }
                Results::F64(results) if sums_integers && let Some(terms) = self.mean_of => {
                    let run = &results[first as usize..][..count];
                    copy_run(fold, run, accumulators, accumulator_step, |sum| sum.to_f64() / terms, drop);
                    self.check(run, 0, 1, count);
                }
                Results::I64(results) if plain && folds_integers => {
                    let run = &results[first as usize..][..count];
                    copy_run(fold, run, accumulators, accumulator_step, Number::to_i64, drop);
                }
                _ => {
                    for start in (0..count).step_by(BATCH) {
                        let batch = &mut batch[..BATCH.min(count - start)];
                        for (place, value) in (start..).zip(&mut *batch) {
                            *value = fold.value(accumulators[place * accumulator_step]);
                        }
                        self.set((first as usize).wrapping_add(start.wrapping_mul(step)), step, batch);
                    }
                }
            }
            if !odometer.step().advanced {
                break;
            }
        }
        probe.report(|| {
            self.written(
                scatter.outputs().into_iter().zip(accumulators.iter().map(|&accumulator| fold.value(accumulator))),
            )
        });
    }
}

/// `see` is shown every result while it is still in a register.
#[inline(always)]
fn copy_run<F: Fold, T: Copy>(
    fold: &F,
    results: &[Cell<T>],
    accumulators: &[F::Accumulator],
    accumulator_step: usize,
    store: impl Fn(Number) -> T,
    mut see: impl FnMut([T; LANES]),
) {
    let (fours, _) = results.as_chunks::<LANES>();
    let mut write = |results: &[Cell<T>; LANES], accumulators| {
        let values = fold.four_values(accumulators);
        let four = each_lane(|lane| store(values[lane]));
        results.iter().zip(&four).for_each(|(result, &value)| result.set(value));
        see(four);
    };
    if accumulator_step == 1 {
        fours.iter().zip(accumulators.as_chunks().0).for_each(|(results, &accumulators)| write(results, accumulators));
    } else {
        for (four, results) in fours.iter().enumerate() {
            write(results, each_lane(|lane| accumulators[(four * LANES + lane) * accumulator_step]));
        }
    }
    for (place, result) in results.iter().enumerate().skip(fours.len() * LANES).take(LANES - 1) {
        result.set(store(fold.value(accumulators[place * accumulator_step])));
        see([result.get(); LANES]);
    }
}

/// A quick test of many results, which also fails if their sum overflows.
#[inline(always)]
pub fn surely_hold<T: Float>(trusted: Trusted, results: &[Cell<T>]) -> bool {
    let (rounds, rest) = results.as_chunks::<{ 4 * LANES }>();
    let mut sums = [T::zeroed().splat(); 4];
    for round in rounds {
        sums = each_lane(|vector| sums[vector] + T::load(each_lane(|lane| round[vector * LANES + lane].get())));
    }
    let lanes = T::unload((sums[0] + sums[1]) + (sums[2] + sums[3]));
    let sum = rest.iter().map(Cell::get).chain(lanes).fold(T::zeroed(), T::plus);
    let is_large_enough = |result: &Cell<T>| result.get().widen().abs() >= trusted.least;
    sum.widen().is_finite() && (trusted.least == 0.0 || results.iter().all(is_large_enough))
}
