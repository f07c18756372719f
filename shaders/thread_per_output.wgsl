// Each invocation loops over one output's elements, and its neighbour over the next output's.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let output = (group.y * groups.x + group.x) * params.teams_per_group + invocation;
    if invocation < params.teams_per_group && output < params.teams {
        store(0u, output, fold_every(output, 0u, 1u));
    }
}
