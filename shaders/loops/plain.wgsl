// The loop that anyone would write, but in blocks: a term that is added to a far larger sum loses its low bits.

fn fold_every(output: u32, first: u32, stride: u32) -> State {
    let start = locate_output(output);
    var total = empty();
    for (var block = first; block < params.depth; block += params.block * stride) {
        var state = empty();
        for (var next = block; next < min(block + params.block * stride, params.depth); next += stride) {
            let at = locate_elements(vec4(next), start);
            state = absorb(state, load(at.offsets.x, at.seconds.x), at.indices.x);
        }
        total = join(total, state);
    }
    return total;
}
