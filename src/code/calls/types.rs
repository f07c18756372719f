//! Each library's names for the element types, and its rules for mixing them.

use crate::code::dtypes;
use crate::code::library::Library;
use crate::code::value::Value;
use crate::ops::DType::{self, *};

/// The type that `np.name` or `torch.name` is.
pub fn member(library: Library, name: &str) -> Option<DType> {
    match (library, name) {
        (_, "bool") | (Library::NumPy, "bool_") => Some(Bool),
        (_, "half") => Some(F16),
        (_, "double") => Some(F64),
        (_, "short") => Some(I16),
        (Library::NumPy, "single") | (Library::PyTorch, "float") => Some(F32),
        (Library::NumPy, "intc") | (Library::PyTorch, "int") => Some(I32),
        (Library::NumPy, "int_" | "intp") | (Library::PyTorch, "long") => Some(I64),
        (Library::PyTorch, "bfloat16") => Some(BF16),
        // PyTorch has these types, but can do little with them.
        (Library::PyTorch, "uint16" | "uint32" | "uint64") => None,
        _ if ["float", "int", "uint"].iter().any(|kind| name.starts_with(kind)) && name.ends_with(char::is_numeric) => {
            dtypes::named(name)?.ok()
        }
        _ => None,
    }
}

pub fn named(value: &Value, library: Option<Library>) -> Option<DType> {
    let word = match value {
        &Value::DType(dtype) => return Some(dtype),
        Value::Path(path) => path.strip_prefix("builtins.")?,
        Value::Text(text) if library != Some(Library::PyTorch) => text,
        _ => return None,
    };
    let coded = || dtypes::numpy_code(word).ok().filter(|&(dtype, is_big)| !is_big && dtype != BF16).map(|it| it.0);
    match word {
        "float" => Some(F64),
        "int" => Some(I64),
        _ => member(Library::NumPy, word).or_else(coded),
    }
}

pub fn default_float(library: Option<Library>) -> DType {
    if library == Some(Library::PyTorch) { F32 } else { F64 }
}

/// Bool, then integers, then floats.
pub fn kind(dtype: DType) -> u8 {
    if dtype.is_float() { 2 } else { (dtype != Bool).into() }
}

/// The type of a Python number by itself.
pub fn of_number(value: &Value, library: Option<Library>) -> Option<DType> {
    match value {
        Value::Bool(_) => Some(Bool),
        Value::Int(_) => Some(I64),
        Value::Float(_) => Some(default_float(library)),
        _ => None,
    }
}

/// The type in which two arrays are combined. NumPy widens a float until the integers fit, and PyTorch does not.
pub fn promote(library: Library, a: DType, b: DType) -> DType {
    let (low, high) = if (kind(a), a.size()) <= (kind(b), b.size()) { (a, b) } else { (b, a) };
    let at_least = |types: &[DType], size: usize| types.iter().copied().find(|it| it.size() >= size).unwrap_or(F64);
    match (kind(low), kind(high)) {
        _ if a == b => a,
        (1, 1) if a.is_signed_integer() != b.is_signed_integer() => {
            let (signed, unsigned) = if a.is_signed_integer() { (a, b) } else { (b, a) };
            at_least(&[I16, I32, I64], signed.size().max(2 * unsigned.size()))
        }
        (1, 2) if library == Library::NumPy => at_least(&[F16, F32], high.size().max(2 * low.size())),
        (2, 2) if a.size() == b.size() => F32,
        _ => high,
    }
}
