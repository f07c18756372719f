//! The reductions that the engine can run, with each library's defaults and result types.

use super::arguments::AXIS;
use super::call::Call;
use super::{arithmetic, layouts, types};
use crate::code::buffer::Source;
use crate::code::library::Library;
use crate::code::program::{ArrayId, Made};
use crate::code::stop::{Cause, Reading, Stop};
use crate::code::value::Value;
use crate::job::{Job, Params};
use crate::layout::{Axes, Derive, View};
use crate::ops::{Binary, DType, End, Family, Op};

const KEEPDIMS: &[&str] = &["keepdims", "keepdim"];

/// A reduction as it was asked for. No axes means all.
#[derive(Clone)]
pub struct Request {
    pub op: Op,
    pub axes: Option<Vec<i64>>,
    pub keepdims: bool,
    pub dtype: Option<DType>,
    pub params: Params,
}

impl Request {
    pub fn new(op: Op, axes: Option<Vec<i64>>) -> Self {
        Self { op, axes, keepdims: false, dtype: None, params: Params::default() }
    }
}

fn op_named(name: &str) -> Option<Op> {
    match name {
        "amax" => Some(Op::Max),
        "amin" => Some(Op::Min),
        "norm" | "linalg.norm" | "vector_norm" => Some(Op::Norm2),
        _ => name.parse().ok(),
    }
}

pub fn reduces(name: &str) -> bool {
    op_named(name).is_some()
}

pub fn make(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    let (op, in_pytorch) = (op_named(call.name).unwrap_or(Op::Sum), call.is_in(Library::PyTorch));
    let gives_pair = in_pytorch && matches!(call.name, "max" | "min");
    if gives_pair && matches!(call.given.first(), Some(Value::Array(_))) {
        let operands = [arithmetic::receiver(call, array), call.given.all().remove(0)];
        return arithmetic::combine(call, if op == Op::Max { Binary::Maximum } else { Binary::Minimum }, operands);
    }
    let request = if op == Op::Norm2 { norm(call, array)? } else { request(call, op)? };
    if gives_pair && request.axes.is_some() {
        let indices = Request { op: if op == Op::Max { Op::ArgMax } else { Op::ArgMin }, ..request.clone() };
        return Ok(Value::Pair([reduce(call, array, request)?, reduce(call, array, indices)?]));
    }
    if in_pytorch && op.recipe().fold.is_indexed() && call.array(array).dtype == DType::Bool {
        return Err(call.given.refuse("does not take bool").into());
    }
    reduce(call, array, request).map(Value::Array)
}

fn request(call: &mut Call<'_>, op: Op) -> Reading<Request> {
    let (in_pytorch, is_spread) = (call.is_in(Library::PyTorch), matches!(op, Op::Var | Op::Std));
    let is_flag_first = matches!(call.given.first(), Some(Value::Bool(_))) && in_pytorch && is_spread;
    let axes = if is_flag_first { None } else { call.given.take(&AXIS[..2]).map(|argument| argument.value) };
    let takes_one = op.recipe().fold.is_indexed() || (in_pytorch && matches!(call.name, "max" | "min" | "prod"));
    let mut request = Request::new(op, listed_axes(call, axes, takes_one)?);
    if !in_pytorch {
        call.given.only_keywords();
    }
    if is_spread {
        let unbiased = call.given.flag(&["unbiased"])?.unwrap_or(in_pytorch);
        request.keepdims = call.given.flag(KEEPDIMS)?.unwrap_or(false);
        request.params.ddof =
            call.given.only_keywords().float(&["ddof", "correction"])?.or(Some(f64::from(u8::from(unbiased))));
    } else if !(in_pytorch && op == Op::CountNonzero) {
        request.keepdims = call.given.flag(KEEPDIMS)?.unwrap_or(false);
    }
    if matches!(op, Op::Sum | Op::Prod | Op::Mean | Op::NanSum | Op::NanMean) || (is_spread && !in_pytorch) {
        request.dtype = call.given.only_keywords().dtype()?;
    }
    let is_odd_type = request
        .dtype
        .is_some_and(|dtype| !dtype.is_float() && (!matches!(op, Op::Sum | Op::Prod) || dtype == DType::Bool));
    let needs_axes =
        in_pytorch && (op == Op::LogSumExp || (request.keepdims && matches!(call.name, "max" | "min" | "prod")));
    if is_odd_type || (needs_axes && request.axes.is_none()) || request.params.ddof.is_some_and(|ddof| ddof < 0.0) {
        return Err(call.given.not_read("with these arguments").into());
    }
    Ok(request)
}

fn listed_axes(call: &Call<'_>, given: Option<Value>, takes_one: bool) -> Reading<Option<Vec<i64>>> {
    let Some(given) = given.filter(|given| *given != Value::None) else { return Ok(None) };
    if takes_one && given.items().is_some() {
        return Err(call.given.refuse(format!("takes one axis, not {given}")).into());
    }
    // NumPy takes no list, and what PyTorch makes of no axes at all has changed over the years.
    let is_odd =
        |axes: &Vec<i64>| if call.is_in(Library::NumPy) { matches!(given, Value::List(_)) } else { axes.is_empty() };
    Ok(Some(given.integers().filter(|axes| !is_odd(axes)).ok_or_else(|| call.given.not_read(format!("over {given}")))?))
}

