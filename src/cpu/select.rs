//! Turns a row of the op table and an element type into a fold and a reader that feeds it.
//!
//! A map and a fold are chosen apart, each by an exhaustive match. So any row is either computed as it is written, or
//! fails to compile.
//!
//! Plain sums and extremes keep their reader's type, so that the scalar backends inline it. Every other op goes
//! through a boxed reader, which costs the vector kernels one call for each tile and keeps the code small.

use super::conversion;
use super::cursors::Feed;
use super::folds::{
    ArgExtreme, Erased, Extreme, Join, LogSumExp, Moments, NanExtreme, NanSum, PackedWinner, Product, ScaledProduct,
    Sum, UnblockedSum, WideSum, WideWinner,
};
use super::lanes::{Float, Lane};
use super::lines::{self, Lined};
use super::reader::{Mapped, Reader};
use super::simd::RunFold;
use super::source::Source;
use crate::job::Job;
use crate::ops::{DType, End, Family, Finish, FoldKind, Interval, Map, Number, Recipe, Test};
use crate::plan::Plan;
use crate::walk::Probe;

pub trait Visitor<'a, P: Probe>: Sized {
    type Answer;

    fn visit<F: RunFold>(self, fold: F, feed: Box<dyn Feed<F, P> + 'a>) -> Self::Answer;
}

pub type Boxed<'a, T> = Box<dyn Reader<T> + 'a>;

fn mapped<'a, A: Lane, B: Lane>(reader: Boxed<'a, A>, map: impl Fn(A) -> B + Sync + Copy + 'a) -> Boxed<'a, B> {
    Box::new(Mapped::new(reader, map))
}

pub fn for_source<'a, P: Probe, S: Source<'a>, V: Visitor<'a, P>>(source: S, plan: &Plan, visitor: V) -> V::Answer {
    macro_rules! read {
        ($visit:ident, $reader:expr) => {
            if S::IS_INLINED { $visit($reader, plan, visitor) } else { $visit(boxed($reader), plan, visitor) }
        };
    }
    macro_rules! read_short {
        ($visit:ident, $format:ident, $widen:expr) => {
            read!($visit, Lined::<lines::$format, _>::new(Mapped::new(source.reader(), $widen), source.whole()))
        };
    }
    let Recipe { map, fold, .. } = plan.job.recipe();
    match plan.job.dtype {
        DType::F16 => read_short!(for_floats, F16, conversion::f16()),
        DType::BF16 => read_short!(for_floats, Bf16, conversion::bf16()),
        #[cfg(target_arch = "x86_64")]
        DType::F32 => read!(for_floats, Lined::<lines::F32, _>::new(source.reader(), source.whole())),
        #[cfg(target_arch = "x86_64")]
        DType::F64 => read!(for_floats, Lined::<lines::F64, _>::new(source.reader(), source.whole())),
        #[cfg(not(target_arch = "x86_64"))]
        DType::F32 => read!(for_floats, source.reader::<f32>()),
        #[cfg(not(target_arch = "x86_64"))]
        DType::F64 => read!(for_floats, source.reader::<f64>()),
        DType::Bool => read_short!(for_integers, Boolean, conversion::boolean()),
        DType::I8 => read_short!(for_integers, I8, conversion::signed::<i8>()),
        DType::U8 => read_short!(for_integers, U8, conversion::unsigned::<u8>()),
        DType::I16 => read_short!(for_integers, I16, conversion::signed::<i16>()),
        DType::U16 => read_short!(for_integers, U16, conversion::unsigned::<u16>()),
        DType::I32 if (map, fold) == (Map::Identity, FoldKind::Sum) => {
            visitor.visit(WideSum, Box::new(source.reader::<i32>()))
        }
        DType::I32 => read!(for_integers, source.reader::<i32>()),
        DType::U32 => read!(for_integers, Mapped::new(source.reader::<u32>(), i64::from)),
        DType::I64 | DType::U64 => read!(for_integers, source.reader::<i64>()),
    }
}

pub fn boxed<'a, T>(reader: impl Reader<T> + 'a) -> Boxed<'a, T> {
    Box::new(reader)
}

pub fn for_floats<'a, T: Float, P: Probe, V: Visitor<'a, P>>(
    reader: impl Reader<T> + 'a,
    plan: &Plan,
    visitor: V,
) -> V::Answer {
    let recipe = plan.job.recipe();
    if plan.sums_plainly {
        visitor.visit(UnblockedSum::new(plan.job.dtype), Box::new(reader))
    } else if plan.job.sums_floats() {
        joining(Sum::NEW, reader, visitor)
    } else if let Some(end) = plain_extreme(recipe) {
        extremes(reader, Extreme::new(end, T::zeroed()), recipe, visitor)
    } else {
        map_floats(Box::new(reader), &plan.job, visitor)
    }
}

