// x: the largest key. y: the lowest index that has it; an op with no index stores only x.

fn empty() -> State {
    return State(bitcast<u32>(LOWEST_KEY), u32(HIGHEST_KEY), 0u, 0u);
}

fn lift(bits: u32, index: u32) -> State {
    let ranked = select(key(bits), -key(bits), SEEKS_MINIMUM);
    let nan_key = select(HIGHEST_KEY, LOWEST_KEY, SKIPS_NAN);
    return State(bitcast<u32>(select(ranked, nan_key, is_nan(bits))), index, 0u, 0u);
}

fn join(a: State, b: State) -> State {
    let earlier = (WORDS > 1u) & (b.x == a.x) & (bitcast<i32>(b.y) < bitcast<i32>(a.y));
    return select(a, b, (bitcast<i32>(b.x) > bitcast<i32>(a.x)) | earlier);
}

// Indices count downwards for the last match. A zero comes out as +0, whichever end is sought.
fn value(state: State) -> u32 {
    let best = bitcast<i32>(state.x);
    if WORDS > 1u {
        return bitcast<u32>(select(abs(bitcast<i32>(state.y)), -1, best <= NOTHING));
    }
    let is_negative = select((best < 0), (best > 0), SEEKS_MINIMUM);
    return select(u32(abs(best)) | select(0u, SIGN, is_negative), NAN, (best == LOWEST_KEY) | (best == HIGHEST_KEY));
}
