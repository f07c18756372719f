//! Buffers on the device: making them, writing them and reading them back.

use std::ops::Range;

use wgpu::BufferUsages as Usage;

use super::batch::Batch;
use super::gpu::{Gpu, GpuBuffer};
use crate::error::Result;
use crate::gpu::shader;
use crate::job::{Data, Storage, Uninterrupted, bytes_to_write, check_bytes};
use crate::ops::DType;

/// A buffer lies on the device in segments of one binding each. They are padded to whole vectors of four words.
pub(super) const QUAD_BYTES: u64 = 16;
/// The bytes staged at a time, which is all the extra memory that a transfer takes.
pub(super) const STAGED_BYTES: u64 = 1 << 24;
/// The device copies only whole words.
const WORD: usize = 4;

impl Gpu {
    /// Copies `data` to the device.
    pub async fn upload<'a>(&self, data: impl Into<Data<'a>>) -> Result<GpuBuffer> {
        let data = data.into();
        let mut buffer = self.zeroed(data.dtype(), data.length()).await?;
        self.write(&mut buffer, 0, data).await?;
        Ok(buffer)
    }

    /// Overwrites the elements from number `offset` on.
    pub async fn write<'a>(&self, buffer: &mut GpuBuffer, offset: u64, data: impl Into<Data<'a>>) -> Result<()> {
        let (data, device) = (data.into(), &self.device);
        self.check_held(buffer)?;
        let whole = bytes_to_write((buffer.dtype, buffer.length), offset, (data.dtype(), data.length()))?;
        let is_end = |at: usize| at == buffer.length as usize * buffer.dtype.size();
        for (segment, at, part) in self.parts(buffer, whole.clone()) {
            let mut bytes = std::borrow::Cow::from(&data.bytes()[part.start - whole.start..part.end - whole.start]);
            let (before, after) = (at % WORD, part.end.next_multiple_of(WORD) - part.end);
            // Half of a word at either end keeps what it holds.
            if before > 0 {
                let word = self.word(segment, at).await?;
                bytes.to_mut().splice(..0, word[..before].iter().copied());
            }
            if after > 0 {
                let word = if is_end(part.end) { [0; WORD] } else { self.word(segment, at + part.len()).await? };
                bytes.to_mut().extend(&word[WORD - after..]);
            }
            device.submit(|_| device.queue.write_buffer(segment, (at - before) as u64, &bytes), None, |_| ()).await?;
        }
        Ok(())
    }

    /// Copies a buffer back from the device.
    pub async fn read(&self, buffer: &GpuBuffer) -> Result<Storage> {
        self.check_held(buffer)?;
        let mut storage = Storage::zeroed(buffer.dtype, buffer.length)?;
        for (segment, at, part) in self.parts(buffer, 0..storage.bytes().len()) {
            let (words, to) =
                (at as u64..(at + part.len()).next_multiple_of(WORD) as u64, &mut storage.bytes_mut()[part]);
            self.read_part(segment, words, to).await?;
        }
        Ok(storage)
    }

    #[doc(hidden)]
    pub async fn zeroed(&self, dtype: DType, length: u64) -> Result<GpuBuffer> {
        shader::check_type(dtype)?;
        check_bytes("buffer", length, dtype)?;
        let (bytes, mut segments) = (length * dtype.size() as u64, Vec::new());
        for first in (0..bytes).step_by(self.limits.segment_bytes as usize) {
            let size = self.limits.segment_bytes.min(bytes - first).next_multiple_of(QUAD_BYTES);
            let usage = Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC;
            segments.push(self.device.checked(|| self.device.buffer(size, usage)).await?);
        }
        Ok(GpuBuffer { owner: self.identity.clone(), segments, dtype, length })
    }

    /// Cuts some of a buffer's bytes into transfers, each with its segment and its place there.
    fn parts<'a>(&self, buffer: &'a GpuBuffer, bytes: Range<usize>) -> Vec<(&'a wgpu::Buffer, usize, Range<usize>)> {
        let (segment, most) =
            (self.limits.segment_bytes as usize, self.limits.segment_bytes.min(STAGED_BYTES) as usize);
        let firsts = (bytes.start / most * most..bytes.end).step_by(most);
        let parts =
            firsts.map(|first| first.max(bytes.start)..(first + most).min(bytes.end)).filter(|part| !part.is_empty());
        parts.map(|part| (&*buffer.segments[part.start / segment], part.start % segment, part)).collect()
    }

    /// The word that holds this byte.
    async fn word(&self, segment: &wgpu::Buffer, at: usize) -> Result<[u8; WORD]> {
        let first = (at / WORD * WORD) as u64;
        let mut word = [0; WORD];
        self.read_part(segment, first..first + WORD as u64, &mut word).await.map(|()| word)
    }

    /// Fills `to` from the start of some whole words.
    async fn read_part(&self, segment: &wgpu::Buffer, bytes: Range<u64>, to: &mut [u8]) -> Result<()> {
        let mut batch = Batch::new(self, &Uninterrupted, None);
        batch.read(segment, bytes, |words| to.copy_from_slice(&bytemuck::cast_slice(words)[..to.len()])).await?;
        batch.end();
        Ok(())
    }
}
