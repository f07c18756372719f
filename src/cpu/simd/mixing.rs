//! Lanes that lie over kept and reduced loops alike. These tables, the same for every tile, sort them out again.

use super::watch::Watch;
use crate::cpu::folds::{Fold, each_lane};
use crate::cpu::lanes::LANES;
use crate::plan::StridelabPlan;
use crate::problem::Problem;
use crate::walk::Probe;

pub struct Mixing {
    /// The first lane of each output, in the order of their cells.
    outputs: Vec<i32>,
    /// How far each of an output's lanes is from its first, and how much higher its indices are.
    shares: Vec<i32>,
    indices: Vec<i32>,
}

impl Mixing {
    pub fn new(problem: &Problem, plan: &StridelabPlan) -> Self {
        Self {
            outputs: plan.over_lanes(false, &|each| each.stride),
            shares: plan.over_lanes(true, &|each| each.stride),
            indices: plan.over_lanes(true, &|each| each.logical * problem.index_direction()),
        }
    }

    /// How much higher a lane's indices are than those of its row.
    pub fn index_of(&self, lane: usize) -> i32 {
        let is_its_share = |share: &i32| self.outputs.binary_search(&(lane as i32 - share)).is_ok();
        self.shares.iter().position(is_its_share).map_or(0, |place| self.indices[place])
    }

    /// Merges what a tile's lanes have found into the cells of their outputs.
    #[inline(never)]
    pub fn sort_out<F: Fold, P: Probe>(&self, fold: &F, lanes: &[F::Cell], cells: &mut [F::Cell], watch: Watch<'_, P>) {
        // The last strip may be narrower.
        let present = |table: &[i32]| table.partition_point(|&lane| (lane as usize) < lanes.len());
        let outputs = &self.outputs[..present(&self.outputs)];
        let shares = || self.shares[..present(&self.shares)].iter().zip(&self.indices);
        let ((fours, rest), (four_cells, rest_cells)) =
            (outputs.as_chunks::<LANES>(), cells[..outputs.len()].as_chunks_mut());
        for (&share, &index) in shares() {
            let lanes = &lanes[share as usize..];
            for (cells, firsts) in four_cells.iter_mut().zip(fours) {
                let parts = match lanes[firsts[0] as usize..].first_chunk() {
                    Some(&neighbours) if firsts[3] - firsts[0] == 3 => neighbours,
                    _ => each_lane(|lane| lanes[firsts[lane] as usize]),
                };
                let parts = fold.moved_four(parts, index);
                *cells = fold.merge_four(*cells, parts);
                watch.sorted(fold, firsts, &parts, cells);
            }
        }
        for (cell, &first) in rest_cells.iter_mut().zip(rest) {
            for (&share, &index) in shares() {
                let part = fold.moved(lanes[(first + share) as usize], index);
                *cell = fold.merge(*cell, part);
                watch.sorted(fold, &[first], &[part], &[*cell]);
            }
        }
    }
}
