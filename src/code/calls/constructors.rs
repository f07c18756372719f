//! The calls that make a new array.

use super::arguments::SHAPE;
use super::call::Call;
use super::spellings::is_among;
use super::{conversions, layouts, types};
use crate::code::buffer::Source;
use crate::code::library::Library;
use crate::code::program::{Made, Traits};
use crate::code::python::range_length;
use crate::code::stop::{Reading, Stop};
use crate::code::value::Value;
use crate::layout::{MAX_COUNT, Order, View, dense_strides};
use crate::ops::{DType, Number};

const NAMES: &str = "arange linspace eye identity zeros ones empty full rand randn randint empty_strided";
const ANYTHING: Source = Source::StandIn { low: 0, count: 100 };

/// A new array, before the options that every constructor has.
struct Draft {
    shape: Vec<u64>,
    dtype: DType,
    source: Source,
}

pub fn makes(name: &str, call: &Call<'_>) -> bool {
    let is_listed =
        matches!(name, "array" | "asarray" | "tensor") && !matches!(call.given.first(), Some(Value::Array(_)));
    is_listed || is_among(NAMES, name.trim_end_matches("_like"))
}

pub fn make(call: &mut Call<'_>) -> Reading<Value> {
    call.given.spreads = call.is_in(Library::PyTorch);
    let draft = match call.name {
        "array" | "asarray" | "tensor" => listed(call)?,
        "arange" => arange(call)?,
        "linspace" => linspace(call)?,
        "eye" | "identity" => eye(call)?,
        "randint" => integers(call)?,
        "empty_strided" => return strided(call),
        name if name.ends_with("_like") => return like(call),
        name => {
            let sizes = if name == "full" { call.given.list(SHAPE)? } else { call.given.spread(SHAPE)? };
            let (source, dtype) = filling(call)?;
            Draft { shape: call.given.sizes(&sizes)?, dtype, source }
        }
    };
    finish(call, draft)
}

/// What `zeros`, `full` and their kin fill an array with, and its usual type.
fn filling(call: &mut Call<'_>) -> Reading<(Source, DType)> {
    let (library, float) = (call.library(), types::default_float(call.library()));
    Ok(match call.name.trim_end_matches("_like") {
        "zeros" => (Source::constant(Number::Int(0)), float),
        "ones" => (Source::constant(Number::Int(1)), float),
        "full" => {
            let fill =
                call.given.read(&["fill_value"], |value| value.number().zip(types::of_number(value, library)))?;
            call.given.needed(&["fill_value"], fill).map(|(number, dtype)| (Source::constant(number), dtype))?
        }
        _ => (ANYTHING, float),
    })
}

/// The type and the traits that the call asks for.
fn options(call: &mut Call<'_>, dtype: DType, traits: Traits) -> Reading<(DType, Traits)> {
    let in_pytorch = call.is_in(Library::PyTorch);
    if in_pytorch {
        call.given.only_keywords();
    }
    let dtype = call.given.dtype()?.unwrap_or(dtype);
    let mut traits = Traits { library: call.library(), needs_grad: false, ..traits };
    if in_pytorch {
        traits.on_gpu = call.given.read(&["device"], conversions::is_gpu)?.unwrap_or(traits.on_gpu);
        traits.needs_grad = call.given.flag(&["requires_grad"])? == Some(true);
    }
    let is_random = matches!(call.name.trim_end_matches("_like"), "rand" | "randn");
    if (traits.needs_grad || is_random) && !dtype.is_float() {
        return Err(call.given.refuse(format!("needs a float type here, not {dtype}")).into());
    }
    Ok((dtype, traits))
}

/// The libraries wrap, raise or warn where a value does not fit, and not alike from release to release.
fn check_fit(call: &Call<'_>, source: &Source, dtype: DType) -> Reading<()> {
    let values = match *source {
        Source::Listed(ref values) => values.clone(),
        Source::Ramp { start, step } if step.to_f64().fract() == 0.0 || dtype.is_float() => vec![start],
        Source::Ramp { .. } => vec![Number::Float(f64::NAN)],
        Source::StandIn { low, count } if count != 100 => vec![Number::Int(low), Number::Int(low + count as i64 - 1)],
        _ => Vec::new(),
    };
    let range = dtype.integer_range().filter(|_| dtype != DType::Bool);
    let misfits =
        |value: &&Number| range.is_some_and(|(least, most)| !(least as f64..=most as f64).contains(&value.to_f64()));
    values
        .iter()
        .find(misfits)
        .map_or(Ok(()), |_| Err(call.given.not_read(format!("with values that do not fit {dtype}")).into()))
}

