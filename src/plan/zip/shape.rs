//! The shape of a tile. Memory is quick only in long runs, so a tile grows wherever that saves the most of them.

use crate::job::Operand;
use crate::plan::loops::Loop;

/// How many accumulators cost as much to merge as one run costs to start.
const ACCUMULATORS_IN_A_RUN: f64 = 32.0;
/// A cut at a multiple of this leaves whole vectors of any type.
const WIDEST_VECTOR: u64 = 16;

/// Grows `start` to about `budget` elements, with the `followed` operands in mind.
pub fn grow_tile(loops: &[Loop], start: Vec<u64>, followed: &[Operand], budget: u64) -> Vec<u64> {
    let orders: Vec<_> = followed.iter().map(|&operand| fastest_first(loops, operand)).collect();
    let mut shape = start.clone();
    while 2 * shape.iter().product::<u64>() <= budget {
        // Among equals the first counts, which is the innermost.
        let cut = (0..loops.len()).rev().filter(|&place| shape[place] < loops[place].size);
        let costs = cut.map(|place| (cost(loops, &doubled(&shape, place), &orders), place));
        let Some((_, place)) = costs.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        shape[place] = if loops[place].size <= 3 * shape[place] { loops[place].size } else { 2 * shape[place] };
    }
    loops.iter().zip(shape).zip(start).map(|((each, size), least)| evened(each.size, size).max(least)).collect()
}

fn doubled(shape: &[u64], place: usize) -> Vec<u64> {
    let mut shape = shape.to_vec();
    shape[place] *= 2;
    shape
}

/// The loops that move an operand.
fn fastest_first(loops: &[Loop], operand: Operand) -> Vec<usize> {
    let mut places: Vec<usize> = (0..loops.len()).filter(|&place| loops[place].strides[operand] != 0).collect();
    places.sort_by_key(|&place| loops[place].strides[operand].abs());
    places
}

/// The runs in a tile, which end where it cuts a loop, and its accumulators if it has any.
fn cost(loops: &[Loop], shape: &[u64], orders: &[Vec<usize>]) -> f64 {
    let runs = |order: &Vec<usize>| {
        let from_cut = order.iter().skip_while(|&&place| shape[place] == loops[place].size);
        from_cut.skip(1).map(|&place| shape[place] as f64).product::<f64>()
    };
    let kept = loops.iter().zip(shape).filter(|(each, _)| !each.reduced).map(|(_, &size)| size as f64);
    let accumulators = if loops.iter().any(|each| each.reduced) { kept.product() } else { 0.0 };
    orders.iter().map(runs).sum::<f64>() + accumulators / ACCUMULATORS_IN_A_RUN
}

/// As many parts as `size` makes of the loop, with no sliver at its end.
fn evened(whole: u64, size: u64) -> u64 {
    if size < 2 * WIDEST_VECTOR || size == whole {
        return size;
    }
    whole.div_ceil(whole.div_ceil(size)).next_multiple_of(WIDEST_VECTOR).min(whole)
}
