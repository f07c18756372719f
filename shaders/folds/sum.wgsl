// x: the sum.

fn empty() -> State {
    return State();
}

fn lift(bits: u32, index: u32) -> State {
    return State(bits, 0u, 0u, 0u);
}

fn join(a: State, b: State) -> State {
    var sum = bits_of(number(a.x) + number(b.x));
    if is_special(a.x) | is_special(b.x) {
        let opposite_infinities = (a.x ^ b.x) == SIGN;
        sum = select(select(b.x, a.x, is_special(a.x)), NAN, is_nan(b.x) | opposite_infinities);
    }
    return lift(sum, 0u);
}