fn finish(call: &mut Call<'_>, Draft { shape, dtype, mut source }: Draft) -> Reading<Value> {
    let (dtype, traits) = options(call, dtype, Traits::default())?;
    check_fit(call, &source, dtype)?;
    let takes_order = is_among("array asarray zeros ones empty full", call.name);
    let order = if takes_order && call.given.order("CF")? == Some('F') { Order::F } else { Order::C };
    let mut view = View::new(&shape, &dense_strides(&shape, order)?, 0)?;
    if let (Source::Listed(values), Order::F) = (&mut source, order) {
        let listed = layouts::copy(None, &View::contiguous(&shape)?, Some(order))?.copy_of.unwrap_or(view.clone());
        let at = |index| crate::walk::offset_by_division(index, listed.shape(), listed.strides()) as usize;
        *values = (0..listed.count()).map(|index| values[at(index)]).collect();
    }
    if is_among("empty zeros ones rand randn", call.name) && call.is_in(Library::PyTorch) {
        let format = if call.name == "empty" { conversions::memory_format(call)? } else { None };
        view = conversions::formatted(call, &view, format)?.view;
    }
    call.make(view, dtype, source, Made::New, traits).map(Value::Array)
}

fn like(call: &mut Call<'_>) -> Reading<Value> {
    let model =
        call.given.read(&["input", "a"], |value| if let Value::Array(array) = *value { Some(array) } else { None })?;
    let model = call.array(call.given.needed(&["input"], model)?).clone();
    if model.traits.library != call.library() {
        return Err(call.given.not_read("of the other library's array").into());
    }
    let (source, _) = filling(call)?;
    let (dtype, traits) = options(call, model.dtype, model.traits)?;
    check_fit(call, &source, dtype)?;
    let copy = if call.is_in(Library::NumPy) {
        let order = layouts::lettered_order(call.given.order("CFAK")?.unwrap_or('K'), &model.view);
        layouts::copy(call.library(), &model.view, order)?
    } else {
        let format = conversions::memory_format(call)?;
        conversions::formatted(call, &model.view, format)?
    };
    call.make(copy.view, dtype, source, Made::New, traits).map(Value::Array)
}

fn strided(call: &mut Call<'_>) -> Reading<Value> {
    let (sizes, strides) = (call.given.list(SHAPE)?, call.given.list(&["stride"])?);
    call.given.sizes(&strides)?;
    let (view, (dtype, traits)) =
        (View::new(&call.given.sizes(&sizes)?, &strides, 0)?, options(call, DType::F32, Traits::default())?);
    call.make(view, dtype, ANYTHING, Made::New, traits).map(Value::Array)
}

fn listed(call: &mut Call<'_>) -> Reading<Draft> {
    let given = call.given.take(&["object", "data"]).map(|argument| argument.value);
    let (mut level, mut shape) = (vec![call.given.needed(&["values"], given)?], Vec::new());
    call.program.spend(level[0].weight())?;
    while let Some(first) = level.first().and_then(Value::items) {
        shape.push(first.len() as u64);
        let rows = level.iter().map(|row| row.items().filter(|row| row.len() == first.len()));
        match rows.collect::<Option<Vec<_>>>() {
            Some(rows) => level = rows.concat(),
            None => break,
        }
    }
    if let Some(odd) = level.iter().find(|value| value.number().is_none() && value.items().is_none()) {
        return Err(call.given.not_read(format!("with {odd} among its values")).into());
    }
    let numbers = level.iter().map(Value::number).collect::<Option<Vec<_>>>();
    let numbers = numbers.ok_or_else(|| call.given.refuse("needs lists of one length at each depth"))?;
    let dtypes = level.iter().filter_map(|value| types::of_number(value, call.library()));
    let dtype = dtypes.max_by_key(|&dtype| types::kind(dtype)).unwrap_or(types::default_float(call.library()));
    Ok(Draft { shape, dtype, source: Source::Listed(numbers) })
}

