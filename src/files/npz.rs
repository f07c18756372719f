//! A zip archive of `.npy` arrays.

use std::io::{Read, Seek};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::entry::{Entry, PICKLE, bad};
use super::npy;
use crate::error::{Error, ErrorCode, Result};

const MOST_MEMBERS: usize = 20_000;
/// Deflate cannot pack more than this many bytes into one.
const BEST_RATIO: u64 = 1032;

pub fn damaged(error: ZipError) -> Error {
    bad(format!("the zip archive is cut short or damaged ({error})"))
}

pub fn open<R: Read + Seek>(reader: R, length: u64) -> Result<(ZipArchive<R>, Vec<Entry>)> {
    let mut archive = ZipArchive::new(reader).map_err(damaged)?;
    if archive.len() > MOST_MEMBERS {
        return Err(ErrorCode::TooLarge
            .because(format!("the archive has {} members; the limit is {MOST_MEMBERS}", archive.len())));
    }
    let names: Vec<String> = archive.file_names_raw().map(|name| String::from_utf8_lossy(name).into()).collect();
    // NumPy knows an array by its content, so a member needs no suffix.
    if !(0..names.len()).any(|place| names[place].ends_with(".npy") || starts_as_npy(&mut archive, place)) {
        let is_pickle = names.iter().any(|name| name.ends_with(".pkl"));
        return Err(bad(if is_pickle { PICKLE } else { "the zip archive holds no .npy array" }));
    }
    let members = names.iter().enumerate().filter(|(_, name)| !name.ends_with('/'));
    let entries = members.map(|(place, name)| {
        let name = name.strip_suffix(".npy").unwrap_or(name);
        entry(&mut archive, length, place, name).or_else(|why| Entry::refused(name.into(), why))
    });
    let entries = entries.collect::<Result<_>>()?;
    Ok((archive, entries))
}

fn starts_as_npy<R: Read + Seek>(archive: &mut ZipArchive<R>, place: usize) -> bool {
    let mut start = [0; npy::MAGIC.len()];
    archive.by_index(place).is_ok_and(|mut member| member.read_exact(&mut start).is_ok()) && start == npy::MAGIC
}

fn entry<R: Read + Seek>(archive: &mut ZipArchive<R>, length: u64, place: usize, name: &str) -> Result<Entry> {
    let mut member = archive.by_index(place).map_err(damaged)?;
    let (size, packed) = (member.size(), member.compressed_size().min(length));
    let ratio = if member.compression() == CompressionMethod::Stored { 1 } else { BEST_RATIO };
    if size > packed.saturating_mul(ratio) {
        return Err(bad(format!("it claims {size} bytes, which its {packed} packed bytes cannot hold")));
    }
    npy::entry(&mut member, size, name.into(), place)
}
