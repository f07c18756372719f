// Loads an element of each input and combines them, rounded as if the result had been stored.

alias Load = u32;

fn load(offset: u32, second: u32) -> Load {
    return widen(pack(combine(read_x(offset), read_y(second))), 0u);
}

fn state_of(x: Load, index: u32) -> State {
    return lift(map(x), index);
}
