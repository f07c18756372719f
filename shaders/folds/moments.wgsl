// x: the count. y: a pivot, which is one of the elements. z: the mean less the pivot, so that a large mean
// keeps its low bits. w: the sum of squared distances from the mean, or NaN after any special value.

fn empty() -> State {
    return State();
}

fn lift(bits: u32, index: u32) -> State {
    return select(State(1u, bits, 0u, 0u), State(1u, 0u, 0u, NAN), is_special(bits));
}

fn join(a: State, b: State) -> State {
    if (a.x == 0u) | is_nan(b.w) {
        return b;
    }
    if (b.x == 0u) | is_nan(a.w) {
        return a;
    }
    let count = a.x + b.x;
    // A compiler may reorder float arithmetic, but not across an integer operation whose operand it does not know.
    let between_pivots = number(bits_of(number(b.y) - number(a.y)) | params.zero);
    let gap = between_pivots + (number(b.z) - number(a.z));
    let shift = gap * (f32(b.x) / f32(count));
    let squares = number(a.w) + number(b.w) + gap * shift * f32(a.x);
    return State(count, a.y, bits_of(number(a.z) + shift), bits_of(squares));
}

fn value(state: State) -> u32 {
    return state.w;
}
