// What the kernels of a copy or a combination share. The host puts a variant's constants before this file.

struct Params {
    // Where the chunk starts in each input's low segment, and in the result's bound segment.
    start: vec3<u32>,
    rank: u32,
    // The offset at which an input's high segment starts, and at which the result's segment ends.
    boundary: u32,
    result_boundary: u32,
    // As in `ZipDispatch`, in src/plan/zip/gpu.rs.
    elements: u32,
    workgroups: u32,
    invocations: u32,
    tile_side: u32,
    // The three strides and then the size of each loop, fastest first.
    loops: array<vec4<u32>, 32>,
}

@group(0) @binding(0) var<uniform> params: Params;

const WORKGROUP = 256u;

// The offsets in x, y and the result at a flat position in the loops from `first` on. Arithmetic wraps.
fn locate(position: u32, first: u32) -> vec3<u32> {
    var at = params.start;
    var rest = position;
    for (var level = first; level < params.rank; level++) {
        let each = params.loops[level];
        at += rest % each.w * each.xyz;
        rest /= each.w;
    }
    return at;
}
