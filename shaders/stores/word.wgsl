// Stores a 32-bit element, if it lies in the bound segment.

@group(0) @binding(1) var<storage, read_write> results: array<u32>;

fn store(offset: u32, bits: u32) {
    if offset < params.result_boundary {
        results[offset] = bits;
    }
}
