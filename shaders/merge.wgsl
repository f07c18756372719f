// The second pass: a team for each output joins the partial results that the first pass's workgroups left.
// WebGPU promises no order between workgroups, so none of them can safely wait to be the last.

@group(0) @binding(2) var<storage, read> partials: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let role = role_of(group, groups, invocation, invocation / params.team, invocation % params.team, 1u);
    var state = empty();
    for (var split = role.first; split < role.end; split += role.stride) {
        var partial = State();
        for (var word = 0u; word < WORDS; word++) {
            partial[word] = partials[(role.unit * params.depth + split) * WORDS + word];
        }
        state = join(state, partial);
    }
    finish(role, role.unit, state);
}
