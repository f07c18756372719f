// Turns flat positions into offsets and indices. Arithmetic wraps, so steps may be negative.

struct Places {
    offsets: vec4<u32>,
    indices: vec4<u32>,
}

// Four at a time, because most of a division's cost is shared by all who have its divisor.
fn locate(positions: vec4<u32>, first_loop: u32, rank: u32, start: vec2<u32>) -> Places {
    var places = Places(vec4(start.x), vec4(start.y));
    var rest = positions;
    var each = params.loops[first_loop];
    for (var level = 1u; level < rank; level++) {
        let outer = rest / each.x;
        let counters = rest - outer * each.x;
        places = Places(places.offsets + counters * each.y, places.indices + counters * each.z);
        rest = outer;
        each = params.loops[first_loop + level];
    }
    return Places(places.offsets + rest * each.y, places.indices + rest * each.z);
}

// The offset and the index of an output's first element.
fn locate_output(output: u32) -> vec2<u32> {
    let places = locate(vec4(output), 0u, params.kept_rank, vec2(params.offset, params.index));
    return vec2(places.offsets.x, places.indices.x);
}

fn locate_elements(positions: vec4<u32>, start: vec2<u32>) -> Places {
    return locate(positions, params.kept_rank, params.reduced_rank, start);
}
