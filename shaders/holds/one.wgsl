// An invocation holds the state of one output.

alias Held = State;
const HELD = 1u;

@group(0) @binding(1) var<storage, read_write> results: array<u32>;

fn hold_nothing() -> Held {
    return empty();
}

fn absorb(held: Held, x: Load, index: u32) -> Held {
    return join(held, state_of(x, index));
}

fn with_team(role: Role, held: Held) -> Held {
    return tree(role, held);
}

fn word_of(held: Held, word: u32) -> u32 {
    return held[word];
}

fn results_of(held: Held) -> u32 {
    return finish(value(held));
}
