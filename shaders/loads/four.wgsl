// Loads four neighbouring elements, as the bits of f32s. A chunk may straddle two segments of the buffer.

alias Load = vec4<u32>;

@group(0) @binding(2) var<storage, read> low_segment: array<Quad>;
@group(0) @binding(3) var<storage, read> high_segment: array<Quad>;

// `offset` is a multiple of 4.
fn load(offset: u32, second: u32) -> Load {
    var quad: Quad;
    if STRADDLES && offset >= params.boundary {
        quad = high_segment[(offset - params.boundary) / 4u];
    } else {
        quad = low_segment[offset / 4u];
    }
    return vec4(
        widen(quad[0], 0u), widen(quad[1u / PER_WORD], 1u), widen(quad[2u / PER_WORD], 2u), widen(quad[3u / PER_WORD], 3u),
    );
}

// For four elements of one output.
fn state_of(x: Load, index: u32) -> State {
    let index_step = params.loops[params.kept_rank].z;
    let low = join(lift(map(x.x), index), lift(map(x.y), index + index_step));
    let high = join(lift(map(x.z), index + 2u * index_step), lift(map(x.w), index + 3u * index_step));
    return join(low, high);
}
