//! Each format as `np.array(Image.open(file))` gives it with Pillow, except that 16-bit colour keeps all its bits.

use std::fmt::Display;
use std::io::Cursor;

use png::{BitDepth, ColorType};

use crate::Picture;

const MOST_PIXELS: u64 = 1 << 26;

pub type Decoded = Result<Picture, String>;

fn damaged(why: impl Display) -> String {
    format!("the picture is damaged ({})", why.to_string().trim_end_matches('.'))
}

/// A picture of bytes with no pixels yet. It is refused here, before anything is allocated for them.
fn sized(width: usize, height: usize, channels: usize) -> Decoded {
    if width as u64 * height as u64 > MOST_PIXELS {
        return Err(format!("the picture has {width} × {height} pixels; the limit is {MOST_PIXELS}"));
    }
    Ok(Picture { height, width, channels, indexed: false, dtype: "u8", bytes: Vec::new() })
}

pub fn png(file: &[u8]) -> Decoded {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (colour, depth) = reader.output_color_type();
    let picture = sized(reader.info().width as usize, reader.info().height as usize, colour.samples())?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let row_bytes = reader.next_frame(&mut bytes).map_err(damaged)?.line_size;
    let indexed = colour == ColorType::Indexed;
    let unpack = |scale| unpacked(&bytes, row_bytes, picture.width, depth as usize, scale);
    let (dtype, bytes) = match depth {
        BitDepth::Eight => ("u8", bytes),
        BitDepth::Sixteen => {
            bytes.chunks_exact_mut(2).for_each(<[u8]>::reverse);
            ("u16", bytes)
        }
        _ if indexed => ("u8", unpack(1)),
        BitDepth::One => ("bool", unpack(1)),
        // Greys of fewer bits are spread from 0 to 255.
        BitDepth::Two => ("u8", unpack(85)),
        BitDepth::Four => ("u8", unpack(17)),
    };
    Ok(Picture { indexed, dtype, bytes, ..picture })
}

/// Gives each sample of fewer than 8 bits a byte of its own.
fn unpacked(packed: &[u8], row_bytes: usize, width: usize, bits: usize, scale: u8) -> Vec<u8> {
    let sample = |row: &[u8], column: usize| (row[column * bits / 8] << (column * bits % 8)) >> (8 - bits);
    packed.chunks_exact(row_bytes).flat_map(|row| (0..width).map(move |column| sample(row, column) * scale)).collect()
}

pub fn jpeg(file: &[u8]) -> Decoded {
    let header = libjpeg_turbo_rs::probe(file).map_err(damaged)?;
    let picture = sized(header.width, header.height, header.components)?;
    let mut bytes = libjpeg_turbo_rs::decompress(file).map_err(damaged)?.data;
    // CMYK is stored as the absence of ink.
    if picture.channels == 4 {
        bytes.iter_mut().for_each(|ink| *ink = !*ink);
    }
    Ok(Picture { bytes, ..picture })
}

/// The first frame.
pub fn gif(file: &[u8]) -> Decoded {
    let mut options = gif::DecodeOptions::new();
    options.set_memory_limit(gif::MemoryLimit::Bytes(MOST_PIXELS.try_into().map_err(damaged)?));
    let mut reader = options.read_info(file).map_err(damaged)?;
    let picture = sized(reader.width().into(), reader.height().into(), 1)?;
    let frame = reader.read_next_frame().map_err(damaged)?.ok_or_else(|| damaged("it has no frame"))?;
    let mut bytes = vec![frame.transparent.unwrap_or(0); picture.width * picture.height];
    let rows = bytes.chunks_exact_mut(picture.width.max(1)).skip(frame.top.into());
    for (row, pixels) in rows.zip(frame.buffer.chunks_exact(frame.width.max(1).into())) {
        row.iter_mut().skip(frame.left.into()).zip(pixels).for_each(|(slot, &pixel)| *slot = pixel);
    }
    Ok(Picture { indexed: true, bytes, ..picture })
}

pub fn webp(file: &[u8]) -> Decoded {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(file)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let picture = sized(width as usize, height as usize, if decoder.has_alpha() { 4 } else { 3 })?;
    let mut bytes = vec![0; decoder.output_buffer_size().unwrap_or(0)];
    decoder.read_image(&mut bytes).map_err(damaged)?;
    Ok(Picture { bytes, ..picture })
}
