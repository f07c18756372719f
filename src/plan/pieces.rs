//! How much of each loop a piece of Stridelab's plan takes.

use super::{Direction, Loop, Tiling, Tuning};
use crate::problem::Problem;

/// The outputs in a row that fill a cache line, and the multiple that keeps a cut from leaving a vector tail.
const LINE: u64 = 16;
/// Enough pieces that the threads finish at nearly the same time.
const PLENTY: u64 = 16;

/// The same kind of tile but wider, and its tuning. Memory takes a while to get each stream up to speed, so a large
/// array that needs no room for converted elements is best read in longer ones.
pub fn stretched(loops: &[Loop], usual: &Tiling, problem: &Problem, tuning: &Tuning) -> Option<(Tiling, Tuning)> {
    if !is_plentiful(loops, tuning) || !problem.is_read_in_place() || !(usual.streamed || usual.interleaved) {
        return None;
    }
    let stretch = (tuning.stretch / (problem.dtype.size() as u64 / 4)).max(1);
    let wider = match usual.direction.value {
        Direction::Along => Tuning { tile: tuning.tile * stretch * tuning.stretch, ..tuning.clone() },
        Direction::Across => Tuning { strip: tuning.strip * stretch, panel: tuning.panel * stretch, ..tuning.clone() },
    };
    let tiling = Tiling::new(loops, problem, &wider);
    let blocks = blocks(loops, &tiling, &wider);
    let outputs: u64 = loops.iter().zip(&blocks).filter(|(each, _)| !each.reduced).map(|(_, block)| block).product();
    let kind = |tiling: &Tiling| (tiling.direction.value, tiling.mixed, tiling.interleaved);
    let repays = match usual.direction.value {
        Direction::Along => tiling.rows.is_none_or(|rows| blocks[rows] >= 4),
        // A run that is its own rows is one stream at any width.
        Direction::Across => usual.rows.is_some() && tiling.rows == usual.rows && outputs <= 2 * wider.panel,
    };
    let stays_small = blocks.iter().product::<u64>() <= 2 * tuning.large_piece;
    (kind(&tiling) == kind(usual) && repays && stays_small).then_some((tiling, wider))
}

fn is_plentiful(loops: &[Loop], tuning: &Tuning) -> bool {
    loops.iter().fold(1, |count: u64, each| count.saturating_mul(each.size)) >= PLENTY * tuning.large_piece
}

/// Fills a piece from the innermost loop outwards, until its outputs or its elements reach their budget.
pub fn blocks(loops: &[Loop], tiling: &Tiling, tuning: &Tuning) -> Vec<u64> {
    let along = tiling.direction.value == Direction::Along;
    let piece = if is_plentiful(loops, tuning) { tuning.large_piece } else { tuning.piece };
    let mut blocks = vec![1; loops.len()];
    for place in tiling.lanes.clone() {
        blocks[place] = if place == tiling.lanes.start { tiling.step } else { loops[place].size.max(1) };
    }
    if let Some(rows) = tiling.rows.filter(|_| tiling.interleaved) {
        blocks[rows] = loops[rows].size;
    }
    if tiling.mixed {
        // Sorting the lanes out costs a merge for each of them, so a tile goes as deep as a piece allows.
        let (place, lanes) = (tiling.rows.unwrap_or(tiling.lanes.start), blocks.iter().product::<u64>());
        let (size, row) = (loops[place].size, blocks[place]);
        let tiles = size.div_ceil(row * (piece / lanes).max(tuning.mixed_rows).min(tuning.block));
        blocks[place] = size.div_ceil(tiles).next_multiple_of(row * 4).min(size);
    }
    // Where the output's fastest loop is not the input's, a panel still takes enough of it to write whole lines.
    if let Some(place) = loops.iter().position(|each| !each.reduced && each.logical.abs() == 1) {
        // Beside long runs the writes hardly count, and more pieces share better.
        let fitting = if along { tuning.large_piece / tiling.width(loops).max(1) } else { u64::MAX };
        let wanted = (2 * LINE).min(tuning.panel / LINE).min(fitting).max(1);
        blocks[place] = blocks[place].max(loops[place].size.clamp(1, wanted));
    }
    for (place, each) in loops.iter().enumerate().rev() {
        if tiling.mixed && place == tiling.rows.unwrap_or(tiling.lanes.start) {
            continue;
        }
        let others = |reduced: bool| -> u64 {
            let side = (0..loops.len()).filter(|&other| other != place && loops[other].reduced == reduced);
            side.map(|other| blocks[other]).product()
        };
        let (outputs, depth) = (others(false), others(true));
        let room = piece / (outputs * depth);
        // Partial results cost a merge for each output, so a piece goes at least one block deep, unless that
        // would make it too long to cancel in good time.
        let least_depth = tuning.block.min(2 * LINE * tuning.piece / outputs);
        let most = if each.reduced { room.max(least_depth / depth) } else { room.min(tuning.panel / outputs) };
        let most = most.max(blocks[place]);
        let even = each.size.div_ceil(each.size.div_ceil(most).max(1));
        // Vectors take four lanes at a time, and a tile four rows.
        let fours = (tiling.lanes.start == place || tiling.rows == Some(place)) && most >= 4;
        let aligned = even.max(blocks[place]).next_multiple_of(if most >= 4 * LINE {
            LINE
        } else if fours {
            4
        } else {
            1
        });
        blocks[place] = aligned.min(each.size).max(1);
    }
    blocks
}
