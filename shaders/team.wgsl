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

// Folds the team down to a power of two, halves it until one member is left, and stores that one's state.
fn finish(role: Role, output: u32, own: State) {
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
    if role.member == 0u {
        for (var word = 0u; word < WORDS; word++) {
            results[(output * params.splits + role.split) * WORDS + word] = state[word];
        }
    }
}
