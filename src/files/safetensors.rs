//! The header of a `.safetensors` file. The `safetensors` crate is not used, because it needs the whole file in memory.

use std::io::Read;

use serde_json::{Map, Value};

use super::entry::{Entry, Stored, bad, unread};
use crate::code::dtypes::EIGHT_BIT_FLOATS;
use crate::error::{Error, ErrorCode, Result, quoted};
use crate::layout::View;

const SIZE_BYTES: u64 = 8;
/// Room for about 100,000 tensors.
const LONGEST_HEADER: u64 = 16 << 20;

pub fn entries(reader: &mut dyn Read, length: u64) -> Result<Vec<Entry>> {
    let mut size = [0; SIZE_BYTES as usize];
    reader.read_exact(&mut size).map_err(unread)?;
    let size = u64::from_le_bytes(size);
    if size > LONGEST_HEADER.min(length - SIZE_BYTES) {
        return Err(bad(format!(
            "the header claims {size} bytes, in a file of {length}; the limit is {LONGEST_HEADER}"
        )));
    }
    let mut header = vec![0; size as usize];
    reader.read_exact(&mut header).map_err(unread)?;
    let mut tensors: Map<String, Value> =
        serde_json::from_slice(&header).map_err(|error| bad(format!("the header is not JSON: {error}")))?;
    tensors.remove("__metadata__");
    let data_start = SIZE_BYTES + size;
    tensors.into_iter().map(|(name, tensor)| entry(name, &tensor, data_start, length - data_start)).collect()
}

fn entry(name: String, tensor: &Value, data_start: u64, data_length: u64) -> Result<Entry> {
    let numbers = |key: &str| tensor[key].as_array()?.iter().map(Value::as_u64).collect::<Option<Vec<u64>>>();
    let (Some(type_name), Some(shape), Some(&[start, end])) =
        (tensor["dtype"].as_str(), numbers("shape"), numbers("data_offsets").as_deref())
    else {
        return Err(bad(format!("the tensor {} lacks a dtype, a shape or two data_offsets", quoted(&name))));
    };
    if start > end || end > data_length {
        let name = quoted(&name);
        return Err(bad(format!(
            "the file is cut short: {name} lies at bytes {start} to {end} of data that has {data_length}"
        )));
    }
    let view = match View::contiguous(&shape) {
        Ok(view) => view,
        Err(why) => return Entry::refused(name, why),
    };
    let stored = type_name.to_ascii_lowercase().parse().map_err(|_| unsupported(type_name));
    let stored = stored.map(|dtype| Stored { dtype, big_endian: false, start: data_start + start, member: 0 });
    if let Some(needed) =
        stored.iter().map(|stored| view.count() * stored.dtype.size() as u64).find(|&needed| needed != end - start)
    {
        return Err(bad(format!(
            "the shape of {} takes {needed} bytes, but its data_offsets span {}",
            quoted(&name),
            end - start
        )));
    }
    Entry::new(name, view, stored, end - start)
}

fn unsupported(type_name: &str) -> Error {
    let holds = match type_name.get(..2).unwrap_or_default() {
        "F8" => EIGHT_BIT_FLOATS,
        "F4" | "F6" => "floats of fewer than 8 bits; convert them to bf16 or f16 first",
        "C6" => "complex numbers",
        _ => "no float, integer or bool that is known here",
    };
    ErrorCode::Unsupported.because(format!("the type {} is not supported: it holds {holds}", quoted(type_name)))
}
