// x: a fraction, or a zero, an infinity or NaN. y: its power of two, kept apart so that no partial product
// overflows on the way to a result that fits.

const EXPONENT_LIMIT = 1i << 29u;

fn empty() -> State {
    return State(ONE, 0u, 0u, 0u);
}

// `frexp` by the bits, which is quicker. They must not be those of a subnormal.
fn scaled(bits: u32, exponent: i32) -> State {
    let stays = is_special(bits) | (magnitude(bits) == 0u);
    let fraction = (bits & (SIGN | 0x7fffffu)) | (126u << 23u);
    let total = clamp(exponent + i32(magnitude(bits) >> 23u) - 126, -EXPONENT_LIMIT, EXPONENT_LIMIT);
    return select(State(fraction, bitcast<u32>(total), 0u, 0u), State(bits, 0u, 0u, 0u), stays);
}

// A subnormal is its bits, as a whole number, times 2⁻¹⁴⁹.
fn lift(bits: u32, index: u32) -> State {
    let is_subnormal = magnitude(bits) < 0x800000u;
    let whole = bits_of(f32(magnitude(bits))) | (bits & SIGN);
    return scaled(select(bits, whole, is_subnormal), select(0, -149, is_subnormal));
}

fn join(a: State, b: State) -> State {
    let undefined = is_nan(a.x) | is_nan(b.x) | (magnitude(a.x) == 0u) | (magnitude(b.x) == 0u);
    let special = select(INFINITY | ((a.x ^ b.x) & SIGN), NAN, undefined);
    let product = select(bits_of(number(a.x) * number(b.x)), special, is_special(a.x) | is_special(b.x));
    return scaled(product, bitcast<i32>(a.y) + bitcast<i32>(b.y));
}

// By the bits, since `ldexp` promises nothing where the result is infinite or subnormal.
fn value(state: State) -> u32 {
    let fraction = magnitude(state.x);
    let exponent = i32(fraction >> 23u) + bitcast<i32>(state.y);
    let normal = min((u32(clamp(exponent, 0, 255)) << 23u) | (fraction & 0x7fffffu), INFINITY);
    let subnormal = shifted((fraction & 0x7fffffu) | 0x800000u, u32(clamp(1 - exponent, 1, 25)));
    let size = select(subnormal, normal, exponent > 0);
    return select(size | (state.x & SIGN), state.x, is_special(state.x) | (fraction == 0u));
}
