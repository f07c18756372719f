// The fastest loop is kept: neighbouring invocations read the same row for neighbouring outputs.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let abreast = params.teams_per_group;
    let role = role_of(group, groups, invocation, invocation % abreast, invocation / abreast, abreast);
    finish_team(role, own_share(role, 1u));
}
