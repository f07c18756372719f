// A workgroup strides over one output's elements, and then folds its invocations' states in a tree, as libnd4j does.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let role = role_of(group, groups, invocation, 0u, invocation, 1u);
    finish_team(role, fold_every(role.team, select(params.depth, invocation, role.end > 0u), params.team_size));
}
