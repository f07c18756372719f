//! Array files, known by their content. Listing reads only headers, and loading only the one array.

mod npy;
mod npz;
mod safetensors;

use std::io::{self, Read, Seek, SeekFrom};

use crate::error::{Error, ErrorCode, Result};
use crate::layout::View;
use crate::ops::DType;
use crate::pace::{Host, Uninterrupted, finish_now};
use crate::problem::check_bytes;
use crate::storage::Storage;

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

/// One array in an [`ArrayFile`].
#[derive(Clone, Debug)]
pub struct Entry {
    name: String,
    view: View,
    stored: Result<Stored>,
}

/// Where and how the elements lie.
#[derive(Clone, Copy, Debug)]
struct Stored {
    dtype: DType,
    big_endian: bool,
    /// In the file, or in the member of an archive.
    start: u64,
    member: usize,
}

impl Entry {
    /// `room` is the number of bytes from the array's start to the end of whatever holds it.
    fn new(name: String, view: View, stored: Result<Stored>, room: u64) -> Result<Self> {
        if let Ok(Stored { dtype, .. }) = stored
            && let needed = view.count() * dtype.size() as u64
            && needed > room
        {
            let shape = view.shape();
            return Err(bad(format!(
                "the file is cut short: a shape of {shape:?} in {dtype} takes {needed} bytes, but {room} are there"
            )));
        }
        let stored = stored.and_then(|stored| check_bytes("buffer", view.count(), stored.dtype).map(|()| stored));
        Ok(Self { name, view, stored })
    }

    /// An entry that cannot be loaded, and does not stop the others.
    fn refused(name: String, why: Error) -> Result<Self> {
        Ok(Self { name, view: View::contiguous(&[])?, stored: Err(why) })
    }

    /// Empty for a lone `.npy` array.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How the array lies in the buffer that [`ArrayFile::load`] gives.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The element type, or why the array cannot be loaded.
    pub fn dtype(&self) -> Result<DType> {
        self.stored.clone().map(|stored| stored.dtype)
    }
}

fn bad(message: impl Into<String>) -> Error {
    ErrorCode::BadFile.because(message)
}

fn unread(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => bad("the file is cut short: it ends before its header says that it does"),
        _ => bad(format!("the file cannot be read: {error}")),
    }
}

const PICKLE: &str =
    "the file is a pickle, which could run code when it is read; save the array as .npy or .safetensors";

impl<R: Read + Seek> ArrayFile<R> {
    /// Reads the headers. A header that does not fit the file is refused before anything is allocated for it.
    pub fn open(mut reader: R) -> Result<Self> {
        let length = reader.seek(SeekFrom::End(0)).map_err(unread)?;
        let mut start = Vec::new();
        reader.rewind().and_then(|()| reader.by_ref().take(9).read_to_end(&mut start)).map_err(unread)?;
        reader.rewind().map_err(unread)?;
        let entries = match *start {
            [] => return Err(bad("the file is empty")),
            _ if start.starts_with(npy::MAGIC) => vec![npy::entry(&mut reader, length, String::new(), 0)?],
            [b'P', b'K', 3 | 5, 4 | 6, ..] => {
                let (archive, entries) = npz::open(reader, length)?;
                return Ok(Self { container: Container::Zip(archive), entries });
            }
            [_, _, _, _, _, _, _, _, b'{'] => safetensors::entries(&mut reader, length)?,
            [0x80, 2..=5, ..] => return Err(bad(PICKLE)),
            _ => return Err(bad("the file does not start as a .npy, .npz or .safetensors file does")),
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
