//! Finds what a name of a library means, and hands its call to the file that knows it.

use super::arguments::{AXIS, Argument};
use super::call::Call;
use super::spellings::{has_function, has_method};
use super::{arithmetic, constructors, conversions, einops, indexing, layouts, reductions, types, views};
use crate::code::library::Library;
use crate::code::program::{Array, ArrayId};
use crate::code::python;
use crate::code::stop::{Cause, Reading, Stop};
use crate::code::value::Value;
use crate::error::quoted;
use crate::layout::{Properties, axis_in};

/// These change nothing that is followed here.
const IDLE: [&str; 4] = ["seed", "manual_seed", "set_printoptions", "synchronize"];
const GENERATOR: &str = "numpy.random.Generator";

/// The library of a module, and the module's path inside it.
fn library_of(module: &str) -> Option<(Library, &str)> {
    match module.split_once('.').unwrap_or((module, "")) {
        ("numpy", inner) => Some((Library::NumPy, inner)),
        ("torch", inner) => Some((Library::PyTorch, inner)),
        _ => None,
    }
}

/// `module.name`, where it is not called.
pub fn member(module: &str, name: &str) -> Value {
    let library = library_of(module).filter(|(_, inner)| inner.is_empty()).map(|(library, _)| library);
    match name {
        "newaxis" if library.is_some() => Value::None,
        "pi" if library.is_some() || module == "math" => Value::Float(std::f64::consts::PI),
        "inf" if library.is_some() || module == "math" => Value::Float(f64::INFINITY),
        "nan" if library.is_some() || module == "math" => Value::Float(f64::NAN),
        _ => match library.and_then(|library| types::member(library, name)) {
            Some(dtype) => Value::DType(dtype),
            None => Value::Path(format!("{module}.{name}").into()),
        },
    }
}

fn not_known(name: &str) -> Stop {
    Stop::skip(format!("{} is not read here", quoted(name)))
}

fn enter(call: &mut Call<'_>, array: ArrayId) {
    call.given.library = call.array(array).traits.library.filter(|_| !call.is_lenient);
}

fn integers(call: &mut Call<'_>, values: Vec<i64>) -> Reading<Value> {
    Value::tuple(values.into_iter().map(Value::Int), call.program)
}

fn sizes(array: &Array) -> Vec<i64> {
    array.view.shape().iter().map(|&size| size as i64).collect()
}

pub fn property(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    enter(call, array);
    let (own, in_numpy) = (call.array(array), !call.is_in(Library::PyTorch));
    let size = own.dtype.size() as i64;
    match call.name {
        "T" | "mT" => views::make(call, array).map_err(|stop| call.blame(stop, array)),
        "newaxis" if call.is_lenient => Ok(Value::None),
        "shape" => integers(call, sizes(own)),
        "strides" if in_numpy => integers(call, own.view.strides().iter().map(|stride| stride * size).collect()),
        "size" if in_numpy => Ok(Value::Int(own.view.count() as i64)),
        "ndim" => Ok(Value::Int(own.view.rank() as i64)),
        "itemsize" => Ok(Value::Int(size)),
        "nbytes" => Ok(Value::Int(own.bytes() as i64)),
        "dtype" => Ok(Value::DType(own.dtype)),
        "device" => Ok(Value::Text(if own.traits.on_gpu { "cuda" } else { "cpu" }.into())),
        name => Err(not_known(&format!(".{name}"))),
    }
}

pub fn method(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    enter(call, array);
    let outcome = match call.library() {
        Some(library) if !has_method(library, call.name) => Err(foreign(call.name, library)),
        _ => on_array(call, array),
    };
    outcome.map_err(|stop| call.blame(stop, array))
}

fn foreign(name: &str, library: Library) -> Stop {
    let other = if library == Library::NumPy { Library::PyTorch } else { Library::NumPy };
    if !has_method(other, name) {
        return not_known(&format!(".{name}()"));
    }
    Stop::raise(format!("{name}() is {}'s, and this array is {}'s", other.title(), library.title()))
        .because(Cause::Foreign)
}

