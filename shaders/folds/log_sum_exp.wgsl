// x: the largest element. y: the sum of e to each element's distance below it.

fn empty() -> State {
    return State(SIGN | INFINITY, 0u, 0u, 0u);
}

fn lift(bits: u32, index: u32) -> State {
    return State(select(bits, NAN, is_nan(bits)), ONE, 0u, 0u);
}

fn join(a: State, b: State) -> State {
    // NaN's key is above infinity's.
    let b_is_higher = key(b.x) > key(a.x);
    let high = select(a, b, b_is_higher);
    let low = select(b, a, b_is_higher);
    if is_special(high.x) | is_special(low.x) {
        return high;
    }
    // Halves, so that the difference of two huge numbers cannot overflow.
    let distance = 2.0 * max(0.5 * number(low.x) - 0.5 * number(high.x), -40.0);
    return State(high.x, bits_of(number(high.y) + number(low.y) * exp(distance)), 0u, 0u);
}

fn value(state: State) -> u32 {
    return select(bits_of(number(state.x) + log(number(state.y))), state.x, is_special(state.x) | (state.y == ONE));
}
