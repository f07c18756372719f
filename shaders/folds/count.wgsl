// x: the count.

fn empty() -> State {
    return State();
}

fn lift(matches: u32, index: u32) -> State {
    return State(matches, 0u, 0u, 0u);
}

fn join(a: State, b: State) -> State {
    return a + b;
}

fn value(state: State) -> u32 {
    return state.x;
}
