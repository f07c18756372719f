// A workgroup reads a square tile along the input's fastest loop, and writes it along the result's.

// One more than the side, so that the cells of a column lie in different banks of workgroup memory.
const PITCH = 33u;

var<workgroup> x_tile: array<u32, 32u * PITCH>;
var<workgroup> y_tile: array<u32, 32u * PITCH>;

// The side is a power of two, and a division for each element would take longer than its load.
fn row_and_column(cell: u32) -> vec2<u32> {
    return vec2(cell >> firstTrailingBit(params.tile_side), cell & (params.tile_side - 1u));
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) invocation: u32,
) {
    // A cell's x counts along the result's fastest loop, and its y along the input's.
    let across = params.loops[0];
    let along = params.loops[1];
    let side = params.tile_side;
    let sizes = vec2(across.w, along.w);
    let tiles = (sizes + side - 1u) / side;
    let tile = group.y * groups.x + group.x;
    let corner = vec2(tile % tiles.x, tile / tiles.x % tiles.y) * side;
    let start = locate(tile / tiles.x / tiles.y, 2u) + corner.x * across.xyz + corner.y * along.xyz;
    let cells = select(0u, side * side, tile < params.workgroups && invocation < params.invocations);

    for (var next = invocation; next < cells; next += params.invocations) {
        let cell = row_and_column(next);
        if all(corner + cell < sizes) {
            let at = start + cell.x * across.xyz + cell.y * along.xyz;
            if TILES_X { x_tile[cell.x * PITCH + cell.y] = read_x(at.x); }
            if TILES_Y { y_tile[cell.x * PITCH + cell.y] = read_y(at.y); }
        }
    }
    workgroupBarrier();
    for (var next = invocation; next < cells; next += params.invocations) {
        let cell = row_and_column(next).yx;
        if all(corner + cell < sizes) {
            let at = start + cell.x * across.xyz + cell.y * along.xyz;
            var pair: vec2<u32>;
            if TILES_X { pair.x = x_tile[cell.x * PITCH + cell.y]; } else { pair.x = read_x(at.x); }
            if TILES_Y { pair.y = y_tile[cell.x * PITCH + cell.y]; } else { pair.y = read_y(at.y); }
            store(at.z, pack(combine(pair.x, pair.y)));
        }
    }
}
