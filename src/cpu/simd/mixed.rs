//! The last step for mixed lanes, which go down their rows as lanes across outputs do.

use super::tables::LaneMap;
use super::watch::Watch;
use crate::cpu::folds::Fold;
use crate::cpu::lanes::{LANES, each_lane};
use crate::walk::Probe;

impl LaneMap {
    /// Merges what a tile's lanes have found into the accumulators of their outputs.
    #[inline(never)]
    pub fn sort_out<F: Fold, P: Probe>(
        &self,
        fold: &F,
        lanes: &[F::Accumulator],
        accumulators: &mut [F::Accumulator],
        watch: Watch<'_, P>,
    ) {
        // The last tile may be narrower.
        let present = |table: &[i32]| table.partition_point(|&lane| (lane as usize) < lanes.len());
        let outputs = &self.outputs[..present(&self.outputs)];
        let shares = || self.shares[..present(&self.shares)].iter().zip(&self.indices);
        let ((fours, rest), (four_accumulators, other_accumulators)) =
            (outputs.as_chunks::<LANES>(), accumulators[..outputs.len()].as_chunks_mut());
        for (&share, &index) in shares() {
            let lanes = &lanes[share as usize..];
            for (accumulators, firsts) in four_accumulators.iter_mut().zip(fours) {
                let parts = match lanes[firsts[0] as usize..].first_chunk() {
                    Some(&neighbours) if firsts[3] - firsts[0] == 3 => neighbours,
                    _ => each_lane(|lane| lanes[firsts[lane] as usize]),
                };
                let parts = fold.moved_four(parts, index);
                *accumulators = fold.merge_four(*accumulators, parts);
                watch.sorted(fold, firsts, &parts, accumulators);
            }
        }
        for (acc, &first) in other_accumulators.iter_mut().zip(rest) {
            for (&share, &index) in shares() {
                let part = fold.moved(lanes[(first + share) as usize], index);
                *acc = fold.merge(*acc, part);
                watch.sorted(fold, &[first], &[part], &[*acc]);
            }
        }
    }
}
