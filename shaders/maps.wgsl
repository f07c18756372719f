// What an op does to each element before the fold. The host defines `map` as one of these.

fn map_identity(bits: u32) -> u32 {
    return bits;
}

fn map_abs(bits: u32) -> u32 {
    return magnitude(bits);
}

fn map_square(bits: u32) -> u32 {
    return select(bits_of(number(bits) * number(bits)), magnitude(bits), is_special(bits));
}

fn map_power(bits: u32) -> u32 {
    let stays = is_special(bits) | (magnitude(bits) == 0u);
    return select(bits_of(pow(number(select(magnitude(bits), ONE, stays)), params.power)), magnitude(bits), stays);
}

// −x ln x
fn map_surprise(bits: u32) -> u32 {
    let ordinary = (bits >= 0x00800000u) & (bits < INFINITY);
    let x = number(select(ONE, bits, ordinary));
    let otherwise = select(select(0u, SIGN | INFINITY, bits == INFINITY), NAN, is_nan(bits) | (bits > SIGN));
    return select(otherwise, bits_of(-x * log(x)), ordinary);
}

// 1 or 0, which as the bits of a float also sort correctly.
fn map_matches(bits: u32) -> u32 {
    let inside = (params.low <= key(bits)) & (key(bits) <= params.high);
    return select(u32(inside) ^ params.outside, params.nan_matches, is_nan(bits));
}
