// What turns a fold's value into the result. The host defines `finish` as one of these.

// `result` is that of an ordinary number. Zero, infinity and NaN stay as they are.
fn if_ordinary(bits: u32, result: f32) -> u32 {
    return select(bits_of(result), bits, is_special(bits) | (magnitude(bits) == 0u));
}

fn finish_as_is(bits: u32) -> u32 { return bits; }
fn finish_non_zero(count: u32) -> u32 { return u32(count != 0u); }
fn finish_zero(count: u32) -> u32 { return u32(count == 0u); }
fn finish_square_root(bits: u32) -> u32 { return if_ordinary(bits, sqrt(number(bits))); }
fn finish_root(bits: u32) -> u32 { return if_ordinary(bits, pow(number(bits), 1.0 / params.power)); }
fn finish_bits(bits: u32) -> u32 { return if_ordinary(bits, number(bits) * 1.442695041); }
fn finish_quotient(bits: u32) -> u32 { return quotient(bits, params.divisor); }
fn finish_deviation(bits: u32) -> u32 { return finish_square_root(finish_quotient(bits)); }

fn finish_log(bits: u32) -> u32 {
    let unusual = select(select(bits, NAN, bits > SIGN), SIGN | INFINITY, magnitude(bits) == 0u);
    return select(unusual, bits_of(log(number(bits))), (bits > 0u) & (bits < INFINITY));
}
