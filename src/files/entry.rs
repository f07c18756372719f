use std::io;

use crate::error::{Error, ErrorCode, Result};
use crate::job::check_bytes;
use crate::layout::View;
use crate::ops::DType;

/// One array in an [`ArrayFile`](crate::ArrayFile).
#[derive(Clone, Debug)]
pub struct Entry {
    pub(super) name: String,
    pub(super) view: View,
    pub(super) stored: Result<Stored>,
}

/// Where and how the elements lie.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stored {
    pub(super) dtype: DType,
    pub(super) big_endian: bool,
    /// In the file, or in the member of an archive.
    pub(super) start: u64,
    pub(super) member: usize,
}

impl Entry {
    /// `room` is the number of bytes from the array's start to the end of whatever holds it.
    pub(super) fn new(name: String, view: View, stored: Result<Stored>, room: u64) -> Result<Self> {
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
    pub(super) fn refused(name: String, why: Error) -> Result<Self> {
        Ok(Self { name, view: View::contiguous(&[])?, stored: Err(why) })
    }

    /// Empty for a lone `.npy` array.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How the array lies in the buffer that [`ArrayFile::load`](crate::ArrayFile::load) gives.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The element type, or why the array cannot be loaded.
    pub fn dtype(&self) -> Result<DType> {
        self.stored.clone().map(|stored| stored.dtype)
    }
}

pub(super) fn bad(message: impl Into<String>) -> Error {
    ErrorCode::BadFile.because(message)
}

pub(super) fn unread(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => bad("the file is cut short: it ends before its header says that it does"),
        _ => bad(format!("the file cannot be read: {error}")),
    }
}

pub(super) const PICKLE: &str =
    "the file is a pickle, which could run code when it is read; save the array as .npy or .safetensors";
