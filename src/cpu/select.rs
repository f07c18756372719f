//! Turns a row of the op table and an element type into a fold and a reader that feeds it.
//!
//! Plain sums and extremes keep their reader's type, so that the scalar backends inline it. Every other op goes
//! through a boxed reader, which costs the vector kernels one call for each tile and keeps the code small.

use super::folds::{ArgExtreme, Extreme, LogSumExp, Moments, Product, Sum, UnblockedSum, WideSum};
use super::lanes::{Float, Lane};
use super::reader::{Mapped, Reader};
use super::simd::RunFold;
use super::{Feed, conversion};
use crate::data::Data;
use crate::ops::{DType, Finish, FoldKind, Interval, Map, Number, Recipe};
use crate::plan::{Switch, Tuning};
use crate::problem::Problem;
use crate::walk::Probe;

pub trait Visitor<'a, P: Probe>: Sized {
    type Answer;

    fn visit<F: RunFold>(self, fold: F, feed: Box<dyn Feed<F, P> + 'a>) -> Self::Answer;
}

type Boxed<'a, T> = Box<dyn Reader<T> + 'a>;

fn mapped<'a, A: Lane, B: Lane>(reader: Boxed<'a, A>, map: impl Fn(A) -> B + Sync + Copy + 'a) -> Boxed<'a, B> {
    Box::new(Mapped::new(reader, map))
}

pub fn for_data<'a, P: Probe, V: Visitor<'a, P>>(
    data: Data<'a>,
    problem: &Problem,
    tuning: &Tuning,
    visitor: V,
) -> V::Answer {
    macro_rules! widened {
        ($element:ty, $widen:expr) => {
            Mapped::new(data.elements::<$element>(), $widen)
        };
    }
    let Recipe { map, fold, .. } = problem.recipe();
    match data.dtype() {
        DType::F16 => for_floats(widened!(u16, conversion::f16()), problem, tuning, visitor),
        DType::BF16 => for_floats(widened!(u16, conversion::bf16()), problem, tuning, visitor),
        DType::F32 => for_floats(data.elements::<f32>(), problem, tuning, visitor),
        DType::F64 => for_floats(data.elements::<f64>(), problem, tuning, visitor),
        DType::Bool => for_integers(widened!(u8, conversion::boolean()), problem, visitor),
        DType::I8 => for_integers(widened!(i8, conversion::signed()), problem, visitor),
        DType::U8 => for_integers(widened!(u8, conversion::unsigned()), problem, visitor),
        DType::I16 => for_integers(widened!(i16, conversion::signed()), problem, visitor),
        DType::U16 => for_integers(widened!(u16, conversion::unsigned()), problem, visitor),
        DType::I32 if (map, fold) == (Map::Identity, FoldKind::Sum) => {
            visitor.visit(WideSum, Box::new(data.elements::<i32>()))
        }
        DType::I32 => for_integers(data.elements::<i32>(), problem, visitor),
        DType::U32 => for_integers(widened!(u32, i64::from), problem, visitor),
        DType::I64 | DType::U64 => for_integers(data.elements::<i64>(), problem, visitor),
    }
}

pub fn for_floats<'a, T: Float, P: Probe, V: Visitor<'a, P>>(
    reader: impl Reader<T> + 'a,
    problem: &Problem,
    tuning: &Tuning,
    visitor: V,
) -> V::Answer {
    let Recipe { map, fold, .. } = problem.recipe();
    match (map, fold) {
        (Map::Identity, FoldKind::Sum) if tuning.is_on(Switch::BlockedSum) => visitor.visit(Sum::NEW, Box::new(reader)),
        (Map::Identity, FoldKind::Sum) => visitor.visit(UnblockedSum::new(problem.dtype), Box::new(reader)),
        (Map::Identity, _) if seeks_extreme(fold) => extremes(reader, T::zeroed(), fold, visitor),
        _ => for_boxed_floats(Box::new(reader), problem, visitor),
    }
}

fn for_boxed_floats<'a, T: Float, P: Probe, V: Visitor<'a, P>>(
    reader: Boxed<'a, T>,
    problem: &Problem,
    visitor: V,
) -> V::Answer {
    let Recipe { map, fold, .. } = problem.recipe();
    if let Some(test) = problem.test() {
        let Interval { low, high, outside, nan } = test.on_f64();
        let narrow = test.on_f32();
        let (low, high) = if size_of::<T>() == 4 { (narrow.low.into(), narrow.high.into()) } else { (low, high) };
        let interval = Interval { low: T::narrow(low), high: T::narrow(high), outside, nan };
        return matches(mapped(reader, move |x| interval.matches(x).into()), fold, visitor);
    }
    match (map, fold) {
        (Map::Abs, FoldKind::Sum) => visitor.visit(Sum::NEW, Box::new(mapped(reader, T::magnitude))),
        (Map::Abs, _) => extremes(mapped(reader, T::magnitude), T::zeroed(), fold, visitor),
        (Map::SkipNan, _) => {
            let flip = if fold.seeks_minimum() { T::REVERSER } else { T::zeroed() };
            let fold =
                ArgExtreme { extreme: Extreme { flip: bytemuck::Zeroable::zeroed() }, nothing: Some(T::Key::LOWEST) };
            visitor.visit(fold, Box::new(mapped(reader, move |x| x.xor(flip).key())))
        }
        (_, FoldKind::Moments) => visitor.visit(Moments::NEW, Box::new(reader)),
        (_, FoldKind::LogSumExp) => visitor.visit(LogSumExp::NEW, Box::new(reader)),
        _ => in_f64(reader, T::widen, problem, visitor),
    }
}

