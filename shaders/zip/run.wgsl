// Each invocation takes one element, and its neighbour the next along the result's fastest loop.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let position = (group.y * groups.x + group.x) * params.invocations + invocation;
    if invocation < params.invocations && position < params.elements {
        let at = locate(position, 0u);
        store(at.z, pack(combine(read_x(at.x), read_y(at.y))));
    }
}
