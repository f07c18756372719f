// Stores a 16-bit element, if it lies in the bound segment. Another invocation may have the rest of its word,
// which starts as zero.

@group(0) @binding(1) var<storage, read_write> results: array<atomic<u32>>;

fn store(offset: u32, bits: u32) {
    if offset < params.result_boundary {
        atomicOr(&results[offset / 2u], bits << (offset % 2u * 16u));
    }
}
