//! Two arrays, or an array and a number, combined with broadcasting.

use super::arguments::Argument;
use super::call::Call;
use super::{layouts, types};
use crate::code::buffer::Source;
use crate::code::library::Library;
use crate::code::program::{Array, ArrayId, Made, Traits};
use crate::code::stop::{Cause, Reading, Stop};
use crate::code::value::Value;
use crate::layout::{Derive, View, broadcast_shape};
use crate::ops::{Binary, DType};

pub fn named(name: &str) -> Option<Binary> {
    match name {
        "+" => Some(Binary::Add),
        "-" | "sub" => Some(Binary::Subtract),
        "*" | "mul" => Some(Binary::Multiply),
        "/" | "div" | "true_divide" => Some(Binary::Divide),
        _ => name.parse().ok(),
    }
}

/// The call's two arguments are its operands.
pub fn operator(call: &mut Call<'_>) -> Reading<Value> {
    let Ok([x, y]) = <[_; 2]>::try_from(call.given.all()) else {
        return Err(call.given.not_read("with these arguments").into());
    };
    match (named(call.name), &x.value, &y.value) {
        (Some(op), ..) => combine(call, op, [x, y]),
        (None, &Value::Array(array), Value::Int(2)) if call.name == "**" => square(call, array),
        _ => Err(Stop::skip(format!("{} on an array is not read here", call.name))),
    }
}

pub fn function(call: &mut Call<'_>) -> Reading<Value> {
    let operands = call.given.take(&["input"]).zip(call.given.take(&["other"]));
    let (x, y) = call.given.needed(&["two operands"], operands)?;
    call.place.receiver = x.span.clone();
    combine(call, named(call.name).unwrap_or(Binary::Add), [x, y])
}

pub fn method(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    let Some(op) = named(call.name) else { return square(call, array) };
    let other = call.given.take(&["other"]);
    combine(call, op, [receiver(call, array), call.given.needed(&["other"], other)?])
}

pub fn receiver<'a>(call: &Call<'_>, array: ArrayId) -> Argument<'a> {
    Argument { keyword: None, value: Value::Array(array), span: call.place.receiver.clone() }
}

fn square(call: &mut Call<'_>, array: ArrayId) -> Reading<Value> {
    if call.array(array).dtype == DType::Bool {
        return Err(Stop::skip("the square of bool is not read here"));
    }
    combine(call, Binary::Multiply, [receiver(call, array), receiver(call, array)])
}

pub fn combine(call: &mut Call<'_>, op: Binary, operands: [Argument<'_>; 2]) -> Reading<Value> {
    let traits = shared_traits(call, &operands)?;
    let library = traits.library.unwrap_or(Library::NumPy);
    call.given.library = Some(library);
    call.given.finish()?;
    let inputs = [operand(call, &operands[0], traits)?, operand(call, &operands[1], traits)?];
    let [x, y] = inputs.map(|input| call.array(input).clone());
    let common = common_type(library, op, [&x, &y])?;
    let cause = Cause::Mismatch { inputs, spans: operands.each_ref().map(|operand| operand.span.clone()) };
    let shape = broadcast_shape(x.view.shape(), y.view.shape()).map_err(|error| Stop::from(error).because(cause))?;
    check_scalars(call, op, common, &operands)?;
    // On the CPU, PyTorch first copies an operand of another type, and the copy's strides then count.
    let as_ordered = |array: &Array| match library == Library::PyTorch && array.dtype != common && !traits.on_gpu {
        true => layouts::copy(Some(library), &array.view, None).map(|copy| copy.view),
        false => Ok(array.view.clone()),
    };
    let order = layouts::combined_order(library, [&as_ordered(&x)?, &as_ordered(&y)?])?;
    let listed = |array: &Array| -> Reading<_> {
        Ok((array.buffer, Derive(&array.view.stretched(&shape)?).permute(order.clone())?.view))
    };
    let (source, made) = (Source::Combine(op, common, [listed(&x)?, listed(&y)?]), Made::Combine(op, common, inputs));
    call.make(layouts::dense(&shape, &order)?, common, source, made, traits).map(Value::Array)
}

