//! Works out the values in a program's buffers, on demand.

use super::buffer::{Buffer, Source, VALUE_BUDGET};
use super::program::{ArrayId, Program};
use crate::job::{Contents, Fill, Job};
use crate::layout::View;
use crate::ops::{Binary, DType, End, Family, Map, Number};
use crate::walk::offset_by_division;

/// One buffer, with all that it depends on made ready.
#[derive(Clone, Copy)]
pub struct Elements<'a> {
    buffers: &'a [Buffer],
    own: usize,
}

impl Program {
    /// `None` where a value would take too long, as the mean of a billion elements does.
    pub fn elements(&self, buffer: usize) -> Option<Elements<'_>> {
        self.buffers[buffer].cost?;
        self.needed(buffer).into_iter().filter(|&own| self.buffers[own].is_short()).for_each(|own| self.list(own));
        Some(self.prepared_elements(buffer))
    }

    /// As `elements`, for so many reads, if those take no more than the fuel. It takes them from the fuel.
    pub fn afford(&self, buffer: usize, reads: u64, fuel: &mut u64) -> Option<Elements<'_>> {
        let mut costs = vec![1u64; buffer + 1];
        for own in self.needed(buffer).into_iter().filter(|&own| self.buffers[own].listed.get().is_none()) {
            let Buffer { source, length, .. } = &self.buffers[own];
            let each = source
                .inputs()
                .into_iter()
                .fold(1, |sum: u64, input| sum.saturating_add(costs[input]))
                .saturating_mul(source.depth());
            if self.buffers[own].is_short() {
                *fuel = fuel.checked_sub(each.saturating_mul(*length))?;
                self.list(own);
            } else {
                costs[own] = each;
            }
        }
        // A loop reads many values, and pays for none of them here.
        (reads > 1 || costs[buffer] <= VALUE_BUDGET).then_some(())?;
        *fuel = fuel.checked_sub(costs[buffer].saturating_mul(reads))?;
        Some(self.prepared_elements(buffer))
    }

    /// The buffers that one depends on, the earliest first. Listing in that order keeps the recursion shallow.
    fn needed(&self, buffer: usize) -> Vec<usize> {
        let mut is_needed = vec![false; buffer + 1];
        is_needed[buffer] = true;
        for own in (0..=buffer).rev() {
            if is_needed[own] && self.buffers[own].listed.get().is_none() {
                self.buffers[own].source.inputs().into_iter().for_each(|input| is_needed[input] = true);
            }
        }
        (0..=buffer).filter(|&own| is_needed[own]).collect()
    }

    fn list(&self, own: usize) {
        let (elements, Buffer { listed, length, .. }) = (self.prepared_elements(own), &self.buffers[own]);
        listed.get_or_init(|| (0..*length as i64).map(|offset| elements.work_out(offset)).collect());
    }

    /// For a buffer that `elements` has given before.
    pub fn prepared_elements(&self, buffer: usize) -> Elements<'_> {
        Elements { buffers: &self.buffers, own: buffer }
    }

    /// An array's values in C order, if it has at most so many and they are not stand-ins.
    pub fn values(&self, array: ArrayId, most: u64) -> Option<Vec<Number>> {
        let (view, buffer) = (&self.arrays[array].view, self.arrays[array].buffer);
        let elements = (view.count() <= most && !self.buffers[buffer].is_random).then(|| self.elements(buffer))??;
        Some((0..view.count()).map(|index| elements.of(buffer, view, index)).collect())
    }
}

