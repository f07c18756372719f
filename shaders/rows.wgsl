// The fastest loop is reduced: neighbouring invocations read neighbouring elements of one output.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let role = role_of(group, groups, invocation, invocation / params.team, invocation % params.team, 1u);
    let start = locate_output(role.unit);
    let index_step = params.loops[params.kept_rank].z;
    var state = empty();
    for (var load = role.first; load < role.end; load += role.stride) {
        let place = start + locate_element(load * WIDTH);
        if WIDTH == 1u {
            state = join(state, lift(map(load_one(place.x)), place.y));
        } else {
            let x = load_four(place.x);
            let low = join(lift(map(x.x), place.y), lift(map(x.y), place.y + index_step));
            let high = join(lift(map(x.z), place.y + 2u * index_step), lift(map(x.w), place.y + 3u * index_step));
            state = join(state, join(low, high));
        }
    }
    finish(role, role.unit, state);
}
