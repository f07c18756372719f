// x: the sum of the elements that are not NaN. y: how many they are.

fn empty() -> State {
    return State();
}

fn lift(bits: u32, index: u32) -> State {
    return select(State(bits, 1u, 0u, 0u), State(), is_nan(bits));
}

fn join(a: State, b: State) -> State {
    return State(add(a.x, b.x), a.y + b.y, 0u, 0u);
}

fn value(state: State) -> u32 {
    return select(state.x, quotient(state.x, f32(state.y)), GIVES_MEAN);
}
