//! Small allocations cannot fail gracefully, so a buffer is accepted only if it leaves room for them.

use js_sys::{ArrayBuffer, WebAssembly};
use wasm_bindgen::JsCast;

/// Asked for as one block, the 64 MiB would be added to the memory again once anything had been cut from them.
const PIECES: usize = 16;
const PIECE_BYTES: usize = 4 << 20;

pub fn has_headroom() -> bool {
    let before = memory_bytes();
    let Some(pieces) = (0..PIECES).map(|_| piece()).collect::<Option<Vec<_>>>() else { return false };
    // Memory that has to grow takes a piece to spare, so that the next small allocation does not make it grow again.
    let spare = (memory_bytes() > before).then(piece);
    std::hint::black_box((pieces, spare));
    true
}

fn piece() -> Option<Vec<u8>> {
    let mut piece = Vec::new();
    piece.try_reserve_exact(PIECE_BYTES).is_ok().then_some(piece)
}

fn memory_bytes() -> u32 {
    let memory: WebAssembly::Memory = wasm_bindgen::memory().unchecked_into();
    memory.buffer().unchecked_into::<ArrayBuffer>().byte_length()
}
