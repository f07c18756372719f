//! Python's own arithmetic, indexing and functions, on numbers, tuples and lists.

use super::program::Program;
use super::stop::{Reading, Stop};
use super::value::{Items, Value};
use crate::layout::slice;
use crate::ops::Number;

pub const BUILTINS: [&str; 14] = [
    "print", "len", "int", "float", "bool", "tuple", "list", "range", "min", "max", "abs", "slice", "reversed",
    "divmod",
];

fn overflow() -> Stop {
    Stop::skip("the number does not fit 64 bits")
}

pub fn signed(sign: char, value: &Value) -> Reading<Value> {
    match (sign, value.number()) {
        ('-', Some(Number::Int(integer))) => integer.checked_neg().map(Value::Int).ok_or_else(overflow),
        ('-', Some(float)) => Ok(Value::Float(-float.to_f64())),
        ('+', Some(_)) => operate("+", &Value::Int(0), value),
        _ => Err(Stop::skip(format!("{} before {value} is not read here", sign.to_string().replace('!', "not")))),
    }
}

fn not_read(operator: &str, x: &Value, y: &Value) -> Stop {
    Stop::skip(format!("{operator} between {x} and {y} is not read here"))
}

/// On two numbers.
fn operate(operator: &str, x: &Value, y: &Value) -> Reading<Value> {
    let (Some(a), Some(b)) = (x.number(), y.number()) else { return Err(not_read(operator, x, y)) };
    if matches!(operator, "/" | "//" | "%") && b.to_f64() == 0.0 {
        return Err(Stop::raise("division by zero"));
    }
    if let (Number::Int(a), Number::Int(b), false) = (a, b, operator == "/" || (operator == "**" && b.to_f64() < 0.0)) {
        let floored = || a.checked_div(b).map(|quotient| quotient - i64::from(a % b != 0 && (a < 0) != (b < 0)));
        let result = match operator {
            "+" => a.checked_add(b),
            "-" => a.checked_sub(b),
            "*" => a.checked_mul(b),
            "//" => floored(),
            "%" => floored().and_then(|quotient| a.checked_sub(quotient.checked_mul(b)?)),
            "**" => u32::try_from(b).ok().and_then(|power| a.checked_pow(power)),
            _ => return Err(not_read(operator, x, y)),
        };
        return result.map(Value::Int).ok_or_else(overflow);
    }
    let (a, b) = (a.to_f64(), b.to_f64());
    Ok(Value::Float(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "**" if a.powf(b).is_finite() => a.powf(b),
        _ => return Err(not_read(operator, x, y)),
    }))
}

/// On anything but arrays.
pub fn operation(operator: &str, x: &Value, y: &Value, program: &mut Program) -> Reading<Value> {
    match (operator, x, y) {
        ("+", Value::Tuple(a), Value::Tuple(b)) | ("+", Value::List(a), Value::List(b)) => {
            of_the_kind(x, [&a.values[..], &b.values].concat(), program)
        }
        ("*", all @ (Value::Tuple(items) | Value::List(items)), &Value::Int(times))
        | ("*", &Value::Int(times), all @ (Value::Tuple(items) | Value::List(items))) => {
            let length = usize::try_from(times.max(0)).unwrap_or(usize::MAX).saturating_mul(items.values.len());
            program.spend(length)?;
            of_the_kind(all, items.values.iter().cycle().take(length).cloned().collect(), program)
        }
        _ => operate(operator, x, y),
    }
}

fn of_the_kind(model: &Value, values: Vec<Value>, program: &mut Program) -> Reading<Value> {
    Items::new(values, program).map(if matches!(model, Value::List(_)) { Value::List } else { Value::Tuple })
}