pub fn function(call: &mut Call<'_>, module: &str) -> Reading<Value> {
    call.is_method = false;
    if call.is_lenient {
        return on_first_argument(call);
    }
    let unknown = not_known(&format!("{}.{}", module.replace("numpy", "np"), call.name).replace("builtins.", ""));
    let Some((library, inner)) = library_of(module) else {
        return match (module, call.name) {
            ("einops", "rearrange" | "reduce") => on_first_argument(call),
            ("builtins", _) | ("math", "prod") => {
                let given = call.given.all().into_iter().map(|it| it.keyword.is_none().then_some(it.value));
                python::builtin(call.name, &given.collect::<Option<Vec<_>>>().ok_or(unknown)?, call.program)
            }
            _ => Err(unknown),
        };
    };
    call.given.library = Some(library);
    match (inner, call.name) {
        (_, name) if IDLE.contains(&name) => Ok(Value::None),
        ("random", "default_rng") => Ok(Value::Path(GENERATOR.into())),
        ("random", "RandomState") => Ok(Value::Path(module.into())),
        ("random" | "random.Generator", _) if library == Library::NumPy => {
            constructors::random(call, module == GENERATOR)
        }
        ("", "device" | "Size") => call.given.all().pop().map(|only| only.value).ok_or(unknown),
        (_, name) if !has_function(library, inner, name) => Err(unknown),
        (_, name) if constructors::makes(name, call) => constructors::make(call),
        (_, name) if arithmetic::named(name).is_some() => arithmetic::function(call),
        ("linalg", "norm") => {
            call.name = "linalg.norm";
            on_first_argument(call)
        }
        _ => on_first_argument(call),
    }
}

fn on_first_argument(call: &mut Call<'_>) -> Reading<Value> {
    let Some(Argument { value: Value::Array(array), span, .. }) = call.given.take(&["a", "x", "input", "tensor"])
    else {
        return Err(Stop::skip(format!("{} is read only with an array as its first argument", quoted(call.name))));
    };
    let expected = if call.name == "from_numpy" { Some(Library::NumPy) } else { call.library() };
    call.place.receiver = span;
    enter(call, array);
    if let (Some(expected), Some(own)) = (expected, call.library())
        && expected != own
    {
        return Err(Stop::skip(format!(
            "{}'s {} on an array of {} is not read here",
            expected.title(),
            call.name,
            own.title()
        )));
    }
    on_array(call, array).map_err(|stop| call.blame(stop, array))
}

fn on_array(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    match call.name {
        _ if call.is_lenient => views::make(call, array),
        "size" | "stride" | "numel" | "dim" | "storage_offset" | "element_size" | "is_contiguous" => ask(call, array),
        "rearrange" | "reduce" => einops::apply(call, array),
        "chunk" | "split" | "array_split" | "unbind" => indexing::split(call, array),
        name if conversions::converts(name) => conversions::make(call, array),
        name if name == "square" || arithmetic::named(name).is_some() => arithmetic::method(call, array),
        name if reductions::reduces(name) => reductions::make(call, array),
        _ => views::make(call, array),
    }
}

/// The methods that are properties in NumPy.
fn ask(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    let own = call.array(array).clone();
    let answer = match call.name {
        "numel" => Value::Int(own.view.count() as i64),
        "dim" => Value::Int(own.view.rank() as i64),
        "storage_offset" => Value::Int(own.view.offset()),
        "element_size" => Value::Int(own.dtype.size() as i64),
        "is_contiguous" => Value::Bool(match conversions::memory_format(call)? {
            Some(conversions::Format::ChannelsLast) => layouts::is_channels_last(&own.view),
            _ => Properties::of(&own.view).c_contiguous,
        }),
        name => {
            let all = if name == "size" { sizes(&own) } else { own.view.strides().to_vec() };
            match call.given.maybe_integer(AXIS)? {
                Some(axis) => Value::Int(all[axis_in(axis, all.len())?]),
                None => integers(call, all)?,
            }
        }
    };
    Ok(call.given.finish().map(|()| answer)?)
}
