// Stores four 32-bit elements, if they lie in the bound segment.

@group(0) @binding(1) var<storage, read_write> results: array<vec4<u32>>;

fn store(offset: u32, bits: vec4<u32>) {
    if offset < params.result_boundary {
        results[offset / 4u] = bits;
    }
}
