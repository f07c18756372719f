//! How kernels get elements: one at a time, or a tile at a time, gathered and converted only where needed.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::conversion::Conversion;
use super::gather::gather;

const PADDING: usize = 16;

/// The distance between rows. Those a multiple of `crowded` apart would compete for a few places in the cache.
pub fn padded(length: usize, crowded: usize) -> usize {
    if length.is_multiple_of(crowded) { length + PADDING } else { length }
}

fn pitch(lanes: usize) -> usize {
    padded(lanes, 256)
}

/// Where a tile lies in the buffer.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub at: i64,
    pub lanes: usize,
    pub lane_stride: i64,
    pub rows: usize,
    pub row_stride: i64,
}

impl Window {
    /// `count` of the rows, from `first`.
    #[inline(always)]
    pub fn part(&self, first: usize, count: usize) -> Self {
        Self { at: self.at + first as i64 * self.row_stride, rows: count, ..*self }
    }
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

    /// Rows that have the same sums as the window's, and their length, which may be less.
    fn load_to_add<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> (Tile<'a, T>, usize) {
        (self.load(window, scratch), window.lanes)
    }

    /// The most scratch that loading this window, or any part of it, takes.
    fn scratch_words(&self, window: &Window) -> usize;
}

fn room_for<T>(window: &Window) -> usize {
    ((window.lanes + PADDING) * window.rows * size_of::<T>()).div_ceil(size_of::<u64>())
}

/// Takes room for a dense tile from the front of the scratch.
fn claim<'a, T: Pod>(scratch: &'a mut [u64], window: &Window) -> (&'a mut [T], &'a mut [u64]) {
    let count = pitch(window.lanes) * window.rows;
    let (claimed, rest) = scratch.split_at_mut((count * size_of::<T>()).div_ceil(size_of::<u64>()));
    (&mut bytemuck::cast_slice_mut(claimed)[..count], rest)
}

impl<T: Pod + Sync> Reader<T> for &[T] {
    #[inline(always)]
    fn get(&self, at: i64) -> T {
        self[at as usize]
    }

    fn load<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> Tile<'a, T> {
        if window.lane_stride == 1 {
            return Tile { items: self, first: window.at as usize, pitch: window.row_stride as isize };
        }
        let (tile, _) = claim(scratch, window);
        gather(self, window, tile, pitch(window.lanes));
        Tile::dense(tile, window.lanes)
    }

    fn scratch_words(&self, window: &Window) -> usize {
        if window.lane_stride == 1 { 0 } else { room_for::<T>(window) }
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
        let (tile, _) = claim(scratch, window);
        for (row, lanes) in tile.chunks_exact_mut(pitch(window.lanes)).enumerate() {
            (0..window.lanes as i64)
                .zip(lanes)
                .for_each(|(lane, item)| *item = self.0(window.part(row, 1).at + lane * window.lane_stride));
        }
        Tile::dense(tile, window.lanes)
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

    fn load_to_add<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> (Tile<'a, B>, usize) {
        let Some(run_adding) = self.map.adding() else { return (self.load(window, scratch), window.lanes) };
        let (tile, rest) = claim::<B>(scratch, window);
        let (source, mut length) = (self.inner.load(window, rest), 0);
        for (row, items) in tile.chunks_exact_mut(pitch(window.lanes)).enumerate() {
            length = run_adding(source.lanes(row, 0, window.lanes), items);
        }
        (Tile::dense(tile, window.lanes), length)
    }

    fn scratch_words(&self, window: &Window) -> usize {
        room_for::<B>(window) + self.inner.scratch_words(window)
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
}
