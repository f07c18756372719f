//! A reduction whose axes and parameters have been checked: what every planner and backend starts from.

use crate::error::{ErrorCode, Result, invalid};
use crate::layout::{Axes, Order, View};
use crate::ops::{Condition, DType, Finish, FoldKind, Map, Number, Op, Parameter, Recipe, Test};
use crate::walk::{Spot, coordinates_of, index_of};

/// Indices and counts are i32.
pub const MAX_RUN_ELEMENTS: u64 = i32::MAX as u64;
pub const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Params {
    pub p: Option<f64>,
    pub ddof: Option<f64>,
    pub condition: Option<Condition>,
    pub value: Option<f64>,
    pub eps: Option<f64>,
}

impl Params {
    pub const DEFAULT_EPS: f64 = 1e-5;

    fn check(&self, op: Op) -> Result<()> {
        let refuse = |message: String| Err(invalid(message));
        let bad = |given: Option<f64>| given.filter(|number| !(number.is_finite() && *number >= 0.0));
        match op.recipe().parameter() {
            Some(Parameter::P) => match self.p {
                None => refuse(format!("{op} needs the parameter p")),
                Some(p) if !(p.is_finite() && p > 0.0) => refuse(format!("p must be finite and above 0, not {p}")),
                _ => Ok(()),
            },
            Some(Parameter::Ddof) => match bad(self.ddof) {
                Some(ddof) => refuse(format!("ddof must be finite and at least 0, not {ddof}")),
                None => Ok(()),
            },
            Some(Parameter::Condition) => match bad(self.eps) {
                _ if self.condition.is_none() => refuse(format!("{op} needs the parameter condition")),
                _ if self.value.is_some_and(f64::is_nan) => refuse("value is NaN; use the condition nan".into()),
                Some(eps) => refuse(format!("eps must be finite and at least 0, not {eps}")),
                None => Ok(()),
            },
            None => Ok(()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub view: View,
    pub axes: Axes,
    pub op: Op,
    pub dtype: DType,
    pub params: Params,
    /// The number of results.
    pub outputs: u64,
    /// The number of elements that each result reduces.
    pub depth: u64,
}

impl Problem {
    pub fn new(view: View, axes: Axes, op: Op, dtype: DType, params: Params) -> Result<Self> {
        params.check(op)?;
        let count = |reduced| axes.select(reduced, view.shape()).iter().product();
        Ok(Self { outputs: count(false), depth: count(true), view, axes, op, dtype, params })
    }

    /// Fails where the op has no answer for zero elements.
    pub fn check_answerable(&self) -> Result<()> {
        if self.depth > 0 || !self.recipe().needs_an_element() {
            return Ok(());
        }
        let empty = (0..self.view.rank()).find(|&axis| self.axes.contains(axis) && self.view.shape()[axis] == 0);
        let message = format!("{} has no answer for 0 elements, and axis {} has size 0", self.op, empty.unwrap_or(0));
        Err(ErrorCode::EmptyReduction.because(message))
    }

    /// Everything that must hold before a buffer of `length` elements is read or a result is allocated.
    pub fn check_runnable(&self, length: u64) -> Result<()> {
        self.view.check_inside(length)?;
        self.check_answerable()?;
        let count = self.view.count();
        if count > MAX_RUN_ELEMENTS {
            let message = format!("the view has {count} elements; a run takes at most {MAX_RUN_ELEMENTS}");
            return Err(ErrorCode::TooLarge.because(message));
        }
        check_bytes("buffer", length, self.dtype)?;
        check_bytes("result", self.outputs, self.result_type())
    }

    pub fn recipe(&self) -> Recipe {
        self.op.recipe()
    }

    /// Whether this is a plain sum or extreme of a type that the lanes hold as it is stored.
    pub fn is_read_in_place(&self) -> bool {
        let Recipe { map, fold, finish, .. } = self.recipe();
        let fits_lanes = match self.dtype {
            DType::F32 | DType::F64 | DType::I32 => true,
            DType::I64 | DType::U64 => finish == Finish::AsIs,
            _ => false,
        };
        fits_lanes
            && map == Map::Identity
            && !matches!(fold, FoldKind::Product | FoldKind::Moments | FoldKind::LogSumExp)
    }

    pub fn result_type(&self) -> DType {
        self.recipe().result_type(self.dtype)
    }

    pub fn result_shape(&self, keepdims: bool) -> Vec<u64> {
        let sizes = self.view.shape().iter().enumerate();
        sizes
            .filter_map(|(axis, &size)| if self.axes.contains(axis) { keepdims.then_some(1) } else { Some(size) })
            .collect()
    }

    /// The test that the op applies to each element, if it has one.
    pub fn test(&self) -> Option<Test> {
        let Params { condition, value, eps, .. } = self.params;
        match self.recipe().map {
            Map::Is(condition) => Some(Test::new(condition, 0.0, 0.0)),
            Map::Matches => {
                let value = self.dtype.round(value.unwrap_or(0.0));
                Some(Test::new(condition?, value, eps.unwrap_or(Params::DEFAULT_EPS)))
            }
            _ => None,
        }
    }

    /// Folds settle ties for the lowest index, so an op that wants the last one counts indices downwards.
    pub fn index_direction(&self) -> i64 {
        if self.recipe().fold == FoldKind::LastArgMax { -1 } else { 1 }
    }

    /// Turns a fold's value into the result.
    pub fn finish(&self, folded: Number) -> Number {
        let mut one = [folded];
        self.finish_all(&mut one);
        one[0]
    }

    /// The same for many values, with the op looked up once.
    pub fn finish_all(&self, folded: &mut [Number]) {
        fn each(folded: &mut [Number], finish: impl Fn(f64) -> f64) {
            folded.iter_mut().for_each(|value| *value = Number::Float(finish(value.to_f64())));
        }
        let (finish, count) = (self.recipe().finish, self.depth as f64);
        let freedom = Some(count - self.params.ddof.unwrap_or(0.0)).filter(|&left| left > 0.0).unwrap_or(f64::NAN);
        match finish {
            Finish::AsIs => {}
            Finish::NonZero | Finish::Zero => {
                let is_true = |value: &Number| (value.to_f64() == 0.0) == (finish == Finish::Zero);
                folded.iter_mut().for_each(|value| *value = Number::Int(is_true(value).into()));
            }
            Finish::Mean => each(folded, |value| value / count),
            Finish::SquareRoot => each(folded, f64::sqrt),
            Finish::Root => each(folded, |value| value.powf(self.params.p.unwrap_or(1.0).recip())),
            Finish::Variance => each(folded, |value| value / freedom),
            Finish::Deviation => each(folded, |value| (value / freedom).sqrt()),
            Finish::Bits => each(folded, |value| value * std::f64::consts::LOG2_E),
            Finish::Log => each(folded, f64::ln),
        }
    }

    /// The coordinates of element number `index` of result number `output`.
    pub fn coordinates(&self, output: u64, index: u64) -> Vec<u64> {
        let side = |reduced, flat| coordinates_of(flat, &self.axes.select(reduced, self.view.shape()), Order::C);
        let mut sides = [side(false, output).into_iter(), side(true, index).into_iter()];
        (0..self.view.rank()).filter_map(|axis| sides[usize::from(self.axes.contains(axis))].next()).collect()
    }

    pub fn spot(&self, coordinates: &[u64]) -> Spot {
        let flat = |reduced| {
            index_of(&self.axes.select(reduced, coordinates), &self.axes.select(reduced, self.view.shape()), Order::C)
        };
        Spot { offset: self.view.offset_of(coordinates), output: flat(false), index: flat(true) }
    }
}

pub fn check_bytes(what: &str, length: u64, dtype: DType) -> Result<()> {
    let bytes = length.saturating_mul(dtype.size() as u64);
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let message =
        format!("a {what} of {length} {dtype} elements takes {bytes} bytes; the limit is 1 GiB ({MAX_BYTES})");
    Err(ErrorCode::TooLarge.because(message))
}
