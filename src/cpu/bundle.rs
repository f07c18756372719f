//! Lays the same row of many small blocks end to end. It moves whole vectors, and each run overwrites what the one
//! before it has moved too much.

use super::memory::{Memory, Reach, store};
use super::window::Window;
use crate::plan::vector::{MOVE_BYTES, Runs};

/// One loop of the copy, in bytes.
#[derive(Clone, Copy)]
struct Moves {
    count: usize,
    from: i64,
    to: isize,
}

/// Elements have `size` bytes, and the tile's rows lie `pitch` elements apart.
#[inline(never)]
pub fn bundle(from: &[u8], size: usize, window: &Window, runs: Runs, tile: &mut [u8], pitch: usize) {
    let (at, run) = (window.at * size as i64, runs.length * size);
    let blocks = Moves { count: window.lanes / runs.length, from: runs.stride * size as i64, to: run as isize };
    let rows = Moves { count: window.rows, from: window.row_stride * size as i64, to: (pitch * size) as isize };
    // A run's last move goes first, so that it comes before the next run's first in any order of the loops.
    let last = (run - 1) / MOVE_BYTES * MOVE_BYTES;
    let within = Moves { count: last / MOVE_BYTES + 1, from: -(MOVE_BYTES as i64), to: -(MOVE_BYTES as isize) };
    let reach = [blocks, rows]
        .iter()
        .fold(Reach(0, last as i64), |reach, each| reach.from(0, each.from * (each.count as i64 - 1)));
    assert!((rows.count - 1) * pitch * size + (blocks.count - 1) * run + last + MOVE_BYTES <= tile.len());
    if !from.holds(reach.from(at, 0)) {
        return exactly(from, at, [blocks, rows], run, tile);
    }
    let [outer, middle, inner] = match within.count {
        count if count > blocks.count.max(rows.count) => [blocks, rows, within],
        _ if rows.count > blocks.count => [blocks, within, rows],
        _ => [rows, within, blocks],
    };
    for turn in 0..outer.count {
        for step in 0..middle.count {
            let mut at = at + last as i64 + turn as i64 * outer.from + step as i64 * middle.from;
            let mut to = last.wrapping_add_signed(turn as isize * outer.to + step as isize * middle.to);
            for _ in 0..inner.count {
                #[expect(unsafe_code, reason = "two bounds checks would take longer than the move")]
                // SAFETY: Every move lies within the reach that `from` holds, and ends where the assertion says or sooner.
                unsafe {
                    store(tile, to, from.vector(at));
                }
                (at, to) = (at + inner.from, to.wrapping_add_signed(inner.to));
            }
        }
    }
}

/// At the buffer's end there is nothing to read past a run.
#[cold]
fn exactly(from: &[u8], at: i64, [blocks, rows]: [Moves; 2], run: usize, tile: &mut [u8]) {
    for block in 0..blocks.count {
        for row in 0..rows.count {
            let at = (at + block as i64 * blocks.from + row as i64 * rows.from) as usize;
            tile[block * run + row * rows.to as usize..][..run].copy_from_slice(&from[at..][..run]);
        }
    }
}
