//! Copies a window whose lanes are not neighbours into rows whose lanes are.

use bytemuck::Pod;

use super::folds::each_lane;
use super::reader::Window;
use super::shuffles::{of_pairs, transposed};

pub fn gather<T: Pod>(from: &[T], window: &Window, tile: &mut [T], pitch: usize) {
    let done = match (bytemuck::try_cast_slice(from), size_of::<T>() == size_of::<u32>() && window.lane_stride > 1) {
        (Ok(words), true) => gather_words(words, window, bytemuck::cast_slice_mut(tile), pitch),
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

/// Gathers as many whole vectors of lanes as shuffles can, and says how many lanes that was.
fn gather_words(from: &[u32], window: &Window, tile: &mut [u32], pitch: usize) -> usize {
    let (at, stride) = (window.at as usize, window.lane_stride as usize);
    // Vector loads read past the elements that they are for, so they stop short of the buffer's end.
    let vectors = |start: usize, overhang: usize| {
        if (start as u64 + (window.lanes * stride + overhang) as u64) <= from.len() as u64 {
            return window.lanes / 4;
        }
        ((from.len() - start).saturating_sub(overhang) / stride).min(window.lanes) / 4
    };
    if window.row_stride == 1 && window.rows > 1 {
        let vectors = vectors(at, window.rows + 3);
        for first in (0..window.rows).step_by(4) {
            let (from, tile) = (&from[at + first..], &mut tile[first * pitch..]);
            match window.rows - first {
                1 => transpose::<1>(from, stride, vectors, tile, pitch),
                2 => transpose::<2>(from, stride, vectors, tile, pitch),
                3 => transpose::<3>(from, stride, vectors, tile, pitch),
                _ => transpose::<4>(from, stride, vectors, tile, pitch),
            }
        }
        4 * vectors
    } else {
        let vectors = vectors(at.max(window.part(window.rows - 1, 1).at as usize), 0);
        let whole = Window { lanes: 4 * vectors, ..*window };
        match stride {
            2 => pick_rows(from, &whole, 2, tile, pitch, |span| of_pairs(span)[0]),
            _ => pick_rows(from, &whole, stride, tile, pitch, |span| each_lane(|lane| span[lane * stride])),
        }
        whole.lanes
    }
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
            targets.iter_mut().zip([a, b, c, d]).for_each(|(items, span)| items[vector] = pick(span));
        }
    }
    for (row, items) in (window.rows / 4 * 4..).zip(rows) {
        items.iter_mut().zip(spans(row)).for_each(|(items, span)| *items = pick(span));
    }
}

/// Loads the first four rows of each of four lanes, which are neighbours, and stores `ROWS` of them as vectors.
#[inline(always)]
fn transpose<const ROWS: usize>(from: &[u32], stride: usize, vectors: usize, tile: &mut [u32], pitch: usize) {
    let mut rows = tile.chunks_exact_mut(pitch).map(|row| &mut row.as_chunks_mut::<4>().0[..vectors]);
    let mut rows: [_; ROWS] = std::array::from_fn(|_| rows.next().unwrap_or_default());
    for vector in 0..vectors {
        let span = &from[4 * vector * stride..][..3 * stride + 4];
        let columns = transposed(each_lane(|lane| each_lane(|row| span[lane * stride..][..4][row])));
        rows.iter_mut().zip(columns).for_each(|(row, lanes)| row[vector] = lanes);
    }
}
