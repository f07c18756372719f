//! Decodes a picture into the numbers that its file holds. A canvas would turn it, convert its colours, and round
//! those of half-transparent pixels. The page loads this module on first use, in `worker.js`.

mod formats;
#[cfg(test)]
mod tests;

use wasm_bindgen::prelude::*;

/// Rows of pixels, each with all its channels.
#[wasm_bindgen]
pub struct Picture {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    /// Whether each number is a place in the file's palette.
    pub indexed: bool,
    dtype: &'static str,
    /// Little-endian.
    bytes: Vec<u8>,
}

#[wasm_bindgen]
impl Picture {
    #[wasm_bindgen(getter)]
    pub fn dtype(&self) -> String {
        self.dtype.into()
    }

    #[wasm_bindgen(js_name = intoBytes)]
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

fn decoder_for(start: &[u8]) -> Option<fn(&[u8]) -> formats::Decoded> {
    match start {
        [0x89, b'P', b'N', b'G', ..] => Some(formats::png),
        [0xff, 0xd8, 0xff, ..] => Some(formats::jpeg),
        [b'G', b'I', b'F', b'8', ..] => Some(formats::gif),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(formats::webp),
        _ => None,
    }
}

/// Whether a file that starts with these 12 bytes is a PNG, JPEG, GIF or WebP.
#[wasm_bindgen]
pub fn knows(start: &[u8]) -> bool {
    decoder_for(start).is_some()
}

#[wasm_bindgen]
pub fn decode(file: &[u8]) -> Result<Picture, String> {
    decoder_for(file).ok_or("the file is no PNG, JPEG, GIF or WebP")?(file)
}
