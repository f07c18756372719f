//! The vector kernels, and the order in which they get their chance at a layout.

use super::across::Across;
use super::along::Along;
use super::bundled::{Bundled, Runs};
use super::interleaved::Interleaved;
use super::mixed::Mixed;
use super::nest::{Nest, Run};
use super::tile::{LANES, TileShape};
use super::{across, along, bundled, interleaved, mixed};
use crate::plan::choice::Choice;
use crate::plan::loops::Loop;

#[derive(Clone, Debug, PartialEq)]
pub enum Kernel {
    Along(Along),
    Across(Across),
    Interleaved(Interleaved),
    Mixed(Mixed),
    Bundled(Bundled),
}

impl Kernel {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Along(_) => "lanes along a run",
            Self::Across(_) => "lanes across outputs",
            Self::Interleaved(_) => "interleaved outputs",
            Self::Mixed(_) => "mixed lanes",
            Self::Bundled(_) => "bundled runs",
        }
    }

    /// Whether a vector's lanes serve one output. In the other kernels each lane keeps an accumulator of its own.
    pub fn is_along(&self) -> bool {
        matches!(self, Self::Along(_))
    }

    pub fn is_mixed(&self) -> bool {
        matches!(self, Self::Mixed(_))
    }

    pub fn runs(&self) -> Option<Runs> {
        if let Self::Bundled(bundled) = self { Some(bundled.runs) } else { None }
    }

    /// The lanes of a tile that takes this much of the first lane loop.
    pub fn lanes_in(&self, loops: &[Loop], tile: &TileShape, steps: u64) -> u64 {
        if self.is_mixed() { mixed::lanes_in(loops, tile, steps) } else { tile.width(loops) / tile.step * steps }
    }
}

pub fn choose(nest: &Nest<'_>) -> (Choice<Kernel>, TileShape) {
    let runs = nest.runs();
    let Some(innermost) = runs.first() else {
        let tile = TileShape { lanes: 0..0, step: 1, lane_stride: 1, rows: None };
        return (Choice::new(Kernel::Along(Along::new(nest, &tile)), "there is nothing to loop over"), tile);
    };
    let narrow = format!("the fastest loop is only {} wide", nest.width(innermost));
    let mixed = mixed::tile(nest, nest.width(innermost));
    // Mixed lanes need no copy, so they do better if their tile reaches beyond one block.
    let leaves_block = |tile: &TileShape| tile.rows.unwrap_or(tile.lanes.start) + 1 < innermost.start;
    if let Some((bundled, tile)) = bundled::kernel(nest, &runs).filter(|_| !mixed.as_ref().is_some_and(leaves_block)) {
        let reason = format!("{narrow}, in blocks of few rows, so each row of many blocks is laid end to end");
        return (Choice::new(Kernel::Bundled(bundled), reason), tile);
    }
    if let Some(tile) = mixed {
        let lanes = mixed::lanes_in(nest.loops, &tile, tile.step);
        let reason = format!("{narrow}, so the lanes take {lanes} neighbours, kept and reduced alike");
        return (Choice::new(Kernel::Mixed(Mixed::new(nest, &tile)), reason), tile);
    }
    let run = run_for_lanes(nest, &runs);
    let (kernel, tile) = over_run(nest, run);
    let kind = if kernel.is_along() { "reduced" } else { "kept" };
    let reason = match kernel {
        _ if run == innermost => format!("the fastest loop is {kind}"),
        Kernel::Interleaved(_) => {
            format!("{narrow}, and the next output follows at once, so four are transposed into the lanes")
        }
        _ => format!("{narrow}, so the lanes gather along a {kind} loop of {}", nest.width(run)),
    };
    (Choice::new(kernel, reason), tile)
}

/// The innermost run that fills vectors well, or else the widest.
fn run_for_lanes<'a>(nest: &Nest<'_>, runs: &'a [Run]) -> &'a Run {
    let innermost = &runs[0];
    if !nest.reorders {
        return innermost;
    }
    let fills_vectors = |run: &&Run| {
        let is_wide =
            nest.width(run) > nest.tuning.narrow && !(*run == innermost && interleaved::beats_along(nest, runs));
        is_wide || (!nest.loops[run.start].reduced && nest.width(run).is_multiple_of(LANES))
    };
    runs.iter().find(fills_vectors).or_else(|| runs.iter().rev().max_by_key(|run| nest.width(run))).unwrap_or(innermost)
}

fn over_run(nest: &Nest<'_>, run: &Run) -> (Kernel, TileShape) {
    if nest.loops[run.start].reduced {
        let tile = along::tile(nest, run);
        return (Kernel::Along(Along::new(nest, &tile)), tile);
    }
    match interleaved::tile(nest, run) {
        // Rows that must be turned round for their ties no longer lie in order, and are gathered instead.
        Some(tile) if !tile.rows.is_some_and(|rows| nest.is_against_ties(rows)) => {
            (Kernel::Interleaved(Interleaved::NEW), tile)
        }
        tile => {
            let tile = tile.unwrap_or_else(|| across::tile(nest, run));
            (Kernel::Across(Across::new(nest, &tile)), tile)
        }
    }
}
