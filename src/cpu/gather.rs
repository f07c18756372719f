//! Copies a window whose lanes are not neighbours into rows whose lanes are.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use wide::u8x16;

use super::lanes::each_lane;
use super::memory::{Memory, Reach};
use super::shuffles::of_pairs;
use super::square::{transposed, unrolled};
use super::window::Window;

pub fn gather<T: Pod>(from: &[T], window: &Window, tile: &mut [T], pitch: usize) {
    let has_columns = window.row_stride == 1 && window.rows > 1;
    let (bytes, size) = (cast_slice(from), size_of::<T>());
    let done = match size {
        _ if window.lane_stride < 2 => 0,
        1 if has_columns => transpose::<16>(bytes, window, cast_slice_mut(tile), pitch),
        2 if has_columns => transpose::<8>(bytes, window, cast_slice_mut(tile), pitch),
        4 if has_columns => transpose::<4>(bytes, window, cast_slice_mut(tile), pitch),
        4 => pick(cast_slice(from), window, cast_slice_mut(tile), pitch),
        _ => 0,
    };
    if done == window.lanes {
        return;
    }
    for (row, items) in tile.chunks_exact_mut(pitch).enumerate() {
        let mut at = (window.part(row, 1).at + done as i64 * window.lane_stride) as usize;
        for item in &mut items[done..window.lanes] {
            *item = from[at];
            at = at.wrapping_add(window.lane_stride as usize);
        }
    }
}

/// Gathers as many whole vectors of 32-bit lanes as it can, and says how many lanes that was.
fn pick(from: &[u32], window: &Window, tile: &mut [u32], pitch: usize) -> usize {
    let (highest, stride) = (window.at.max(window.part(window.rows - 1, 1).at) as usize, window.lane_stride as usize);
    // A vector's span reaches past its last lane, so it stops short of the buffer's end.
    let whole = Window { lanes: ((from.len() - highest) / stride).min(window.lanes) / 4 * 4, ..*window };
    match stride {
        2 => pick_rows(from, &whole, 2, tile, pitch, |span| of_pairs(span)[0]),
        _ => pick_rows(from, &whole, stride, tile, pitch, |span| each_lane(|lane| span[lane * stride])),
    }
    whole.lanes
}

/// Makes each vector of the tile from the span of memory that its four lanes lie in.
#[inline(always)]
fn pick_rows(
    from: &[u32],
    window: &Window,
    stride: usize,
    tile: &mut [u32],
    pitch: usize,
    pick: impl Fn(&[u32]) -> [u32; 4],
) {
    let vectors = window.lanes / 4;
    let spans = |row: usize| from[window.part(row, 1).at as usize..][..4 * stride * vectors].chunks_exact(4 * stride);
    let mut rows = tile.chunks_exact_mut(pitch).map(|items| &mut items.as_chunks_mut::<4>().0[..vectors]);
    // Memory serves four streams faster than one.
    for first in (0..window.rows / 4).map(|quad| 4 * quad) {
        let [a, b, c, d] = each_lane(|row| spans(first + row));
        let mut targets: [_; 4] = std::array::from_fn(|_| &mut rows.next().unwrap_or_default()[..vectors]);
        for (vector, (((a, b), c), d)) in (0..vectors).zip(a.zip(b).zip(c).zip(d)) {
            targets.iter_mut().zip(&[a, b, c, d]).for_each(|(items, span)| items[vector] = pick(span));
        }
    }
    for (row, items) in (window.rows / 4 * 4..).zip(rows) {
        items.iter_mut().zip(spans(row)).for_each(|(items, span)| *items = pick(span));
    }
}

/// For rows that are neighbours: loads a vector of them for each of `LANES` lanes, and transposes the square. Says how
/// many lanes it has done.
#[inline(never)]
fn transpose<const LANES: usize>(from: &[u8], window: &Window, tile: &mut [u8], pitch: usize) -> usize {
    let size = size_of::<u8x16>() / LANES;
    let (from, stride, pitch) = (&from[window.at as usize * size..], window.lane_stride as usize * size, pitch * size);
    // The loads read past the rows that they are for, so they stop short of the buffer's end.
    let squares = (from.len().saturating_sub((window.rows + LANES) * size) / stride).min(window.lanes) / LANES;
    let mut first = 0;
    while squares > 0 && first < window.rows {
        let (from, tile, left) = (&from[first * size..], &mut tile[first * pitch..], window.rows - first);
        // The shuffles for rows that are not wanted are left out.
        first += if left > 4 && LANES > 4 {
            some_rows::<LANES, 8>(from, stride, squares, tile, pitch, left)
        } else {
            some_rows::<LANES, 4>(from, stride, squares, tile, pitch, left)
        };
    }
    squares * LANES
}

/// Stores the first `ROWS` rows of each square, or as many as are `left`. All distances are in bytes.
#[inline(always)]
#[expect(unsafe_code, reason = "a bounds check for every vector halves the speed")]
fn some_rows<const LANES: usize, const ROWS: usize>(
    from: &[u8],
    stride: usize,
    squares: usize,
    tile: &mut [u8],
    pitch: usize,
    left: usize,
) -> usize {
    const BYTES: usize = size_of::<u8x16>();
    assert!(from.holds(Reach(0, (squares * LANES - 1) as i64 * stride as i64)));
    for square in 0..squares {
        let (mut vectors, start) = ([u8x16::splat(0); LANES], square * LANES * stride);
        unrolled!(for lane in LANES => {
            // SAFETY: It holds a vector at every lane's start, as far as the last.
            vectors[lane] = unsafe { from.vector((start + lane * stride) as i64) };
        });
        let vectors = transposed(vectors);
        unrolled!(for row in ROWS.min(LANES).min(left) => {
            tile[row * pitch + square * BYTES..][..BYTES].copy_from_slice(vectors[row].as_array());
        });
    }
    ROWS
}
