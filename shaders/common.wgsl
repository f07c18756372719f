// What every reduction shares. The host puts a variant's constants before this file (see src/gpu/shader.rs).

struct Params {
    // As in `Pass`, in src/plan/gpu.rs.
    teams: u32,
    depth: u32,
    teams_per_group: u32,
    team_size: u32,
    splits: u32,
    workgroups: u32,
    block: u32,
    // Each output has `slots` states in the buffer that is written, from `slot` on. With none, results are written.
    slot: u32,
    slots: u32,
    // The same for the buffer that a merge reads.
    loaded_slots: u32,
    kept_rank: u32,
    reduced_rank: u32,
    // The chunk's first element: its offset in the low segment, and its index.
    offset: u32,
    index: u32,
    // The offset at which the high segment starts.
    boundary: u32,
    power: f32,
    // A condition, as keys: whether x lies inside (or outside) low..=high, and what NaN gives.
    low: i32,
    high: i32,
    outside: u32,
    nan_matches: u32,
    // As `offset`, for the second input of a fused reduction.
    second_offset: u32,
    // What a mean or a variance is divided by.
    divisor: f32,
    zero: u32,
    // Size, stride, index step and the second input's stride: the kept loops and then the reduced ones, each fastest first.
    loops: array<vec4<u32>, 32>,
}

// A fold's running state, of which the first WORDS words are stored.
alias State = vec4<u32>;

@group(0) @binding(0) var<uniform> params: Params;
