// Reads the two inputs, as the bits of f32s. A chunk may straddle two segments of each.

@group(0) @binding(2) var<storage, read> x_low: array<Quad>;
@group(0) @binding(3) var<storage, read> x_high: array<Quad>;
@group(0) @binding(4) var<storage, read> y_low: array<Quad>;
@group(0) @binding(5) var<storage, read> y_high: array<Quad>;

fn read_x(offset: u32) -> u32 {
    if offset >= params.boundary {
        return widen(x_high[(offset - params.boundary) / 4u][offset % 4u / PER_WORD], offset);
    }
    return widen(x_low[offset / 4u][offset % 4u / PER_WORD], offset);
}

fn read_y(offset: u32) -> u32 {
    if offset >= params.boundary {
        return widen(y_high[(offset - params.boundary) / 4u][offset % 4u / PER_WORD], offset);
    }
    return widen(y_low[offset / 4u][offset % 4u / PER_WORD], offset);
}