fn shared_traits(call: &Call<'_>, operands: &[Argument<'_>; 2]) -> Reading<Traits> {
    let arrays: Vec<&Array> = operands
        .iter()
        .filter_map(|it| if let Value::Array(array) = it.value { Some(call.array(array)) } else { None })
        .collect();
    let (Some(x), Some(y)) = (arrays.first(), arrays.last()) else {
        return Err(call.given.not_read("of no array").into());
    };
    if x.traits.library != y.traits.library || call.library().is_some_and(|library| !x.is_in(library)) {
        return Err(Stop::skip("arithmetic between NumPy and PyTorch is not read here"));
    }
    let on_gpu = x.traits.on_gpu || y.traits.on_gpu;
    if arrays.iter().any(|array| on_gpu && !array.traits.on_gpu && array.view.rank() > 0) {
        return Err(Stop::raise("one tensor is on the GPU and the other on the CPU; move one with .to()"));
    }
    Ok(Traits { on_gpu, needs_grad: x.traits.needs_grad || y.traits.needs_grad, ..x.traits })
}

/// A number becomes an array with no axes.
fn operand(call: &mut Call<'_>, argument: &Argument<'_>, traits: Traits) -> Reading<ArrayId> {
    match (&argument.value, argument.value.number().zip(types::of_number(&argument.value, None))) {
        (&Value::Array(array), _) => Ok(array),
        (_, Some((number, dtype))) => {
            let scalar = call.make(View::contiguous(&[])?, dtype, Source::constant(number), Made::Scalar, traits)?;
            call.program.arrays[scalar].place.whole = argument.span.clone();
            Ok(scalar)
        }
        (value, None) => Err(Stop::skip(format!("arithmetic between an array and {value} is not read here"))),
    }
}

fn common_type(library: Library, op: Binary, [x, y]: [&Array; 2]) -> Reading<DType> {
    let float = types::default_float(Some(library));
    // A Python number counts only by its kind. So in PyTorch does a tensor with no axes.
    let strength = |array: &Array| match array.made {
        Made::Scalar => 0,
        _ => 1 + u8::from(library == Library::NumPy || array.view.rank() > 0),
    };
    let (weak, strong) = if strength(x) < strength(y) { (x, y) } else { (y, x) };
    let common = match weak.made {
        _ if strength(x) == strength(y) => types::promote(library, x.dtype, y.dtype),
        _ if types::kind(weak.dtype) <= types::kind(strong.dtype) => strong.dtype,
        Made::Scalar if weak.dtype.is_float() => float,
        _ => weak.dtype,
    };
    let has_bool =
        if library == Library::NumPy { common == DType::Bool } else { [x.dtype, y.dtype].contains(&DType::Bool) };
    if op == Binary::Subtract && has_bool {
        return Err(Stop::raise("bool cannot be subtracted"));
    }
    Ok(if op == Binary::Divide && !common.is_float() { float } else { common })
}

fn check_scalars(call: &Call<'_>, op: Binary, common: DType, operands: &[Argument<'_>; 2]) -> Reading<()> {
    for Argument { value, .. } in operands.iter().filter(|operand| operand.value.number().is_some()) {
        if call.is_in(Library::PyTorch) && op.operator().is_none() {
            return Err(Stop::raise(format!("{op} needs two tensors, not {value}; clamp takes a number")));
        }
        if let (&Value::Int(whole), Some((least, most)), true) =
            (value, common.integer_range(), call.is_in(Library::NumPy))
            && !(least..=most).contains(&whole.into())
        {
            return Err(Stop::raise(format!("{whole} does not fit {common}, which goes from {least} to {most}")));
        }
    }
    Ok(())
}
