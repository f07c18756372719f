// The yardstick for the benchmark: reads a segment once with vector loads, and does next to nothing with it.

@group(0) @binding(1) var<storage, read_write> results: array<u32>;
@group(0) @binding(2) var<storage, read> segment: array<vec4<u32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let stride = groups.x * 256u;
    var checksum = vec4(0u);
    var quad = id.x;
    for (; quad + 3u * stride < arrayLength(&segment); quad += 4u * stride) {
        checksum ^= segment[quad] ^ segment[quad + stride] ^ segment[quad + 2u * stride] ^ segment[quad + 3u * stride];
    }
    for (; quad < arrayLength(&segment); quad += stride) {
        checksum ^= segment[quad];
    }
    // A store that depends on every load, and next to never happens.
    if (checksum.x ^ checksum.y ^ checksum.z ^ checksum.w) == 0x9e3779b9u {
        results[0] = 1u;
    }
}
