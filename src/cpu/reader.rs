//! How kernels get elements: one at a time, or a tile at a time, gathered and converted only where needed.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::bundle::bundle;
use super::conversion::Conversion;
use super::gather::gather;
use super::lines::LineReader;
use super::window::Window;
use crate::plan::Chunk;
use crate::plan::vector::Runs;

const PADDING: usize = 16;

/// The distance between rows. Those a multiple of `crowded` apart would compete for a few places in the cache.
pub fn padded(length: usize, crowded: usize) -> usize {
    if length.is_multiple_of(crowded) { length + PADDING } else { length }
}

fn pitch(lanes: usize) -> usize {
    padded(lanes, 256)
}

/// Rows whose lanes are contiguous.
#[derive(Clone, Copy)]
pub struct Tile<'a, T> {
    items: &'a [T],
    first: usize,
    pitch: isize,
}

impl<'a, T> Tile<'a, T> {
    fn dense(items: &'a [T], lanes: usize) -> Self {
        Self { items, first: 0, pitch: pitch(lanes) as isize }
    }

    #[inline(always)]
    pub fn lanes(&self, row: usize, first: usize, count: usize) -> &'a [T] {
        &self.items[self.first.wrapping_add_signed(row as isize * self.pitch) + first..][..count]
    }
}

pub trait Reader<T>: Sync {
    fn get(&self, at: i64) -> T;

    fn load<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> Tile<'a, T>;

    /// The most scratch that loading this window, or any part of it, takes.
    fn scratch_words(&self, window: &Window) -> usize;

    /// Comes before a chunk's loads. What a reader leaves at the end of the scratch is still there for them.
    fn stage(&self, _chunk: &Chunk, _scratch: &mut [u64]) {}

    /// A quicker way through whole tiles, if the elements are taken as they are.
    fn as_lines(&self) -> Option<&dyn LineReader<T>> {
        None
    }
}

pub fn room_for<T>(window: &Window) -> usize {
    ((window.lanes + PADDING) * window.rows * size_of::<T>()).div_ceil(size_of::<u64>())
}

/// Takes room for a dense tile from the front of the scratch.
fn claim<'a, T: Pod>(scratch: &'a mut [u64], window: &Window) -> (&'a mut [T], &'a mut [u64]) {
    let count = pitch(window.lanes) * window.rows;
    let (claimed, rest) = scratch.split_at_mut((count * size_of::<T>()).div_ceil(size_of::<u64>()));
    (&mut bytemuck::cast_slice_mut(claimed)[..count], rest)
}

/// A tile in the scratch. `fill` is given each run's first offset and its lanes.
#[inline(always)]
pub fn copy_rows<'a, T: Pod>(window: &Window, scratch: &'a mut [u64], fill: impl Fn(i64, &mut [T])) -> Tile<'a, T> {
    let (tile, _) = claim(scratch, window);
    let Runs { length, stride } = window.runs.unwrap_or(Runs { length: window.lanes, stride: 0 });
    for (row, lanes) in tile.chunks_exact_mut(pitch(window.lanes)).enumerate() {
        for (run, lanes) in (0..).zip(lanes[..window.lanes].chunks_mut(length)) {
            fill(window.part(row, 1).at + run * stride, lanes);
        }
    }
    Tile::dense(tile, window.lanes)
}

#[inline(always)]
pub fn load_from<'a, T: Pod>(items: &'a [T], window: &Window, scratch: &'a mut [u64]) -> Tile<'a, T> {
    if window.is_contiguous() {
        return Tile { items, first: window.at as usize, pitch: window.row_stride as isize };
    }
    if let Some(runs) = window.runs {
        // The last move of each row runs over into the padding.
        let (tile, pitch) = (bytemuck::cast_slice_mut(scratch), window.lanes + PADDING);
        bundle(bytemuck::cast_slice(items), size_of::<T>(), window, runs, bytemuck::cast_slice_mut(tile), pitch);
        return Tile { items: tile, first: 0, pitch: pitch as isize };
    }
    let (tile, _) = claim(scratch, window);
    gather(items, window, tile, pitch(window.lanes));
    Tile::dense(tile, window.lanes)
}

impl<T: Pod + Sync> Reader<T> for &[T] {
    #[inline(always)]
    fn get(&self, at: i64) -> T {
        self[at as usize]
    }

    fn load<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> Tile<'a, T> {
        load_from(self, window, scratch)
    }

    fn scratch_words(&self, window: &Window) -> usize {
        if window.is_contiguous() { 0 } else { room_for::<T>(window) }
    }
}

/// A buffer that exists only as a function of the offset, so that a layout of any size can be walked.
pub struct Computed<G>(pub G);

impl<T: Pod, G: Fn(i64) -> T + Sync> Reader<T> for Computed<G> {
    fn get(&self, at: i64) -> T {
        self.0(at)
    }

    #[inline(never)]
    fn load<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> Tile<'a, T> {
        copy_rows(window, scratch, |at, lanes| {
            (0..).zip(lanes).for_each(|(lane, item)| *item = self.0(at + lane * window.lane_stride));
        })
    }

    fn scratch_words(&self, window: &Window) -> usize {
        room_for::<T>(window)
    }
}

/// Another reader's elements, each put through a function.
pub struct Mapped<R, G, A> {
    inner: R,
    map: G,
    from: PhantomData<fn(A)>,
}

impl<R, G, A: Copy> Mapped<R, G, A> {
    pub fn new<B>(inner: R, map: G) -> Self
    where
        R: Reader<A>,
        G: Conversion<A, B>,
    {
        Self { inner, map, from: PhantomData }
    }
}

impl<A: Pod, B: Pod, R: Reader<A>, G: Conversion<A, B>> Reader<B> for Mapped<R, G, A> {
    #[inline(always)]
    fn get(&self, at: i64) -> B {
        self.map.one(self.inner.get(at))
    }

    #[inline(never)]
    fn load<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> Tile<'a, B> {
        let (tile, rest) = claim::<B>(scratch, window);
        let (source, map) = (self.inner.load(window, rest), self.map);
        let pitch = pitch(window.lanes);
        let gapless = pitch == window.lanes && source.pitch == pitch as isize;
        let (run, pitch) = if gapless { (tile.len(), tile.len()) } else { (window.lanes, pitch) };
        for (row, items) in tile.chunks_exact_mut(pitch).enumerate() {
            map.run(source.lanes(row, 0, run), &mut items[..run]);
        }
        Tile::dense(tile, window.lanes)
    }

    fn scratch_words(&self, window: &Window) -> usize {
        room_for::<B>(window) + self.inner.scratch_words(window)
    }

    fn stage(&self, chunk: &Chunk, scratch: &mut [u64]) {
        self.inner.stage(chunk, scratch);
    }
}

impl<T> Reader<T> for Box<dyn Reader<T> + '_> {
    fn get(&self, at: i64) -> T {
        (**self).get(at)
    }

    fn load<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> Tile<'a, T> {
        (**self).load(window, scratch)
    }

    fn scratch_words(&self, window: &Window) -> usize {
        (**self).scratch_words(window)
    }

    fn stage(&self, chunk: &Chunk, scratch: &mut [u64]) {
        (**self).stage(chunk, scratch);
    }
}