fn norm(call: &mut Call<'_>, array: ArrayId) -> Reading<Request> {
    if call.name == "vector_norm" && call.is_in(Library::NumPy) {
        return Err(call.given.not_read("in NumPy").into());
    }
    let order = call.given.float(&[if call.name == "norm" { "p" } else { "ord" }])?;
    let axes = call.given.take(&AXIS[..2]).map(|argument| argument.value);
    let (axes, keepdims) = (listed_axes(call, axes, false)?, call.given.flag(KEEPDIMS)?.unwrap_or(false));
    let count = axes.as_ref().map_or(call.array(array).view.rank(), Vec::len);
    let is_of_vectors = count == 1 || (order.is_none() && (count == 2 || axes.is_none())) || call.name != "linalg.norm";
    let op = match order.unwrap_or(2.0) {
        _ if !is_of_vectors || call.array(array).view.count() == 0 => None,
        1.0 => Some(Op::Norm1),
        2.0 => Some(Op::Norm2),
        f64::INFINITY => Some(Op::AbsMax),
        f64::NEG_INFINITY => Some(Op::AbsMin),
        p => (p > 0.0).then_some(Op::NormP),
    };
    let op = op.ok_or_else(|| call.given.not_read("of this kind"))?;
    Ok(Request {
        keepdims,
        params: Params { p: order.filter(|_| op == Op::NormP), ..Params::default() },
        ..Request::new(op, axes)
    })
}

fn result_type(call: &Call<'_>, op: Op, input: DType) -> Reading<DType> {
    let in_pytorch = call.is_in(Library::PyTorch);
    Ok(match op {
        Op::Any | Op::All if in_pytorch && input == DType::U8 => input,
        Op::Any | Op::All => DType::Bool,
        _ if op == Op::CountNonzero || op.recipe().fold.is_indexed() => DType::I64,
        _ if input.is_float() => input,
        Op::Max | Op::Min | Op::NanMax | Op::NanMin => input,
        Op::Sum | Op::Prod | Op::NanSum if in_pytorch || input.is_signed_integer() || input == DType::Bool => {
            DType::I64
        }
        Op::Sum | Op::Prod | Op::NanSum => DType::U64,
        _ if in_pytorch && op != Op::LogSumExp => {
            return Err(Stop::from(call.given.refuse(format!("needs floats, not {input}"))).because(Cause::NeedsFloat));
        }
        _ => types::default_float(call.library()),
    })
}

pub fn reduce(call: &mut Call<'_>, source: ArrayId, request: Request) -> Reading<ArrayId> {
    let (own, library) = (call.array(source).clone(), call.library().unwrap_or(Library::NumPy));
    let Request { op, keepdims, params, .. } = request;
    call.given.finish()?;
    if own.view.rank() == 0 && request.axes.as_ref().is_some_and(|axes| matches!(**axes, [0 | -1])) {
        // Most reductions take axis 0 of a single number, and NumPy's means and norms do not.
        let is_taken = matches!(
            op.recipe().fold.family(),
            Family::Extreme(End::Max | End::Min) | Family::Index(_) | Family::Product
        ) || matches!(op, Op::Sum | Op::Any | Op::All | Op::NanSum | Op::CountNonzero);
        if library == Library::PyTorch || (is_taken && call.name != "linalg.norm") {
            return reduce(call, source, Request { axes: None, ..request });
        }
    }
    let dtype = request.dtype.map_or_else(|| result_type(call, op, own.dtype), Ok)?;
    let axes = Axes::new(request.axes.as_deref(), own.view.rank())?;
    let order = layouts::reduced_order(library, op, (&own.view, own.dtype), axes)?;
    let ones = layouts::dense(&layouts::with_ones(own.view.shape(), axes), &order)?;
    let (kept, reduced): (Vec<usize>, Vec<usize>) = (
        order.iter().copied().filter(|&axis| !axes.contains(axis)).collect(),
        (0..own.view.rank()).filter(|&axis| axes.contains(axis)).collect(),
    );
    let view = if keepdims {
        ones
    } else {
        View::new(&axes.select(false, ones.shape()), &axes.select(false, ones.strides()), 0)?
    };
    let listed = Derive(&own.view).permute([kept.as_slice(), &reduced].concat())?.view;
    let job =
        Job::new(listed, (kept.len()..own.view.rank()).collect(), op, request.dtype.unwrap_or(own.dtype), params)?;
    job.over(own.view.clone(), axes)?.check_answerable()?;
    if job.depth == 0 && op.recipe().fold.end().is_some() {
        return Err(call.given.refuse("has no answer for no elements").into());
    }
    let made = Made::Reduce { source, op, axes, keepdims, params };
    call.make(view, dtype, Source::Reduce(own.buffer, Box::new(job)), made, own.traits)
}
