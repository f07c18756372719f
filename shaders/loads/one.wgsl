// Loads one element, as the bits of an f32. A chunk may straddle two segments of the buffer.

alias Load = u32;

@group(0) @binding(2) var<storage, read> low_segment: array<u32>;
@group(0) @binding(3) var<storage, read> high_segment: array<u32>;

fn load(offset: u32, second: u32) -> Load {
    if STRADDLES && offset >= params.boundary {
        return widen(high_segment[(offset - params.boundary) / PER_WORD], offset);
    }
    return widen(low_segment[offset / PER_WORD], offset);
}

fn state_of(x: Load, index: u32) -> State {
    return lift(map(x), index);
}