/// A u64 comes as the i64 with the same bits.
pub fn for_integers<'a, T: Lane<Wide = i64>, P: Probe, V: Visitor<'a, P>>(
    reader: impl Reader<T> + 'a,
    plan: &Plan,
    visitor: V,
) -> V::Answer {
    let (job, recipe) = (&plan.job, plan.job.recipe());
    if (recipe.map, recipe.fold) == (Map::Identity, FoldKind::Sum) && stays_whole(job) {
        joining(Sum::NEW, reader, visitor)
    } else if let Some(end) = plain_extreme(recipe) {
        extremes(reader, Extreme::new(end, bias_of(job.dtype)), recipe, visitor)
    } else {
        map_integers(Box::new(reader), job, visitor)
    }
}

fn plain_extreme(recipe: Recipe) -> Option<End> {
    recipe.fold.end().filter(|_| recipe.map == Map::Identity && !recipe.fold.skips_nan())
}

/// Squares, powers and logarithms are taken in f64, where those of any f32 have room.
fn map_floats<'a, T: Float, P: Probe, V: Visitor<'a, P>>(reader: Boxed<'a, T>, job: &Job, visitor: V) -> V::Answer {
    let (recipe, p) = (job.recipe(), job.params.p.unwrap_or(1.0));
    match recipe.map {
        Map::Identity => fold_floats(reader, recipe, visitor),
        Map::Abs => fold_floats(mapped(reader, T::magnitude), recipe, visitor),
        Map::Square => fold_floats(mapped(reader, |x| x.widen() * x.widen()), recipe, visitor),
        Map::Power => fold_floats(mapped(reader, move |x| x.widen().abs().powf(p)), recipe, visitor),
        Map::Surprise => fold_floats(mapped(reader, |x| surprise(x.widen())), recipe, visitor),
        Map::Matches | Map::Is(_) => {
            let interval = interval_in::<T>(job.test());
            fold_integers(mapped(reader, move |x| i32::from(interval.matches(x))), 0, recipe, visitor)
        }
    }
}

fn map_integers<'a, T: Lane<Wide = i64>, P: Probe, V: Visitor<'a, P>>(
    reader: Boxed<'a, T>,
    job: &Job,
    visitor: V,
) -> V::Answer {
    let (recipe, p, unsigned) = (job.recipe(), job.params.p.unwrap_or(1.0), job.dtype == DType::U64);
    let float = move |x: T| if unsigned { x.widen() as u64 as f64 } else { x.widen() as f64 };
    match recipe.map {
        Map::Identity if stays_whole(job) => fold_integers(reader, bias_of(job.dtype), recipe, visitor),
        Map::Identity => fold_floats(mapped(reader, float), recipe, visitor),
        Map::Abs if recipe.fold.is_indexed() => {
            // Magnitudes are compared as unsigned, so that the most negative value has the largest.
            let magnitudes = mapped(reader, move |x| if unsigned { x.widen() } else { x.widen().wrapping_abs() });
            fold_integers(magnitudes, i64::MIN, recipe, visitor)
        }
        Map::Abs => fold_floats(mapped(reader, move |x| float(x).abs()), recipe, visitor),
        Map::Square => fold_floats(mapped(reader, move |x| float(x) * float(x)), recipe, visitor),
        Map::Power => fold_floats(mapped(reader, move |x| float(x).abs().powf(p)), recipe, visitor),
        Map::Surprise => fold_floats(mapped(reader, move |x| surprise(float(x))), recipe, visitor),
        Map::Matches | Map::Is(_) => {
            let bias = bias_of::<i64>(job.dtype);
            let interval = job.test().on_i64(-i128::from(bias));
            fold_integers(mapped(reader, move |x| i32::from(interval.matches(x.widen() ^ bias))), 0, recipe, visitor)
        }
    }
}

