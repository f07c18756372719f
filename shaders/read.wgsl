// The yardstick for the benchmark: reads a chunk once with vector loads, and does next to nothing with it.

@group(0) @binding(2) var<storage, read> chunk: array<vec4<u32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    var checksum = vec4(0u);
    for (var quad = id.x; quad < arrayLength(&chunk); quad += groups.x * 256u) {
        checksum ^= chunk[quad];
    }
    // A store that depends on every load, and next to never happens.
    if (checksum.x ^ checksum.y ^ checksum.z ^ checksum.w) == 0x9e3779b9u {
        results[0] = 1u;
    }
}
