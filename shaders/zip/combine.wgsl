// The operations on two elements, and the rounding into each type. The host names one of each.

fn combine_copy(x: u32, y: u32) -> u32 { return x; }
fn combine_add(x: u32, y: u32) -> u32 { return add(x, y); }
fn combine_subtract(x: u32, y: u32) -> u32 { return add(x, y ^ SIGN); }

fn combine_multiply(x: u32, y: u32) -> u32 {
    let has_zero = (magnitude(x) == 0u) | (magnitude(y) == 0u);
    let special = select(INFINITY | ((x ^ y) & SIGN), NAN, is_nan(x) | is_nan(y) | has_zero);
    return select(bits_of(number(x) * number(y)), special, is_special(x) | is_special(y));
}

fn combine_divide(x: u32, y: u32) -> u32 {
    let is_undefined = is_nan(x) | is_nan(y) | (magnitude(x) == magnitude(y));
    let special = select(select(INFINITY, 0u, is_special(y)) | ((x ^ y) & SIGN), NAN, is_undefined);
    return select(bits_of(number(x) / number(y)), special, is_special(x) | is_special(y) | (magnitude(y) == 0u));
}

fn combine_maximum(x: u32, y: u32) -> u32 { return select(y, x, is_nan(x) | (!is_nan(y) & (key(x) > key(y)))); }
fn combine_minimum(x: u32, y: u32) -> u32 { return select(y, x, is_nan(x) | (!is_nan(y) & (key(x) <= key(y)))); }

fn pack_f32(bits: u32) -> u32 { return bits; }
fn pack_bf16(bits: u32) -> u32 { return select(shifted(bits, 16u), NAN >> 16u, is_nan(bits)); }

// By the bits, since pack2x16float may round either way.
fn pack_f16(bits: u32) -> u32 {
    let size = magnitude(bits);
    let normal = shifted(size - (112u << 23u), 13u);
    let subnormal = shifted((size & 0x7fffffu) | 0x800000u, clamp(126u - (size >> 23u), 14u, 25u));
    let rounded = min(select(subnormal, normal, size >= (113u << 23u)), 0x7c00u);
    return select(rounded, 0x7e00u, is_nan(bits)) | ((bits & SIGN) >> 16u);
}
