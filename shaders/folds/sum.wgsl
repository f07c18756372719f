// x: the sum.

fn empty() -> State {
    return State();
}

fn lift(bits: u32, index: u32) -> State {
    return State(bits, 0u, 0u, 0u);
}

fn join(a: State, b: State) -> State {
    return lift(add(a.x, b.x), 0u);
}

fn value(state: State) -> u32 {
    return state.x;
}
