//! Reads the recorded reductions in `tests/cases`, for the native and the wasm tests alike.

use serde_json::Value;
use stridelab::layout::{Order, dense_strides};
use stridelab::ops::Number;
use stridelab::plan::Rung;
use stridelab::{DType, Error, Reduced, Reduction, Storage, View};

const REDUCTIONS: [&str; 4] = [
    include_str!("../cases/reduce_core.jsonl"),
    include_str!("../cases/reduce_all.jsonl"),
    include_str!("../cases/reduce_edges.jsonl"),
    include_str!("../cases/reduce_nan.jsonl"),
];

pub fn rows(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap())
}

pub fn list<T>(value: &Value, item: fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(item).collect()
}

/// `None` for a shape that Rust's types cannot even express; the engine's tests cover those.
pub fn view_of(row: &Value) -> Option<Result<View, Error>> {
    let shape = list(&row["shape"], Value::as_u64)?;
    let strides = list(&row["strides"], Value::as_i64).map_or_else(|| dense_strides(&shape, Order::C), Ok);
    Some(strides.and_then(|strides| View::new(&shape, &strides, row["offset"].as_i64().unwrap_or(0))))
}

pub fn stored(dtype: DType, length: usize, element: impl Fn(usize) -> Number) -> Storage {
    let mut storage = Storage::zeroed(dtype, length as u64).unwrap();
    storage.set_each(0..length, |at| dtype.store(element(at)));
    storage
}

fn number(value: &Value) -> Number {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let integer = text.parse().map(Number::Int).or_else(|_| text.parse().map(Number::Unsigned));
    integer.unwrap_or_else(|_| Number::Float(text.parse().unwrap()))
}

/// Data is a list, a ramp or a hash, with some elements then set by hand.
pub fn expand(data: &Value, dtype: DType) -> Storage {
    if let Some(items) = data.as_array() {
        return stored(dtype, items.len(), |at| number(&items[at]));
    }
    let field = |key: &str| data.get(key).map(number);
    let [start, step, seed, modulo, shift, scale] = ["start", "step", "seed", "modulo", "shift", "scale"].map(field);
    let set = data["set"].as_array().into_iter().flatten();
    let set: Vec<_> = set.map(|pair| (pair[0].as_u64().unwrap() as usize, number(&pair[1]))).collect();
    stored(dtype, data["length"].as_u64().unwrap() as usize, |at| {
        if let Some((_, value)) = set.iter().rfind(|(place, _)| *place == at) {
            return *value;
        }
        let Some(seed) = seed else {
            let start = start.unwrap();
            return step.map_or(start, |step| Number::Float(start.to_f64() + step.to_f64() * at as f64));
        };
        let hash = (at as u32).wrapping_mul(2_654_435_761).wrapping_add(seed.to_i64() as u32);
        let hash = (hash ^ hash >> 15).wrapping_mul(2_246_822_519);
        let drawn = f64::from((hash ^ hash >> 13) % modulo.unwrap().to_i64() as u32);
        Number::Float((drawn + shift.unwrap().to_f64()) * scale.unwrap().to_f64())
    })
}

pub struct Case {
    row: Value,
    pub buffer: Storage,
    pub reduction: Result<Reduction, Error>,
}

pub fn reductions() -> impl Iterator<Item = Case> {
    REDUCTIONS.into_iter().flat_map(reductions_in)
}

/// Each of these names one of the GPU's kernels, or one that does not exist.
pub fn reductions_on_rungs() -> impl Iterator<Item = (Result<Rung, Error>, Case)> {
    let cases = reductions_in(include_str!("../cases/reduce_gpu_kernels.jsonl"));
    cases.map(|case| (case.row["gpuKernel"].as_str().unwrap().parse(), case))
}

fn reductions_in(text: &str) -> impl Iterator<Item = Case> {
    rows(text).filter_map(|row| {
        let reduction = view_of(&row)?.and_then(|view| reduction_of(&row, Some(view)));
        Some(Case { buffer: expand(&row["data"], row["dtype"].as_str()?.parse().unwrap()), reduction, row })
    })
}

pub fn reduction_of(row: &Value, view: Option<View>) -> Result<Reduction, Error> {
    let params = &row["params"];
    let op = row["op"].as_str().unwrap().parse()?;
    let mut reduction =
        view.map_or(Reduction::of(op), |view| Reduction::new(op, view)).keepdims(row["keepdims"] == true);
    if let Some(axes) = list(&row["axes"], Value::as_i64) {
        reduction = reduction.axes(&axes);
    }
    if let Some(condition) = params["condition"].as_str() {
        reduction = reduction.condition(condition.parse()?, params["value"].as_f64().unwrap_or(0.0));
    }
    let setters: [(_, fn(_, _) -> _); 3] = [("p", Reduction::p), ("ddof", Reduction::ddof), ("eps", Reduction::eps)];
    let given = setters.into_iter().filter_map(|(key, set)| Some((set, params[key].as_f64()?)));
    Ok(given.fold(reduction, |reduction, (set, value)| set(reduction, value)))
}

impl Case {
    pub fn check(&self, backend: &str, outcome: Result<Reduced, Error>) {
        check(&self.row, backend, outcome.map(found_in), 0.0);
    }
}

/// A result's shape, and its values.
pub type Found = (Vec<u64>, Storage);

pub fn found_in(reduced: Reduced) -> Found {
    let values = reduced.values.as_data();
    (reduced.shape.clone(), stored(values.dtype(), values.length() as usize, |at| values.get(at)))
}

/// `slack` is a relative tolerance beyond the row's own.
pub fn check(row: &Value, backend: &str, outcome: Result<Found, Error>, slack: f64) {
    let expected = &row["expected"];
    let (shape, buffer) = match outcome {
        Ok(found) => found,
        Err(error) => return assert_eq!(row["error"], error.code().name(), "{backend}: {error}\n{row}"),
    };
    assert_eq!(Some(shape), list(&expected["shape"], Value::as_u64), "{backend}: {row}");
    assert_eq!(buffer.dtype().name(), expected["dtype"], "{backend}: {row}");
    let values: Vec<Number> = (0..buffer.length() as usize).map(|at| buffer.get(at)).collect();
    assert!(expected["length"].as_u64().is_none_or(|length| length == buffer.length()), "{backend}: {row}");
    let tolerance = |key: &str| expected[key].as_f64().unwrap_or(0.0);
    for (place, wanted) in expected["values"].as_array().unwrap().iter().map(number).enumerate() {
        let got = values[expected["at"][place].as_u64().map_or(place, |at| at as usize)];
        let agrees = match (got, wanted.to_f64()) {
            (Number::Float(got), wanted) if wanted.is_finite() => {
                (got - wanted).abs() <= tolerance("atol") + (tolerance("rtol") + slack) * wanted.abs()
            }
            (Number::Float(got), wanted) => got == wanted || (got.is_nan() && wanted.is_nan()),
            _ => got.to_i64() == wanted.to_i64(),
        };
        assert!(agrees, "{backend}: value {place} is {got}, not {wanted}\n{row}");
    }
    if let Some(checksum) = expected["checksum"].as_f64().filter(|_| slack == 0.0) {
        let counted = |value: f64| match value {
            f64::INFINITY => 11.0,
            f64::NEG_INFINITY => 13.0,
            _ if value.is_nan() => 7.0,
            _ => value,
        };
        let weighted = values.iter().enumerate().map(|(at, value)| counted(value.to_f64()) * (at % 251 + 1) as f64);
        assert_eq!(weighted.sum::<f64>(), checksum, "{backend}: {row}");
    }
}
