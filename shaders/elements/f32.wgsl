alias Quad = vec4<u32>;
const PER_WORD = 1u;

fn widen(word: u32, offset: u32) -> u32 {
    return word;
}
