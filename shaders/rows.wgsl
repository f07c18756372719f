// The fastest loop is reduced: neighbouring invocations read neighbouring elements of one output.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let role = role_of(group, groups, invocation, invocation / params.team_size, invocation % params.team_size, 1u);
    finish_team(role, own_share(role, WIDTH));
}