pub fn index(value: &Value, picks: &[Value], program: &mut Program) -> Reading<Value> {
    let unknown = || Stop::skip(format!("this index into {value} is not read here"));
    let items = value.items().ok_or_else(unknown)?;
    let length = items.len() as i64;
    match *picks {
        [Value::Int(at)] if (-length..length).contains(&at) => Ok(items[at.rem_euclid(length) as usize].clone()),
        [Value::Int(at)] => Err(Stop::raise(format!("index {at} is outside {value}"))),
        [Value::Slice([start, stop, step])] => {
            let step = step.unwrap_or(1);
            let (first, count) = slice(length, start, stop, step)?;
            of_the_kind(
                value,
                (0..count as i64).map(|at| items[(first + at * step) as usize].clone()).collect(),
                program,
            )
        }
        _ => Err(unknown()),
    }
}

pub fn slice_of(bounds: [Value; 3]) -> Reading<Value> {
    let [start, stop, step] = bounds.map(|bound| match bound {
        Value::None => Ok(None),
        Value::Float(_) => Err(Stop::raise(format!("a slice needs a whole number, not {bound}"))),
        _ => bound.integer().map(Some).ok_or_else(|| Stop::skip(format!("{bound} in a slice is not read here"))),
    });
    Ok(Value::Slice([start?, stop?, step?]))
}

pub fn builtin(name: &str, given: &[Value], program: &mut Program) -> Reading<Value> {
    let unknown = || Stop::skip(format!("{name} with these arguments is not read here"));
    let items = if let [only] = given { only.items() } else { None };
    let integers = || items.as_deref().unwrap_or(given).iter().map(Value::integer).collect::<Option<Vec<_>>>();
    match (name, given, &items) {
        ("len", _, Some(items)) => Ok(Value::Int(items.len() as i64)),
        ("len", &[Value::Array(array)], _) => {
            let first = program.arrays[array].view.shape().first().map(|&size| Value::Int(size as i64));
            first.ok_or_else(|| Stop::raise("an array with no axes has no length"))
        }
        ("int", &[Value::Float(float)], _) if float.abs() < 9e18 => Ok(Value::Int(float as i64)),
        ("int", [whole @ Value::Int(_)], _) => Ok(whole.clone()),
        ("float", [Value::Text(text)], _) => text.trim().parse().map(Value::Float).map_err(|_| unknown()),
        ("float", [only], _) => only.number().map(|number| Value::Float(number.to_f64())).ok_or_else(unknown),
        ("abs", [only], _) => signed(if only.number().ok_or_else(unknown)?.to_f64() < 0.0 { '-' } else { '+' }, only),
        ("tuple", _, Some(items)) => Value::tuple(items.to_vec(), program),
        ("list", _, Some(items)) => Items::new(items.to_vec(), program).map(Value::List),
        ("reversed", _, Some(items)) => Value::tuple(items.iter().rev().cloned(), program),
        ("min", ..) => integers().and_then(|all| all.into_iter().min()).map(Value::Int).ok_or_else(unknown),
        ("max", ..) => integers().and_then(|all| all.into_iter().max()).map(Value::Int).ok_or_else(unknown),
        ("prod", _, Some(items)) => items.iter().try_fold(Value::Int(1), |product, item| operate("*", &product, item)),
        ("slice", [stop], _) => slice_of([Value::None, stop.clone(), Value::None]),
        ("slice", [_, _] | [_, _, _], _) => slice_of([0, 1, 2].map(|at| given.get(at).cloned().unwrap_or(Value::None))),
        ("range", _, None) => match *integers().ok_or_else(unknown)? {
            [stop] => range(0, stop, 1, program),
            [start, stop] => range(start, stop, 1, program),
            [start, stop, step] if step != 0 => range(start, stop, step, program),
            _ => Err(unknown()),
        },
        _ => Err(unknown()),
    }
}

pub fn range_length(start: i64, stop: i64, step: i64) -> u64 {
    (((stop - start) * step.signum()).max(0) as u64).div_ceil(step.unsigned_abs())
}

fn range(start: i64, stop: i64, step: i64, program: &mut Program) -> Reading<Value> {
    let length = range_length(start, stop, step);
    program.spend(length.try_into().unwrap_or(usize::MAX))?;
    Value::tuple((0..length as i64).map(|at| Value::Int(start + at * step)), program)
}
