//! How much of each loop a chunk takes.

use super::kernel::Kernel;
use super::nest::Nest;
use super::tile::TileShape;
use crate::job::Operand;
use crate::plan::tuning::{ChunkTuning, VectorTuning};

/// The outputs in a row that fill a cache line, and the multiple that keeps a cut from leaving a vector tail.
const LINE: u64 = 16;
/// Enough chunks that the threads finish at nearly the same time.
const PLENTY: u64 = 16;

/// Whether the array has plenty even of large chunks.
pub fn is_large(nest: &Nest<'_>) -> bool {
    nest.job.view.count() >= PLENTY * nest.tuning.chunk.large_elements
}

/// Starts from one tile, and grows from the innermost loop outwards until the outputs or the elements reach their budget.
pub fn chunk_shape(nest: &Nest<'_>, kernel: &Kernel, tile: &TileShape) -> Vec<u64> {
    let ChunkTuning { elements, large_elements, .. } = nest.tuning.chunk;
    let budget = if is_large(nest) { large_elements } else { elements };
    let mut shape = Shape { nest, tile, budget, sizes: vec![1; nest.loops.len()] };
    let settled = shape.take_tile(kernel);
    shape.take_whole_output_lines(kernel.is_along());
    (0..nest.loops.len()).rev().filter(|&place| Some(place) != settled).for_each(|place| shape.grow(place));
    shape.sizes
}

/// The smallest chunk that the kernel does well on.
pub fn least_shape(nest: &Nest<'_>, kernel: &Kernel, tile: &TileShape) -> Vec<u64> {
    let mut shape = Shape { nest, tile, budget: 0, sizes: vec![1; nest.loops.len()] };
    shape.take_tile(kernel);
    shape.sizes
}

/// Halves a chunk, outermost loop first, until there are enough of them for a large machine.
pub fn refine(nest: &Nest<'_>, kernel: &Kernel, tile: &TileShape, sizes: &mut [u64]) {
    let ChunkTuning { thread_share, ample, .. } = nest.tuning.chunk;
    let (wanted, least) = (ample.min(nest.job.view.count() / thread_share), least_shape(nest, kernel, tile));
    let chunks =
        |sizes: &[u64]| nest.loops.iter().zip(sizes).map(|(each, size)| each.size.div_ceil(*size)).product::<u64>();
    while chunks(sizes) < wanted {
        let halved = |place: usize| {
            // Whole tiles, and whole fours of their rows.
            let unit = least[place] * if sizes[place] >= 8 * least[place] { 4 } else { 1 };
            Some((place, sizes[place].div_ceil(2).next_multiple_of(unit))).filter(|&(_, half)| half < sizes[place])
        };
        let Some((place, half)) = (0..sizes.len()).find_map(halved) else { return };
        sizes[place] = half;
    }
}

struct Shape<'a> {
    nest: &'a Nest<'a>,
    tile: &'a TileShape,
    /// In elements.
    budget: u64,
    sizes: Vec<u64>,
}

impl Shape<'_> {
    /// Gives the loop that should grow no further, if there is one.
    fn take_tile(&mut self, kernel: &Kernel) -> Option<usize> {
        self.take_lanes();
        match kernel {
            Kernel::Along(_) | Kernel::Across(_) | Kernel::Bundled(_) => {}
            Kernel::Interleaved(_) => self.take_all_rows(),
            Kernel::Mixed(_) => return Some(self.take_deep_rows()),
        }
        None
    }

    fn take_lanes(&mut self) {
        for place in self.tile.lanes.clone() {
            self.sizes[place] =
                if place == self.tile.lanes.start { self.tile.step } else { self.nest.loops[place].size };
        }
    }

    fn take_all_rows(&mut self) {
        if let Some(rows) = self.tile.rows {
            self.sizes[rows] = self.nest.loops[rows].size;
        }
    }

    /// Sorting mixed lanes out costs a merge for each of them, so a tile goes as deep as a chunk allows. Gives the loop.
    fn take_deep_rows(&mut self) -> usize {
        let (place, lanes) = (self.tile.rows.unwrap_or(self.tile.lanes.start), self.sizes.iter().product::<u64>());
        let (size, row) = (self.nest.loops[place].size, self.sizes[place]);
        let rows = (self.budget / lanes).max(self.nest.tuning.mixed.rows).min(self.nest.tuning.block);
        self.sizes[place] = size.div_ceil(size.div_ceil(row * rows)).next_multiple_of(row * 4).min(size);
        place
    }

    /// Where the output's fastest loop is not the input's, a chunk still takes enough of it to write whole lines.
    fn take_whole_output_lines(&mut self, is_along: bool) {
        let (loops, tuning) = (self.nest.loops, self.nest.tuning.chunk);
        let Some(place) = loops.iter().position(|each| each.strides[Operand::Output].abs() == 1) else { return };
        // Beside long runs the writes hardly count, and more chunks share better.
        let fitting = if is_along { tuning.large_elements / self.tile.width(loops) } else { u64::MAX };
        let wanted = (2 * LINE).min(tuning.outputs / LINE).min(fitting).max(1);
        self.sizes[place] = self.sizes[place].max(loops[place].size.min(wanted));
    }

    /// Cuts the loop into even parts, as large as there is room for.
    fn grow(&mut self, place: usize) {
        let (whole, most) = (self.nest.loops[place].size, self.room_along(place).max(self.sizes[place]));
        let even = whole.div_ceil(whole.div_ceil(most));
        // Vectors take four lanes at a time, and a tile four rows.
        let goes_by_fours = self.tile.lanes.start == place || self.tile.rows == Some(place);
        let multiple = match most {
            _ if most >= 4 * LINE => LINE,
            4.. if goes_by_fours => 4,
            _ => 1,
        };
        self.sizes[place] = even.max(self.sizes[place]).next_multiple_of(multiple).min(whole);
    }

    fn room_along(&self, place: usize) -> u64 {
        let (loops, VectorTuning { block, chunk, .. }) = (self.nest.loops, self.nest.tuning);
        let others = |reduced: bool| -> u64 {
            let side = (0..loops.len()).filter(|&other| other != place && loops[other].reduced == reduced);
            side.map(|other| self.sizes[other]).product()
        };
        let (outputs, depth) = (others(false), others(true));
        let room = self.budget / (outputs * depth);
        // Partial results cost a merge for each output, so a chunk goes at least one block deep, unless that
        // would make it too long to cancel in good time.
        let least_depth = block.min(2 * LINE * chunk.elements / outputs);
        if loops[place].reduced { room.max(least_depth / depth) } else { room.min(chunk.outputs / outputs) }
    }
}
