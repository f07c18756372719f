// Finds elements and loads them as the bits of an f32. A piece may straddle two chunks of the buffer.

@group(0) @binding(2) var<storage, read> low_chunk: array<Quad>;
@group(0) @binding(3) var<storage, read> high_chunk: array<Quad>;

// The offset and the index of a flat position in some of the loops. Arithmetic wraps, so steps may be negative.
fn locate(position: u32, first_loop: u32, rank: u32) -> vec2<u32> {
    var place = vec2(0u);
    var rest = position;
    for (var level = 1u; level < rank; level++) {
        let each = params.loops[first_loop + level - 1u];
        let outer = rest / each.x;
        place += (rest - outer * each.x) * each.yz;
        rest = outer;
    }
    return place + rest * params.loops[first_loop + max(rank, 1u) - 1u].yz;
}

fn locate_output(output: u32) -> vec2<u32> {
    return vec2(params.offset, params.index) + locate(output, 0u, params.kept_rank);
}

fn locate_element(position: u32) -> vec2<u32> {
    return locate(position, params.kept_rank, params.reduced_rank);
}

fn load_one(offset: u32) -> u32 {
    let word = offset % 4u / PER_WORD;
    if STRADDLES && offset >= params.boundary {
        return widen(high_chunk[(offset - params.boundary) / 4u][word], offset);
    }
    return widen(low_chunk[offset / 4u][word], offset);
}

// `offset` is a multiple of 4.
fn load_four(offset: u32) -> vec4<u32> {
    var quad: Quad;
    if STRADDLES && offset >= params.boundary {
        quad = high_chunk[(offset - params.boundary) / 4u];
    } else {
        quad = low_chunk[offset / 4u];
    }
    return vec4(
        widen(quad[0], 0u), widen(quad[1u / PER_WORD], 1u), widen(quad[2u / PER_WORD], 2u), widen(quad[3u / PER_WORD], 3u),
    );
}
