// What every kernel shares. The host puts a variant's constants before this file (see src/shader.rs).
//
// WGSL may assume that no NaN or infinity occurs, and may flush subnormals. So floats travel as their bits,
// special values are recognised by their bits, and comparisons go through integer keys.
//
// Maps and folds are inlined sixteen times, and Chromium's software adapter takes exponential time to compile a chain
// of nested branches. So they use `select`, and `&` and `|` in place of the operators that short-circuit.

struct Params {
    units: u32,
    depth: u32,
    slots: u32,
    team: u32,
    splits: u32,
    workgroups: u32,
    // The words at the front of a state that the host has no use for.
    unwanted_words: u32,
    kept_rank: u32,
    reduced_rank: u32,
    // The piece's first element: its offset in the low chunk, and its index.
    offset: u32,
    index: u32,
    // The offset at which the high chunk starts.
    boundary: u32,
    power: f32,
    // A condition, as keys: whether x lies inside (or outside) low..=high, and what NaN gives.
    low: i32,
    high: i32,
    outside: u32,
    nan_matches: u32,
    // Size, stride and index step: the kept loops and then the reduced ones, each fastest first.
    loops: array<vec4<u32>, 32>,
}

// A fold's running state, of which the first WORDS words are stored.
alias State = vec4<u32>;

@group(0) @binding(0) var<uniform> params: Params;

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
