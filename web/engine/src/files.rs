//! Array files, read piece by piece from a `Blob`.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use js_sys::Uint8Array;
use stridelab::{ArrayFile, Entry, ErrorCode};
use stridelab_protocol::{EntrySpec, Failure, Named, ViewSpec, to_js};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

use crate::buffer::Buffer;
use crate::host::{Call, WorkerHost};

/// Each read from a blob is a round trip to the browser, so small ones are gathered.
const READ_AHEAD: usize = 1 << 16;

struct BlobReader {
    blob: Blob,
    at: u64,
}

impl Read for BlobReader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let (start, end) = (self.at as f64, self.blob.size().min(self.at as f64 + into.len() as f64));
        if start >= end {
            return Ok(0);
        }
        let read = self
            .blob
            .slice_with_f64_and_f64(start, end)
            .and_then(|part| FileReaderSync::new()?.read_as_array_buffer(&part));
        let read = Uint8Array::new(&read.map_err(|_| io::Error::other("it has been changed, moved or locked"))?.into());
        read.copy_to(&mut into[..read.length() as usize]);
        self.at += u64::from(read.length());
        Ok(read.length() as usize)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(by) => (self.blob.size() as u64).checked_add_signed(by),
            SeekFrom::Current(by) => self.at.checked_add_signed(by),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}

#[wasm_bindgen]
pub struct OpenFile(ArrayFile<BufReader<BlobReader>>);

#[wasm_bindgen]
impl OpenFile {
    #[wasm_bindgen(constructor)]
    pub fn new(blob: Blob) -> Result<OpenFile, Failure> {
        Ok(Self(ArrayFile::open(BufReader::with_capacity(READ_AHEAD, BlobReader { blob, at: 0 }))?))
    }

    pub fn entries(&self) -> JsValue {
        let describe = |entry: &Entry| EntrySpec {
            name: entry.name().into(),
            view: ViewSpec::of(entry.view()),
            dtype: entry.dtype().ok().map(Named),
            unsupported: entry.dtype().err().map(|why| why.to_string()),
        };
        to_js(&self.0.entries().iter().map(describe).collect::<Vec<_>>())
    }

    /// The caller lets one load finish before it uses this file again. Progress is reported as a count of bytes.
    pub async fn load(&mut self, place: usize, call: Call) -> Result<Buffer, Failure> {
        let gone = || ErrorCode::BadFile.because("the file has changed since it was listed");
        let entry = self.0.entries().get(place).ok_or_else(gone)?.clone();
        Ok(Buffer::new(self.0.load_for(&entry, &WorkerHost::new(call)).await?.into())?)
    }
}
