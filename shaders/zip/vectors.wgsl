// Each invocation takes four neighbours, with one load from each input and one store.

fn x_quad(offset: u32) -> Quad {
    if offset >= params.boundary {
        return x_high[(offset - params.boundary) / 4u];
    }
    return x_low[offset / 4u];
}

fn y_quad(offset: u32) -> Quad {
    if offset >= params.boundary {
        return y_high[(offset - params.boundary) / 4u];
    }
    return y_low[offset / 4u];
}

// An input with a stride of 0 gives one of its quad's elements four times.
fn lanes(quad: Quad, offset: u32, stride: u32) -> vec4<u32> {
    let each = vec4(
        widen(quad[0], 0u), widen(quad[1u / PER_WORD], 1u), widen(quad[2u / PER_WORD], 2u), widen(quad[3u / PER_WORD], 3u),
    );
    return select(each, vec4(each[offset % 4u]), stride == 0u);
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let position = 4u * ((group.y * groups.x + group.x) * params.invocations + invocation);
    if invocation < params.invocations && position < params.elements {
        let at = locate(position, 0u);
        let x = lanes(x_quad(at.x), at.x, params.loops[0].x);
        let y = lanes(y_quad(at.y), at.y, params.loops[0].y);
        store(at.z, vec4(
            pack(combine(x.x, y.x)), pack(combine(x.y, y.y)), pack(combine(x.z, y.z)), pack(combine(x.w, y.w)),
        ));
    }
}
