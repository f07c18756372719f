//! Array files, known by their content. Listing reads only headers, and loading only the one array.

mod entry;
mod npy;
mod npz;
mod safetensors;

pub use entry::Entry;

use std::io::{self, Read, Seek, SeekFrom};

use crate::error::{Error, Result};
use crate::job::{Host, Storage, Uninterrupted, finish_now};
use entry::{PICKLE, Stored, bad, unread};

/// The bytes that are read between two looks at the clock.
const CHUNK_BYTES: usize = 4 << 20;

/// A `.npy`, `.npz` or `.safetensors` file.
///
/// ```no_run
/// use stridelab::{ArrayFile, Backend, Op, Reduction};
///
/// let mut file = ArrayFile::open(std::fs::File::open("model.safetensors")?)?;
/// let entry = file.entries()[0].clone();
/// let largest = Reduction::new(Op::Max, entry.view().clone()).run(&file.load(&entry)?, Backend::Simd)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ArrayFile<R> {
    container: Container<R>,
    entries: Vec<Entry>,
}

enum Container<R> {
    Plain(R),
    Zip(zip::ZipArchive<R>),
}

/// Enough of a file's start to tell its kind.
const SIGNATURE_BYTES: u64 = 64;

/// Names what people often have in place of the file that they wanted.
fn impostor(start: &[u8]) -> Error {
    let text = String::from_utf8_lossy(start).trim_start_matches(['\u{feff}', ' ', '\r', '\n']).to_ascii_lowercase();
    bad(match start {
        _ if text.starts_with("version ") && text.contains("git-lfs") => {
            "the file is a Git LFS pointer, which only names the real file; run `git lfs pull`, or download the raw file"
        }
        _ if text.starts_with("<!doctype html") || text.starts_with("<html") => {
            "the file is a web page; download the raw file that the page shows"
        }
        [0x89, b'H', b'D', b'F', ..] => "the file is HDF5; save the array as .npy or .safetensors",
        [b'G', b'G', b'U', b'F', ..] => "the file is GGUF; save the array as .npy or .safetensors",
        [0x1f, 0x8b, ..] => "the file is packed with gzip; unpack it first",
        _ => "the file does not start as a .npy, .npz or .safetensors file does",
    })
}

impl<R: Read + Seek> ArrayFile<R> {
    /// Reads the headers. A header that does not fit the file is refused before anything is allocated for it.
    pub fn open(mut reader: R) -> Result<Self> {
        let length = reader.seek(SeekFrom::End(0)).map_err(unread)?;
        let mut start = Vec::new();
        reader.rewind().and_then(|()| reader.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)).map_err(unread)?;
        reader.rewind().map_err(unread)?;
        let entries = match *start {
            [] => return Err(bad("the file is empty")),
            _ if start.starts_with(npy::MAGIC) => vec![npy::entry(&mut reader, length, String::new(), 0)?],
            [b'P', b'K', 3 | 5, 4 | 6, ..] => {
                let (archive, entries) = npz::open(reader, length)?;
                return Ok(Self { container: Container::Zip(archive), entries });
            }
            [_, _, _, _, _, _, _, _, b'{', ..] => safetensors::entries(&mut reader, length)?,
            [0x80, 2..=5, ..] => return Err(bad(PICKLE)),
            _ => return Err(impostor(&start)),
        };
        Ok(Self { container: Container::Plain(reader), entries })
    }

    /// Every array, whether or not it can be loaded.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Reads one of this file's arrays.
    pub fn load(&mut self, entry: &Entry) -> Result<Storage> {
        finish_now(self.load_for(entry, &Uninterrupted))
    }

    /// The host is told of progress in bytes.
    #[doc(hidden)]
    pub async fn load_for(&mut self, entry: &Entry, host: &dyn Host) -> Result<Storage> {
        let stored = entry.stored.clone()?;
        match &mut self.container {
            Container::Plain(reader) => {
                reader.seek(SeekFrom::Start(stored.start)).map_err(unread)?;
                read_elements(reader, stored, entry.view.count(), host).await
            }
            Container::Zip(archive) => {
                let mut member = archive.by_index(stored.member).map_err(npz::damaged)?;
                io::copy(&mut member.by_ref().take(stored.start), &mut io::sink()).map_err(unread)?;
                let storage = read_elements(&mut member, stored, entry.view.count(), host).await?;
                // The checksum is tested when the end is met.
                member.read(&mut [0]).map(|_| storage).map_err(unread)
            }
        }
    }
}

async fn read_elements(reader: &mut dyn Read, stored: Stored, count: u64, host: &dyn Host) -> Result<Storage> {
    let mut storage = Storage::zeroed(stored.dtype, count)?;
    for (number, chunk) in storage.bytes_mut().chunks_mut(CHUNK_BYTES).enumerate() {
        reader.read_exact(chunk).map_err(unread)?;
        if stored.big_endian != cfg!(target_endian = "big") {
            chunk.chunks_exact_mut(stored.dtype.size()).for_each(<[u8]>::reverse);
        }
        if host.wants_pause((number * CHUNK_BYTES + chunk.len()) as u64) {
            host.pause().await?;
        }
    }
    Ok(storage)
}