fn fold_floats<'a, T: Float, P: Probe, V: Visitor<'a, P>>(
    reader: Boxed<'a, T>,
    recipe: Recipe,
    visitor: V,
) -> V::Answer {
    let seeking = |end| Extreme::new(end, T::zeroed());
    match recipe.fold {
        FoldKind::Sum => joining(Sum::NEW, reader, visitor),
        FoldKind::NanSum => joining(NanSum::new(recipe.finish), reader, visitor),
        FoldKind::NanExtreme(end) => joining(NanExtreme(seeking(end)), reader, visitor),
        FoldKind::Product => joining(ScaledProduct::NEW, reader, visitor),
        FoldKind::Extreme(end) | FoldKind::ArgExtreme(end) => extremes(reader, seeking(end), recipe, visitor),
        FoldKind::LastArgMax => extremes(reader, seeking(End::Max), recipe, visitor),
        FoldKind::NanArgExtreme(end) => {
            // As keys, NaN ranks below every number.
            let flip = seeking(end).flip;
            let keys = mapped(reader, move |x| x.xor(flip).key());
            index_of(keys, Extreme::new(End::Max, bytemuck::Zeroable::zeroed()), Some(T::Key::LOWEST), visitor)
        }
        FoldKind::Moments => joining(Moments::NEW, reader, visitor),
        FoldKind::LogSumExp => joining(LogSumExp::NEW, reader, visitor),
    }
}

/// Integers have no NaN, so only a fold's family matters.
fn fold_integers<'a, T: Lane<Wide = i64>, P: Probe, V: Visitor<'a, P>>(
    reader: Boxed<'a, T>,
    bias: T,
    recipe: Recipe,
    visitor: V,
) -> V::Answer {
    match recipe.fold.family() {
        Family::Sum => joining(Sum::NEW, reader, visitor),
        Family::Product => joining(Product::NEW, mapped(reader, T::widen), visitor),
        Family::Extreme(end) | Family::Index(end) => extremes(reader, Extreme::new(end, bias), recipe, visitor),
        Family::Moments | Family::LogSumExp => fold_floats(mapped(reader, |x| x.widen() as f64), recipe, visitor),
    }
}

fn extremes<'a, T: Lane, P: Probe, V: Visitor<'a, P>>(
    reader: impl Reader<T> + 'a,
    extreme: Extreme<T>,
    recipe: Recipe,
    visitor: V,
) -> V::Answer {
    if recipe.fold.is_indexed() {
        // A test gives 0 for an element that does not count.
        index_of(reader, extreme, recipe.tests_elements().then(T::zeroed), visitor)
    } else {
        joining(extreme, reader, visitor)
    }
}

fn joining<'a, F: Join, P: Probe, V: Visitor<'a, P>>(
    fold: F,
    reader: impl Reader<F::Item> + 'a,
    visitor: V,
) -> V::Answer {
    if P::WATCHING { visitor.visit(Erased::new(fold), Box::new(reader)) } else { visitor.visit(fold, Box::new(reader)) }
}

fn index_of<'a, T: Lane, P: Probe, V: Visitor<'a, P>>(
    reader: impl Reader<T> + 'a,
    extreme: Extreme<T>,
    nothing: Option<T>,
    visitor: V,
) -> V::Answer {
    if P::WATCHING {
        visitor.visit(ArgExtreme::<T, WideWinner<T>>::new(extreme, nothing), Box::new(reader))
    } else {
        visitor.visit(ArgExtreme::<T, PackedWinner<T>>::new(extreme, nothing), Box::new(reader))
    }
}

/// Whether integers are folded as integers. A 64-bit total may wrap, which is right for `sum` and wrong for `mean`.
fn stays_whole(job: &Job) -> bool {
    match job.recipe().fold.family() {
        Family::Sum => job.recipe().finish == Finish::AsIs || job.dtype.size() < 8,
        Family::Product | Family::Extreme(_) | Family::Index(_) => true,
        Family::Moments | Family::LogSumExp => false,
    }
}

/// An exclusive or with this puts the type's values in signed order.
fn bias_of<T: Lane>(dtype: DType) -> T {
    if dtype == DType::U64 { T::LOWEST } else { T::zeroed() }
}

fn surprise(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { -x * x.ln() }
}

fn interval_in<T: Float>(test: Test) -> Interval<T> {
    let (Interval { low, high, outside, nan }, narrow) = (test.on_f64(), test.on_f32());
    let (low, high) = if size_of::<T>() == 4 { (narrow.low.into(), narrow.high.into()) } else { (low, high) };
    Interval { low: T::narrow(low), high: T::narrow(high), outside, nan }
}

/// Undoes the encodings above, so that a running state can be shown in the data's own terms.
pub fn decode(job: &Job, held: Number) -> Number {
    let (recipe, Number::Int(bits)) = (job.recipe(), held) else { return held };
    if let FoldKind::NanArgExtreme(end) = recipe.fold {
        let flipped = if job.dtype == DType::F64 { f64::from_key(bits) } else { f32::from_key(bits as i32).into() };
        return Number::Float(if end == End::Min { 0.0 - flipped } else { flipped });
    }
    let is_unsigned = !recipe.tests_elements() && (job.dtype == DType::U64 || recipe.map == Map::Abs);
    if is_unsigned { Number::Unsigned(bits as u64) } else { held }
}