impl Elements<'_> {
    /// Slots outside the buffer hold 0.
    pub fn at(self, offset: i64) -> Number {
        let buffer = &self.buffers[self.own];
        match buffer.listed.get() {
            _ if offset as u64 >= buffer.length => buffer.dtype.store(Number::Int(0)),
            Some(listed) => listed[offset as usize],
            None => self.work_out(offset),
        }
    }

    fn of(self, own: usize, view: &View, index: u64) -> Number {
        Self { own, ..self }.at(view.offset() + offset_by_division(index, view.shape(), view.strides()))
    }

    fn work_out(self, offset: i64) -> Number {
        let (Buffer { dtype, source, .. }, index) = (&self.buffers[self.own], offset as u64);
        dtype.cast(match *source {
            Source::Listed(ref values) => values[index as usize],
            Source::Ramp { start, step: Number::Int(0) } => start,
            Source::Ramp { start: Number::Int(start), step: Number::Int(step) } => Number::Int(start + offset * step),
            Source::Ramp { start, step } => Number::Float(start.to_f64() + offset as f64 * step.to_f64()),
            Source::Eye { columns, shift } => {
                Number::Int(((index % columns) as i64 - (index / columns) as i64 == shift).into())
            }
            Source::StandIn { low, count } => {
                let drawn = Contents::new(Fill::Random, self.own as u32, DType::I64).at(offset).to_i64();
                Number::Int(low + (drawn as u64 % count) as i64)
            }
            Source::Written(input, ref written) => {
                written.get(index as usize).unwrap_or_else(|| Self { own: input, ..self }.at(offset))
            }
            Source::Copy(input, ref view) => self.of(input, view, index),
            Source::Combine(op, common, ref inputs) => {
                let [x, y] = inputs.each_ref().map(|(input, view)| common.cast(self.of(*input, view, index)));
                op.apply(common, x, y)
            }
            Source::Reduce(input, ref job) => {
                let term = |at| job.dtype.cast(self.of(input, &job.view, index * job.depth + at));
                reduce(job, (0..job.depth).map(term).collect())
            }
        })
    }
}

/// One output, in the plainest way. The backends are not asked, since the page does not load them.
fn reduce(job: &Job, elements: Vec<Number>) -> Number {
    let recipe = job.recipe();
    let counts = |(_, x): &(usize, Number)| !(recipe.fold.skips_nan() && x.to_f64().is_nan());
    let terms: Vec<_> = elements.into_iter().enumerate().filter(counts).map(|(at, x)| (at, mapped(job, x))).collect();
    let floats = || terms.iter().map(|(_, term)| term.to_f64());
    let is_whole = !job.result_type().is_float();
    let total = |op: Binary, start| {
        let dtype = if is_whole { DType::I64 } else { DType::F64 };
        terms.iter().fold(Number::Int(start), |total, &(_, term)| op.apply(dtype, total, term))
    };
    let folded = match recipe.fold.family() {
        Family::Sum => total(Binary::Add, 0),
        Family::Product => total(Binary::Multiply, 1),
        Family::Extreme(end) => extreme(end, &terms).map_or(Number::Float(f64::NAN), |(_, best)| best),
        Family::Index(end) => Number::Int(extreme(end, &terms).map_or(-1, |(at, _)| at as i64)),
        Family::Moments => {
            let mean = floats().sum::<f64>() / terms.len() as f64;
            Number::Float(floats().map(|x| (x - mean) * (x - mean)).sum())
        }
        Family::LogSumExp => {
            let shift = Some(floats().fold(f64::NEG_INFINITY, f64::max)).filter(|it| it.is_finite()).unwrap_or(0.0);
            Number::Float(shift + floats().map(|x| (x - shift).exp()).sum::<f64>().ln())
        }
    };
    // With no degree of freedom the engine gives NaN, but the libraries divide by zero.
    if recipe.fold.family() == Family::Moments && job.params.ddof >= Some(terms.len() as f64) {
        return Number::Float(folded.to_f64() * f64::INFINITY);
    }
    let mut result = [folded];
    job.finish_over(terms.len() as u64, &mut result);
    result[0]
}

fn mapped(job: &Job, element: Number) -> Number {
    let x = element.to_f64();
    match job.recipe().map {
        Map::Identity => element,
        Map::Abs => Number::Float(x.abs()),
        Map::Square => Number::Float(x * x),
        Map::Power => Number::Float(x.abs().powf(job.params.p.unwrap_or(1.0))),
        Map::Surprise => Number::Float(if x == 0.0 { 0.0 } else { -x * x.ln() }),
        Map::Matches | Map::Is(_) => Number::Int(job.test().on_f64().matches(x).into()),
    }
}

/// The first NaN, or else the first extreme.
fn extreme(end: End, terms: &[(usize, Number)]) -> Option<(usize, Number)> {
    let is_above = |x: Number, y: Number| match (x, y) {
        (Number::Int(x), Number::Int(y)) => x > y,
        (Number::Unsigned(x), Number::Unsigned(y)) => x > y,
        _ => x.to_f64() > y.to_f64(),
    };
    let beats = |x, best| if end == End::Max { is_above(x, best) } else { is_above(best, x) };
    let nan = terms.iter().copied().find(|(_, term)| term.to_f64().is_nan());
    nan.or_else(|| terms.iter().copied().reduce(|best, next| if beats(next.1, best.1) { next } else { best }))
}
