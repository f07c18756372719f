//! The header of NumPy's `.npy` format, versions 1 to 3.

use std::io::Read;

use super::entry::{Entry, Stored, bad, unread};
use crate::code::dtypes::numpy_code;
use crate::code::syntax::{self, Atom, Mistake, Node};
use crate::error::{ErrorCode, Result};
use crate::layout::{Order, View, dense_strides};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself stops at 10,000 bytes unless it is told to trust the file.
const LONGEST_HEADER: u64 = 1 << 16;

/// Reads the header at the start of `length` bytes.
pub fn entry(reader: &mut dyn Read, length: u64, name: String, member: usize) -> Result<Entry> {
    let (mut start, mut size) = ([0; 8], [0; 4]);
    reader.read_exact(&mut start).map_err(unread)?;
    let size_bytes = match start[6] {
        _ if !start.starts_with(MAGIC) => return Err(bad("it is not a .npy array")),
        1 => 2,
        2 | 3 => 4,
        version => return Err(bad(format!("version {version} of .npy is unknown; 1 to 3 are read"))),
    };
    reader.read_exact(&mut size[..size_bytes]).map_err(unread)?;
    let size = u64::from(u32::from_le_bytes(size));
    let data_start = (start.len() + size_bytes) as u64 + size;
    if size > LONGEST_HEADER || data_start > length {
        return Err(bad(format!(
            "the header claims {size} bytes, in a file of {length}; the limit is {LONGEST_HEADER}"
        )));
    }
    let mut header = vec![0; size as usize];
    reader.read_exact(&mut header).map_err(unread)?;
    let header = String::from_utf8_lossy(&header);
    let parsed = syntax::parse(&header)
        .map_err(|Mistake { at, expected }| bad(format!("byte {at} of the header is wrong: expected {expected}")))?;

    let size =
        |node: &Node<'_>| if let Some(&Atom::Integer(size)) = node.literal() { size.try_into().ok() } else { None };
    let sizes = match field(&parsed, "shape")?.literal() {
        Some(Atom::Tuple(sizes) | Atom::List(sizes)) => sizes.iter().map(size).collect(),
        _ => size(field(&parsed, "shape")?).map(|only| vec![only]),
    };
    let shape: Vec<u64> = sizes.ok_or_else(|| bad("the header's shape is not a tuple of sizes"))?;
    let order = match field(&parsed, "fortran_order")?.name() {
        Some("True") => Order::F,
        Some("False") => Order::C,
        _ => return Err(bad("the header's fortran_order is neither True nor False")),
    };
    let element = match field(&parsed, "descr")?.literal() {
        Some(Atom::Text(code)) => numpy_code(code),
        _ => Err(ErrorCode::Unsupported.because("a structured type is not supported; save each field as an array")),
    };
    let stored = element.map(|(dtype, big_endian)| Stored { dtype, big_endian, start: data_start, member });
    Entry::new(name, View::new(&shape, &dense_strides(&shape, order)?, 0)?, stored, length - data_start)
}

fn field<'a>(header: &'a Node<'a>, key: &str) -> Result<&'a Node<'a>> {
    let fields = if let Some(Atom::Dict(fields)) = header.literal() { fields.as_slice() } else { &[] };
    fields.iter().find(|field| field.keyword == Some(key)).ok_or_else(|| bad(format!("the header has no {key}")))
}
