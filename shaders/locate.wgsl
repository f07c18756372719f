// Turns flat positions into offsets and indices. Arithmetic wraps, so steps may be negative.

struct Places {
    offsets: vec4<u32>,
    indices: vec4<u32>,
    // The second input's offsets, which only a fused reduction uses.
    seconds: vec4<u32>,
}

fn moved(places: Places, steps: vec4<u32>, each: vec4<u32>) -> Places {
    return Places(places.offsets + steps * each.y, places.indices + steps * each.z, places.seconds + steps * each.w);
}

// Four at a time, because most of a division's cost is shared by all who have its divisor.
fn locate(positions: vec4<u32>, first_loop: u32, rank: u32, start: vec3<u32>) -> Places {
    var places = Places(vec4(start.x), vec4(start.y), vec4(start.z));
    var rest = positions;
    var each = params.loops[first_loop];
    for (var level = 1u; level < rank; level++) {
        let outer = rest / each.x;
        places = moved(places, rest - outer * each.x, each);
        rest = outer;
        each = params.loops[first_loop + level];
    }
    return moved(places, rest, each);
}

// The offset, the index and the second offset of an output's first element.
fn locate_output(output: u32) -> vec3<u32> {
    let places = locate(vec4(output), 0u, params.kept_rank, vec3(params.offset, params.index, params.second_offset));
    return vec3(places.offsets.x, places.indices.x, places.seconds.x);
}

fn locate_elements(positions: vec4<u32>, start: vec3<u32>) -> Places {
    return locate(positions, params.kept_rank, params.reduced_rank, start);
}
