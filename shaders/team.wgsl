// A workgroup is some teams. Each team reduces one output, or four neighbours, over one split of the elements.

const WORKGROUP = 256u;

var<workgroup> shared_states: array<State, WORKGROUP>;

struct Role {
    invocation: u32,
    member: u32,
    // The distance between two neighbouring members' invocations.
    spacing: u32,
    team: u32,
    split: u32,
    // The grid-stride loop runs from `first` to `end`, and is empty for an invocation with no work.
    first: u32,
    stride: u32,
    end: u32,
}

fn role_of(group_id: vec3<u32>, groups: vec3<u32>, invocation: u32, in_group: u32, member: u32, spacing: u32) -> Role {
    let group = group_id.y * groups.x + group_id.x;
    let team = group / params.splits * params.teams_per_group + in_group;
    let split = group % params.splits;
    let live = group < params.workgroups && in_group < params.teams_per_group
        && member < params.team_size && team < params.teams;
    return Role(
        invocation, select(WORKGROUP, member, live), spacing, team, split,
        split * params.team_size + member, params.splits * params.team_size, select(0u, params.depth, live),
    );
}

// Folds the team down to a power of two, and halves it until its first member has the state of all.
fn tree(role: Role, own: State) -> State {
    var state = own;
    var live = params.team_size;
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

fn finish_team(role: Role, own: Held) {
    let held = with_team(role, own);
    if role.member == 0u {
        store(role.split, role.team, held);
    }
}
