// x: a fraction, or a zero, an infinity or NaN. y: its power of two, kept apart so that no partial product
// overflows on the way to a result that fits.

const EXPONENT_LIMIT = 1i << 29u;

fn empty() -> State {
    return State(bits_of(1.0), 0u, 0u, 0u);
}

fn scaled(bits: u32, exponent: i32) -> State {
    if is_special(bits) || magnitude(bits) == 0u {
        return State(bits, 0u, 0u, 0u);
    }
    let parts = frexp(number(bits));
    let total = clamp(exponent + parts.exp, -EXPONENT_LIMIT, EXPONENT_LIMIT);
    return State(bits_of(parts.fract), bitcast<u32>(total), 0u, 0u);
}

fn lift(bits: u32, index: u32) -> State {
    return scaled(bits, 0);
}

fn join(a: State, b: State) -> State {
    if is_special(a.x) || is_special(b.x) {
        let undefined = is_nan(a.x) || is_nan(b.x) || magnitude(a.x) == 0u || magnitude(b.x) == 0u;
        return scaled(select(INFINITY | ((a.x ^ b.x) & SIGN), NAN, undefined), 0);
    }
    return scaled(bits_of(number(a.x) * number(b.x)), bitcast<i32>(a.y) + bitcast<i32>(b.y));
}
