//! What each op means, written as plainly as it can be. It shares no code with the library.

#![allow(dead_code, reason = "each test binary uses a part of it")]

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Float(f64),
    Whole(i128),
}

use Value::{Float, Whole};

impl Value {
    pub fn float(self) -> f64 {
        match self {
            Float(x) => x,
            Whole(x) => x as f64,
        }
    }

    fn abs(self) -> Self {
        match self {
            Float(x) => Float(x.abs()),
            Whole(x) => Whole(x.abs()),
        }
    }

    fn is_above(self, other: Self) -> bool {
        match (self, other) {
            (Whole(a), Whole(b)) => a > b,
            (a, b) => a.float() > b.float(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Parameters {
    pub p: f64,
    pub ddof: f64,
    pub condition: &'static str,
    pub value: f64,
    pub eps: f64,
}

/// The offsets of each output's elements, all in C order.
pub fn offsets(shape: &[u64], strides: &[i64], offset: i64, is_reduced: impl Fn(usize) -> bool) -> Vec<Vec<i64>> {
    let side = |reduced: bool| {
        let mut offsets = vec![0];
        for axis in (0..shape.len()).filter(|&axis| is_reduced(axis) == reduced) {
            offsets = offsets
                .iter()
                .flat_map(|at| (0..shape[axis] as i64).map(move |step| at + step * strides[axis]))
                .collect();
        }
        offsets
    };
    let within = side(true);
    side(false).iter().map(|start| within.iter().map(|at| offset + start + at).collect()).collect()
}

fn matches(x: f64, Parameters { condition, value, eps, .. }: Parameters) -> bool {
    match condition {
        "near" => (x - value).abs() <= eps,
        "not_near" => (x - value).abs() > eps,
        "lt" => x < value,
        "gt" => x > value,
        "le" => x <= value,
        "ge" => x >= value,
        "abs_lt" => x.abs() < value,
        "abs_gt" => x.abs() > value,
        "abs_le" => x.abs() <= value,
        "abs_ge" => x.abs() >= value,
        "eq" => x == value,
        "ne" => x != value,
        "inf" => x.is_infinite(),
        "nan" => x.is_nan(),
        "finite" => x.is_finite(),
        "nonfinite" => !x.is_finite(),
        _ => panic!("the oracle lacks the condition {condition}"),
    }
}

/// The place of the first NaN, or else of the first extreme.
fn place_of_extreme(op: &str, xs: &[Value]) -> Option<usize> {
    let xs: Vec<Value> = xs.iter().map(|&x| if op.contains("abs") { x.abs() } else { x }).collect();
    let is_nan = |at: &usize| xs[*at].float().is_nan();
    let beats = |a: usize, b: usize| if op.ends_with("max") { xs[a].is_above(xs[b]) } else { xs[b].is_above(xs[a]) };
    let best = (0..xs.len()).filter(|at| !is_nan(at)).reduce(|best, at| if beats(at, best) { at } else { best });
    if op.starts_with("nan") { best } else { (0..xs.len()).find(is_nan).or(best) }
}

/// Sums and products of whole numbers wrap, so only their low 64 bits count.
pub fn reduce(op: &str, xs: &[Value], parameters: Parameters) -> Value {
    let floats: Vec<f64> = xs.iter().map(|x| x.float()).collect();
    let wholes: Option<Vec<i128>> = xs.iter().map(|&x| if let Whole(x) = x { Some(x) } else { None }).collect();
    let sum = |term: &dyn Fn(f64) -> f64| floats.iter().map(|&x| term(x)).sum::<f64>();
    let count = |test: &dyn Fn(f64) -> bool| floats.iter().filter(|&&x| test(x)).count() as i128;
    let place = |found: Option<usize>| Whole(found.map_or(-1, |at| at as i128));
    let (n, is_match) = (xs.len() as f64, |x: &f64| matches(*x, parameters));
    let mean = sum(&|x| x) / n;
    let variance = if n > parameters.ddof { sum(&|x| (x - mean).powi(2)) / (n - parameters.ddof) } else { f64::NAN };
    let entropy = sum(&|x| if x == 0.0 { 0.0 } else { -x * x.ln() });
    match (op, wholes) {
        ("nansum" | "nanmean" | "nanmax" | "nanmin", _) => {
            let numbers: Vec<Value> = xs.iter().copied().filter(|x| !x.float().is_nan()).collect();
            reduce(&op["nan".len()..], &numbers, parameters)
        }
        ("argmax" | "argmin" | "argabsmax" | "argabsmin" | "nanargmax" | "nanargmin", _) => {
            place(place_of_extreme(op, xs))
        }
        ("first_where", _) => place(floats.iter().position(is_match)),
        ("last_where", _) => place(floats.iter().rposition(is_match)),
        ("max" | "min", _) => place_of_extreme(op, xs).map_or(Float(f64::NAN), |at| xs[at]),
        ("absmax" | "absmin", _) => Float(place_of_extreme(op, xs).map_or(f64::NAN, |at| floats[at].abs())),
        ("sum", Some(wholes)) => Whole(wholes.into_iter().sum()),
        ("sum", None) => Float(sum(&|x| x)),
        ("prod", Some(wholes)) => Whole(wholes.into_iter().fold(1, i128::wrapping_mul)),
        ("prod", None) => Float(floats.iter().product()),
        ("mean", _) => Float(mean),
        ("absmean", _) => Float(sum(&f64::abs) / n),
        ("norm1", _) => Float(sum(&f64::abs)),
        ("squared_norm", _) => Float(sum(&|x| x * x)),
        ("norm2", _) => Float(sum(&|x| x * x).sqrt()),
        ("norm_p", _) => Float(sum(&|x| x.abs().powf(parameters.p)).powf(1.0 / parameters.p)),
        ("var", _) => Float(variance),
        ("std", _) => Float(variance.sqrt()),
        ("logsumexp", _) => Float(sum(&f64::exp).ln()),
        ("entropy", _) => Float(entropy),
        ("shannon_entropy", _) => Float(entropy / 2f64.ln()),
        ("log_entropy", _) => Float(entropy.ln()),
        ("count_where", _) => Whole(count(&|x| is_match(&x))),
        ("count_nonzero", _) => Whole(count(&|x| x != 0.0)),
        ("count_zero", _) => Whole(count(&|x| x == 0.0)),
        ("any", _) => Whole((count(&|x| x != 0.0) > 0).into()),
        ("any_nan", _) => Whole((count(&f64::is_nan) > 0).into()),
        ("any_inf", _) => Whole((count(&f64::is_infinite) > 0).into()),
        ("any_nonfinite", _) => Whole((count(&|x| !x.is_finite()) > 0).into()),
        ("all", _) => Whole((count(&|x| x == 0.0) == 0).into()),
        ("all_finite", _) => Whole((count(&|x| !x.is_finite()) == 0).into()),
        _ => panic!("the oracle lacks the op {op}"),
    }
}

/// The nearest float that has this many binary digits and whose normal numbers start at 2^least.
fn nearest(x: f64, digits: i32, least: i32, largest: f64) -> f64 {
    if x == 0.0 || !x.is_finite() {
        return x;
    }
    let exponent = (x.abs().to_bits() >> 52) as i32 - 1023;
    let unit = 2f64.powi(exponent.max(least) - digits + 1);
    let rounded = (x / unit).round_ties_even() * unit;
    if rounded.abs() > largest { x * f64::INFINITY } else { rounded }
}

/// What a value becomes in an array of this type.
pub fn cast(x: Value, dtype: &str) -> Value {
    let bits: u32 = dtype.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0);
    let least = if dtype.starts_with('i') { -(1i128 << bits) / 2 } else { 0 };
    match (dtype, x) {
        ("f16", _) => Float(nearest(x.float(), 11, -14, 65504.0)),
        ("bf16", _) => Float(nearest(x.float(), 8, -126, 2f64.powi(127) * (2.0 - 1.0 / 128.0))),
        ("f32", Whole(x)) => Float((x as f32).into()),
        ("f32", Float(x)) => Float((x as f32).into()),
        ("f64", _) => Float(x.float()),
        ("bool", _) => Whole((x.float() != 0.0).into()),
        (_, Float(x)) => Whole((x as i128).clamp(least, least + (1 << bits) - 1)),
        (_, Whole(x)) => Whole(x.wrapping_sub(least).rem_euclid(1 << bits) + least),
    }
}

/// Two elements of this type, combined.
pub fn combine(op: &str, x: Value, y: Value, dtype: &str) -> Value {
    let (a, b) = (x.float(), y.float());
    let exact = match (op, x, y) {
        _ if a.is_nan() || b.is_nan() => Float(f64::NAN),
        ("maximum", ..) => return if y.is_above(x) { y } else { x },
        ("minimum", ..) => return if x.is_above(y) { y } else { x },
        ("add", Whole(x), Whole(y)) => Whole(x + y),
        ("subtract", Whole(x), Whole(y)) => Whole(x - y),
        ("multiply", Whole(x), Whole(y)) => Whole(x.wrapping_mul(y)),
        ("divide", Whole(_), _) => return Float(a / b),
        ("add", ..) => Float(a + b),
        ("subtract", ..) => Float(a - b),
        ("multiply", ..) => Float(a * b),
        ("divide", ..) => Float(a / b),
        _ => panic!("the oracle lacks the op {op}"),
    };
    cast(exact, dtype)
}