/// A u64 comes as the i64 with the same bits.
pub fn for_integers<'a, T: Lane<Wide = i64>, P: Probe, V: Visitor<'a, P>>(
    reader: impl Reader<T> + 'a,
    problem: &Problem,
    visitor: V,
) -> V::Answer {
    let Recipe { map, fold, finish, .. } = problem.recipe();
    let bias = if problem.dtype == DType::U64 { T::LOWEST } else { T::zeroed() };
    // A 64-bit total may wrap, which is right for `sum` and wrong for `mean`.
    let exact_total = finish == Finish::AsIs || problem.dtype.size() < 8;
    match (map, fold) {
        (Map::Identity, FoldKind::Sum) if exact_total => visitor.visit(Sum::NEW, Box::new(reader)),
        (Map::Identity | Map::SkipNan, _) if seeks_extreme(fold) && problem.depth > 0 => {
            extremes(reader, bias, fold, visitor)
        }
        _ => for_boxed_integers(Box::new(reader), problem, visitor),
    }
}

fn for_boxed_integers<'a, T: Lane<Wide = i64>, P: Probe, V: Visitor<'a, P>>(
    reader: Boxed<'a, T>,
    problem: &Problem,
    visitor: V,
) -> V::Answer {
    let Recipe { map, fold, .. } = problem.recipe();
    let unsigned = problem.dtype == DType::U64;
    if let Some(test) = problem.test() {
        let bias = if unsigned { i64::MIN } else { 0 };
        let interval = test.on_i64(-i128::from(bias));
        return matches(mapped(reader, move |x| interval.matches(x.widen() ^ bias).into()), fold, visitor);
    }
    match (map, fold) {
        // Only an empty reduction comes this way, and it finds nothing.
        (Map::SkipNan, _) => matches(mapped(reader, |_| 0), fold, visitor),
        (Map::Abs, FoldKind::ArgMax | FoldKind::ArgMin) => {
            // Magnitudes are compared as unsigned, so that the most negative value has the largest.
            let magnitudes = mapped(reader, move |x| if unsigned { x.widen() } else { x.widen().wrapping_abs() });
            extremes(magnitudes, i64::MIN, fold, visitor)
        }
        (_, FoldKind::Product) => visitor.visit(Product::NEW, Box::new(mapped(reader, T::widen))),
        _ => {
            in_f64(reader, move |x| if unsigned { x.widen() as u64 as f64 } else { x.widen() as f64 }, problem, visitor)
        }
    }
}

/// The ops that compute in f64, where squares and powers of any f32 have room.
fn in_f64<'a, T: Lane, P: Probe, V: Visitor<'a, P>>(
    reader: Boxed<'a, T>,
    widen: impl Fn(T) -> f64 + Sync + Copy + 'a,
    problem: &Problem,
    visitor: V,
) -> V::Answer {
    let Recipe { map, fold, .. } = problem.recipe();
    let p = problem.params.p.unwrap_or(1.0);
    let reader = match map {
        Map::Abs => mapped(reader, move |x| widen(x).abs()),
        Map::Square => mapped(reader, move |x| widen(x) * widen(x)),
        Map::Power => mapped(reader, move |x| widen(x).abs().powf(p)),
        Map::Surprise => mapped(reader, move |x| if widen(x) == 0.0 { 0.0 } else { -widen(x) * widen(x).ln() }),
        _ => mapped(reader, widen),
    };
    match fold {
        FoldKind::Sum => visitor.visit(Sum::NEW, Box::new(reader)),
        FoldKind::Product => visitor.visit(Product::NEW, Box::new(reader)),
        FoldKind::Moments => visitor.visit(Moments::NEW, Box::new(reader)),
        FoldKind::LogSumExp => visitor.visit(LogSumExp::NEW, Box::new(reader)),
        _ => extremes(reader, 0.0, fold, visitor),
    }
}

fn seeks_extreme(fold: FoldKind) -> bool {
    fold.is_indexed() || matches!(fold, FoldKind::Max | FoldKind::Min)
}

fn extremes<'a, T: Lane, P: Probe, V: Visitor<'a, P>>(
    reader: impl Reader<T> + 'a,
    bias: T,
    fold: FoldKind,
    visitor: V,
) -> V::Answer {
    let extreme = Extreme { flip: if fold.seeks_minimum() { bias.xor(T::REVERSER) } else { bias } };
    if fold.is_indexed() {
        visitor.visit(ArgExtreme { extreme, nothing: None }, Box::new(reader))
    } else {
        visitor.visit(extreme, Box::new(reader))
    }
}

/// Counts the ones, or finds one of them.
fn matches<'a, P: Probe, V: Visitor<'a, P>>(reader: Boxed<'a, i32>, fold: FoldKind, visitor: V) -> V::Answer {
    if fold.is_indexed() {
        visitor.visit(ArgExtreme { extreme: Extreme { flip: 0 }, nothing: Some(0) }, Box::new(reader))
    } else {
        visitor.visit(Sum::NEW, Box::new(reader))
    }
}

/// Undoes the encodings above, so that a running state can be shown in the data's own terms.
pub fn decode(problem: &Problem, held: Number) -> Number {
    let recipe = problem.recipe();
    match held {
        Number::Int(key) if recipe.map == Map::SkipNan && problem.dtype.is_float() => {
            let (bits, wide) = (key.unsigned_abs(), problem.dtype == DType::F64);
            let magnitude = if wide { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() };
            Number::Float(if (key < 0) != recipe.fold.seeks_minimum() { -magnitude } else { magnitude })
        }
        Number::Int(bits) if !recipe.tests_elements() && (problem.dtype == DType::U64 || recipe.map == Map::Abs) => {
            Number::Unsigned(bits as u64)
        }
        other => other,
    }
}
