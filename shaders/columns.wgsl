// The fastest loop is kept: neighbouring invocations read the same row for neighbouring outputs.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let role = role_of(group, groups, invocation, invocation % params.slots, invocation / params.slots, params.slots);
    let start = locate_output(role.unit * WIDTH);
    var states = array(empty(), empty(), empty(), empty());
    for (var load = role.first; load < role.end; load += role.stride) {
        let place = start + locate_element(load);
        if WIDTH == 1u {
            states[0] = join(states[0], lift(map(load_one(place.x)), place.y));
        } else {
            let x = load_four(place.x);
            states[0] = join(states[0], lift(map(x.x), place.y));
            states[1] = join(states[1], lift(map(x.y), place.y));
            states[2] = join(states[2], lift(map(x.z), place.y));
            states[3] = join(states[3], lift(map(x.w), place.y));
        }
    }
    for (var lane = 0u; lane < WIDTH; lane++) {
        finish(role, role.unit * WIDTH + lane, states[lane]);
        // The next lane's tree reuses the shared states.
        workgroupBarrier();
    }
}
