// The grid-stride loop. A load covers `terms` elements of each output.
fn own_share(role: Role, terms: u32) -> Held {
    let start = locate_output(role.team * HELD);
    var held = hold_nothing();
    var next = role.first;
    // Memory answers late, so four loads are under way before the first is used.
    for (; next + 3u * role.stride < role.end; next += 4u * role.stride) {
        let at = locate_elements((next + vec4(0u, 1u, 2u, 3u) * role.stride) * terms, start);
        let x = array(
            load(at.offsets.x, at.seconds.x), load(at.offsets.y, at.seconds.y),
            load(at.offsets.z, at.seconds.z), load(at.offsets.w, at.seconds.w),
        );
        held = absorb(absorb(held, x[0], at.indices.x), x[1], at.indices.y);
        held = absorb(absorb(held, x[2], at.indices.z), x[3], at.indices.w);
    }
    for (; next < role.end; next += role.stride) {
        let at = locate_elements(vec4(next * terms), start);
        held = absorb(held, load(at.offsets.x, at.seconds.x), at.indices.x);
    }
    return held;
}
