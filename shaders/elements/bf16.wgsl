alias Quad = vec2<u32>;
const PER_WORD = 2u;

fn widen(word: u32, offset: u32) -> u32 {
    return select(word << 16u, word & 0xffff0000u, offset % 2u == 1u);
}
