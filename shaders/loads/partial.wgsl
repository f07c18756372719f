// A merge is the kernel for columns, loading the partial results that earlier workgroups left.
// WebGPU promises no order between workgroups, so none of them can safely wait to be the last.

alias Load = State;

@group(0) @binding(2) var<storage, read> partials: array<u32>;

fn load(offset: u32, second: u32) -> Load {
    let plane = params.teams * params.loaded_slots;
    var state = State(partials[offset], 0u, 0u, 0u);
    if WORDS > 1u {
        state.y = partials[offset + plane];
    }
    if WORDS > 2u {
        state.z = partials[offset + 2u * plane];
        state.w = partials[offset + 3u * plane];
    }
    return state;
}

fn state_of(partial: Load, index: u32) -> State {
    return partial;
}