fn arange(call: &mut Call<'_>) -> Reading<Draft> {
    let number = |value: &Value| value.number().filter(|number| number.to_f64().abs() <= MAX_COUNT as f64);
    let (first, second) = (call.given.read(&["start"], number)?, call.given.read(&["stop", "end"], number)?);
    let step = call.given.read(&["step"], number)?.unwrap_or(Number::Int(1));
    let (start, stop) =
        (first.filter(|_| second.is_some()).unwrap_or(Number::Int(0)), call.given.needed(&["stop"], second.or(first))?);
    let steps = (stop.to_f64() - start.to_f64()) / step.to_f64();
    if step.to_f64() == 0.0 || (steps < 0.0 && call.is_in(Library::PyTorch)) {
        return Err(call.given.refuse(format!("cannot get from {start} to {stop} in steps of {step}")).into());
    }
    let (length, dtype) = match (start, stop, step) {
        (Number::Int(start), Number::Int(stop), Number::Int(step)) => (range_length(start, stop, step), DType::I64),
        _ => (steps.ceil() as u64, types::default_float(call.library())),
    };
    Ok(Draft { shape: vec![length], dtype, source: Source::Ramp { start, step } })
}

fn linspace(call: &mut Call<'_>) -> Reading<Draft> {
    let (start, stop) = (call.given.float(&["start"])?, call.given.float(&["stop", "end"])?);
    let (start, stop) = (call.given.needed(&["start"], start)?, call.given.needed(&["stop"], stop)?);
    let count = call.given.maybe_integer(&["num", "steps"])?.or(call.is_in(Library::NumPy).then_some(50));
    let count = call.given.needed(&["steps"], count)?;
    let gaps = count - i64::from(call.given.flag(&["endpoint"])?.unwrap_or(true));
    let source = Source::Ramp { start: Number::Float(start), step: Number::Float((stop - start) / gaps.max(1) as f64) };
    call.given.only_keywords();
    Ok(Draft { shape: call.given.sizes(&[count])?, dtype: types::default_float(call.library()), source })
}

fn eye(call: &mut Call<'_>) -> Reading<Draft> {
    let (rows, is_eye) = (call.given.integer(&["N", "n"])?, call.name == "eye");
    let columns = if is_eye { call.given.maybe_integer(&["M", "m"])? } else { None };
    let shift = if is_eye && call.is_in(Library::NumPy) { call.given.maybe_integer(&["k"])? } else { None };
    let shape = call.given.sizes(&[rows, columns.unwrap_or(rows)])?;
    let source = Source::Eye { columns: shape[1], shift: shift.unwrap_or(0) };
    Ok(Draft { shape, dtype: types::default_float(call.library()), source })
}

fn integers(call: &mut Call<'_>) -> Reading<Draft> {
    let first = call.given.maybe_integer(&["low"])?;
    let has_size_next = call.is_in(Library::PyTorch) && call.given.first().is_some_and(|next| next.items().is_some());
    let second = if has_size_next { None } else { call.given.maybe_integer(&["high"])? };
    let (low, high) =
        (first.filter(|_| second.is_some()).unwrap_or(0), call.given.needed(&["high"], second.or(first))?);
    if low >= high {
        return Err(call.given.refuse(format!("has no numbers from {low} up to {high}")).into());
    }
    Ok(Draft {
        shape: drawn_shape(call)?,
        dtype: DType::I64,
        source: Source::StandIn { low, count: (high - low) as u64 },
    })
}

fn drawn_shape(call: &mut Call<'_>) -> Reading<Vec<u64>> {
    let sizes = call.given.maybe_spread(&["size"])?.ok_or_else(|| call.given.not_read("for one number"))?;
    Ok(call.given.sizes(&sizes)?)
}

/// Those of `np.random`, or of a generator from `default_rng`.
pub fn random(call: &mut Call<'_>, is_generator: bool) -> Reading<Value> {
    call.given.spreads = matches!(call.name, "rand" | "randn");
    match (call.name, is_generator) {
        ("randint", false) | ("integers", true) => return integers(call).and_then(|draft| finish(call, draft)),
        ("rand" | "randn", false) if call.given.first().is_some_and(|first| first.items().is_some()) => {
            return Err(call.given.refuse("takes its sizes one by one, not in a tuple").into());
        }
        ("uniform" | "normal", _) => _ = (call.given.float(&["low", "loc"])?, call.given.float(&["high", "scale"])?),
        ("random" | "standard_normal", _) | ("rand" | "randn" | "random_sample", false) => {}
        (name, _) => {
            return Err(Stop::skip(format!("the random family {} is not read here", crate::error::quoted(name))));
        }
    }
    let shape = drawn_shape(call)?;
    if !is_generator || matches!(call.name, "uniform" | "normal") {
        call.given.finish()?;
    }
    finish(call, Draft { shape, dtype: DType::F64, source: ANYTHING })
}
