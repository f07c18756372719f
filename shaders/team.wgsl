// A workgroup is `slots` teams. Each team reduces one unit of output over one split of its elements.

const WORKGROUP = 256u;

var<workgroup> shared_states: array<State, WORKGROUP>;

struct Role {
    invocation: u32,
    member: u32,
    // The distance between two neighbouring members' invocations.
    spacing: u32,
    unit: u32,
    split: u32,
    // The grid-stride loop runs from `first` to `end`, and is empty for an invocation with no work.
    first: u32,
    stride: u32,
    end: u32,
}

fn role_of(group_id: vec3<u32>, groups: vec3<u32>, invocation: u32, slot: u32, member: u32, spacing: u32) -> Role {
    let group = group_id.y * groups.x + group_id.x;
    let unit = group / params.splits * params.slots + slot;
    let split = group % params.splits;
    let live = group < params.workgroups && slot < params.slots && member < params.team && unit < params.units;
    return Role(
        invocation, select(WORKGROUP, member, live), spacing, unit, split,
        split * params.team + member, params.splits * params.team, select(0u, params.depth, live),
    );
}

// The grid-stride loop. A load covers `terms` elements of each output.
fn own_share(role: Role, terms: u32) -> Held {
    let start = locate_output(role.unit * HELD);
    var held = hold_nothing();
    var next = role.first;
    // Memory answers late, so four loads are under way before the first is used.
    for (; next + 3u * role.stride < role.end; next += 4u * role.stride) {
        let at = locate_elements((next + vec4(0u, 1u, 2u, 3u) * role.stride) * terms, start);
        let x = array(load(at.offsets.x), load(at.offsets.y), load(at.offsets.z), load(at.offsets.w));
        held = absorb(absorb(held, x[0], at.indices.x), x[1], at.indices.y);
        held = absorb(absorb(held, x[2], at.indices.z), x[3], at.indices.w);
    }
    for (; next < role.end; next += role.stride) {
        let at = locate_elements(vec4(next * terms), start);
        held = absorb(held, load(at.offsets.x), at.indices.x);
    }
    return held;
}

// Folds the team down to a power of two, and halves it until its first member has the state of all.
fn tree(role: Role, own: State) -> State {
    var state = own;
    var live = params.team;
    while live > 1u {
        let distance = 1u << firstLeadingBit(live - 1u);
        if role.member >= distance && role.member < live {
            shared_states[role.invocation] = state;
        }
        workgroupBarrier();
        if role.member < live - distance {
            state = join(state, shared_states[role.invocation + distance * role.spacing]);
        }
        live = distance;
    }
    if HELD > 1u {
        // The next output's tree reuses the shared states.
        workgroupBarrier();
    }
    return state;
}

fn finish(role: Role, own: Held) {
    let held = with_team(role, own);
    if role.member == 0u {
        store(role.split * params.units + role.unit, held);
    }
}

// Each word of the states has a plane of its own, so that neighbours write neighbouring addresses.
fn store(at: u32, held: Held) {
    let plane = params.units * params.splits;
    if params.unwanted_words == 0u {
        results[at] = word_of(held, 0u);
    }
    if WORDS > 1u {
        results[at + (1u - params.unwanted_words) * plane] = word_of(held, 1u);
    }
    if WORDS > 2u {
        results[at + 2u * plane] = word_of(held, 2u);
        results[at + 3u * plane] = word_of(held, 3u);
    }
}
