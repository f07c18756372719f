// Each output's few elements are neighbours and the next output's follow at once, as in pixels. An invocation reads
// four outputs' elements with `depth` vector loads, and needs no team.

struct Reading {
    // The outputs move from `d` towards `a` as they are finished.
    finished: Held,
    open: State,
    seen: u32,
}

fn see(before: Reading, bits: u32, first_index: u32) -> Reading {
    let open = join(before.open, lift(map(bits), first_index + before.seen * params.loops[params.kept_rank].z));
    if before.seen + 1u < params.depth {
        return Reading(before.finished, open, before.seen + 1u);
    }
    return Reading(Held(before.finished.b, before.finished.c, before.finished.d, open), empty(), 0u);
}

fn see_four(before: Reading, x: Load, first_index: u32) -> Reading {
    return see(see(see(see(before, x.x, first_index), x.y, first_index), x.z, first_index), x.w, first_index);
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    let team = (group.y * groups.x + group.x) * params.teams_per_group + invocation;
    if invocation >= params.teams_per_group || team >= params.teams {
        return;
    }
    let start = locate_output(team * HELD);
    var reading = Reading(hold_nothing(), empty(), 0u);
    var x = load(start.x, 0u);
    for (var next = 1u; next < params.depth; next++) {
        let coming = load(start.x + next * WIDTH, 0u);
        reading = see_four(reading, x, start.y);
        x = coming;
    }
    store(0u, team, see_four(reading, x, start.y).finished);
}
