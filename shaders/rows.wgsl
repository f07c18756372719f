// The fastest loop is reduced: neighbouring invocations read neighbouring elements of one output.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let role = role_of(group, groups, invocation, invocation / params.team, invocation % params.team, 1u);
    finish(role, own_share(role, WIDTH));
}
