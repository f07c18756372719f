alias Quad = vec2<u32>;
const PER_WORD = 2u;

// By the bits, since unpack2x16float may flush subnormals.
fn widen(word: u32, offset: u32) -> u32 {
    let packed = word >> (offset % 2u * 16u);
    let size = packed & 0x7fffu;
    let normal = (size << 13u) + select(112u << 23u, 224u << 23u, size >= 0x7c00u);
    let subnormal = bits_of(f32(size) * 0x1p-24f);
    return select(normal, subnormal, size < 0x400u) | ((packed & 0x8000u) << 16u);
}
