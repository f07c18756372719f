//! The names that other libraries give to element types.

use crate::error::{ErrorCode, Result, quoted};
use crate::ops::DType;

const FOREIGN: [&str; 9] =
    ["complex", "cfloat", "cdouble", "float8", "float128", "longdouble", "datetime", "timedelta", "object"];

pub const EIGHT_BIT_FLOATS: &str = "8-bit floats (FP8); convert them to bf16 or f16 first";

/// The type that a word of NumPy, PyTorch, Julia or ND4J names, if it names one.
pub fn named(word: &str) -> Option<Result<DType>> {
    let lower = word.to_ascii_lowercase();
    if FOREIGN.iter().any(|start| lower.starts_with(start)) {
        let message = format!("the type {} is not supported; use floats, integers or bool", quoted(word));
        return Some(Err(ErrorCode::Unsupported.because(message)));
    }
    let short = match lower.as_str() {
        "half" => "f16".into(),
        "float" => "f32".into(),
        "double" => "f64".into(),
        "byte" => "i8".into(),
        "ubyte" => "u8".into(),
        "short" => "i16".into(),
        "int" => "i32".into(),
        "long" => "i64".into(),
        "bool_" => "bool".into(),
        _ => lower.replace("float", "f").replace("uint", "u").replace("int", "i"),
    };
    short.parse().ok().map(Ok)
}

/// A code such as `<f4`: its type, and whether it is big-endian.
pub fn numpy_code(code: &str) -> Result<(DType, bool)> {
    let bare = code.strip_prefix(['<', '>', '|', '=']).unwrap_or(code);
    let known = DType::ALL.iter().copied().find(|dtype| dtype.numpy_code().is_some_and(|own| own[1..] == *bare));
    known.or_else(|| in_other_words(bare)).map(|dtype| (dtype, code.starts_with('>'))).ok_or_else(|| {
        let holds = match bare.chars().next() {
            _ if matches!(bare, "V1" | "f1") || bare.starts_with("float8") => EIGHT_BIT_FLOATS,
            Some('O') => "Python objects, which are stored as a pickle and could run code",
            Some('c') => "complex numbers",
            Some('U' | 'S') => "strings",
            Some('M' | 'm') => "dates or durations",
            _ => "no float, integer or bool of up to 64 bits",
        };
        ErrorCode::Unsupported.because(format!("the type {} is not supported: it holds {holds}", quoted(code)))
    })
}

/// The other ways in which writers of `.npy` spell a type, as far as they mean the same on every machine.
fn in_other_words(word: &str) -> Option<DType> {
    match word {
        // NumPy saves the bfloat16 of ml_dtypes, and so of JAX, as two bytes of no type.
        "V2" => Some(DType::BF16),
        "?" | "bool" => Some(DType::Bool),
        "e" | "half" => Some(DType::F16),
        "f" | "single" => Some(DType::F32),
        "d" | "double" | "float" => Some(DType::F64),
        // A short name such as `i8` counts bytes in NumPy, and bits here.
        _ if word.ends_with(char::is_numeric) && (word.contains("int") || word.contains("float")) => named(word)?.ok(),
        _ => None,
    }
}

/// The type in the flags of a libnd4j shape buffer.
pub fn in_nd4j_flags(flags: i64) -> Option<DType> {
    use DType::*;
    const FIRST_BIT: usize = 11;
    const UNSIGNED: i64 = 1 << 23;
    let integers = if flags & UNSIGNED == 0 { [I8, I16, I32, I64] } else { [U8, U16, U32, U64] };
    let by_bit = [BF16, F16, F32, F64].into_iter().chain(integers).chain([Bool]);
    (FIRST_BIT..).zip(by_bit).find(|(bit, _)| flags >> bit & 1 == 1).map(|(_, dtype)| dtype)
}

/// As both libraries spell it, after `np.` or `torch.`.
pub fn in_words(dtype: DType) -> String {
    match dtype.name().split_at(1) {
        ("f", bits) => format!("float{bits}"),
        ("i", bits) => format!("int{bits}"),
        ("u", bits) => format!("uint{bits}"),
        _ => dtype.name().replace("bf", "bfloat"),
    }
}
