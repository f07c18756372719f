// WGSL may assume that no NaN or infinity occurs, and may flush subnormals. So floats travel as their bits,
// special values are recognised by their bits, and comparisons go through integer keys.
//
// Maps and folds are inlined sixteen times, and Chromium's software adapter takes exponential time to compile a chain
// of nested branches. So they use `select`, and `&` and `|` in place of the operators that short-circuit.

const SIGN = 0x80000000u;
const ONE = 0x3f800000u;
const INFINITY = 0x7f800000u;
const NAN = 0x7fc00000u;
const LOWEST_KEY = i32(-2147483648);
const HIGHEST_KEY = 2147483647i;

fn magnitude(bits: u32) -> u32 { return bits & ~SIGN; }
fn is_nan(bits: u32) -> bool { return magnitude(bits) > INFINITY; }
fn is_special(bits: u32) -> bool { return magnitude(bits) >= INFINITY; }
fn number(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn bits_of(x: f32) -> u32 { return bitcast<u32>(x); }

// An integer that sorts as the floats do, with both zeros alike.
fn key(bits: u32) -> i32 {
    let size = i32(magnitude(bits));
    return select(size, -size, bits >= SIGN);
}

fn add(a: u32, b: u32) -> u32 {
    let opposite_infinities = (a ^ b) == SIGN;
    let special = select(select(b, a, is_special(a)), NAN, is_nan(b) | opposite_infinities);
    return select(bits_of(number(a) + number(b)), special, is_special(a) | is_special(b));
}

// A share of `count` things, of which there may be none.
fn quotient(bits: u32, count: f32) -> u32 {
    return select(select(bits_of(number(bits) / count), bits, is_special(bits)), NAN, count <= 0.0);
}

// To the nearest, and in a tie to the even.
fn shifted(bits: u32, shift: u32) -> u32 {
    return (bits + (1u << (shift - 1u)) - 1u + ((bits >> shift) & 1u)) >> shift;
}
