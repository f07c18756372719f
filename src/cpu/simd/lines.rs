//! The kernels' steps for a tile that the reader folds in lines.

use super::along::RunFold;
use super::tables::Ranks;
use crate::cpu::folds::{Fold, Rows};
use crate::cpu::lanes::{LANES, Lane};
use crate::cpu::lines::{Folded, LineReader};
use crate::cpu::window::Window;
use crate::plan::vector::{LONGEST_LINED, LineFold, Lines, STREAMS};

pub struct LineTile<'a, F: Fold> {
    pub fold: F,
    pub lines: &'a Lines,
    pub reader: &'a dyn LineReader<F::Item>,
    pub window: &'a Window,
    pub rows: Rows,
}

impl<F: RunFold> LineTile<'_, F> {
    /// The rows' accumulators lie `step` apart. Each quarter of the rows is a stream.
    #[inline(never)]
    pub fn along(&self, accumulators: &mut [F::Accumulator], step: usize, ranks: &Ranks, folded: &mut Folded<F::Item>) {
        // A batch is still in the cache when one of its rows is looked at again.
        let (quarter, batch) = (self.rows.count / STREAMS, (LONGEST_LINED as usize / self.window.lanes).max(1));
        let mut top = 0;
        while top < self.rows.count {
            let (count, streams) =
                if top < quarter { (batch.min(quarter - top), STREAMS) } else { (self.rows.count - top, 1) };
            let apart = (streams > 1).then_some(quarter as i64 * self.window.row_stride);
            self.reader.fold_rows(self.lines.fold, &self.window.part(top, count), apart, folded);
            for (number, &value) in folded.values[..count * streams].iter().enumerate() {
                let row = top + if streams > 1 { number / STREAMS + number % STREAMS * quarter } else { number };
                let rescan = || self.rescan(row, ranks, (folded, number));
                self.fold.see_run(&mut accumulators[row * step], value, self.rows.index(row), ranks, rescan);
            }
            top = if top + count == quarter { quarter * STREAMS } else { top + count };
        }
    }

    #[inline(always)]
    fn rescan(&self, row: usize, ranks: &Ranks, result: (&Folded<F::Item>, usize)) -> i32 {
        let LineFold::ArgExtreme(end) = self.lines.fold else { unreachable!("only an index op looks again") };
        let (at, of_lane) = (self.window.part(row, 1).at, &ranks.of_lane[..self.window.lanes]);
        self.reader.rescan(end, at, of_lane, ranks.is_in_order, result)
    }

    /// `fresh` says that the accumulators hold nothing yet. The rest are as in `AcrossRows`.
    #[inline(never)]
    pub fn across(
        &self,
        accumulators: &mut [F::Accumulator],
        fresh: bool,
        (block, spread_from): (usize, u64),
        scratch: &mut [u64],
        folded: &mut Folded<F::Item>,
    ) {
        let (fold, block) = (self.fold, block.min(self.lines.most_rows as usize));
        let (vectors, tail) = accumulators.as_chunks_mut::<LANES>();
        if fresh {
            tail.fill(fold.empty());
        }
        // Only an index op has its ages set.
        folded.ages.resize(folded.ages.len().max(self.window.lanes), 0);
        for top in (0..self.rows.count).step_by(block) {
            let rows = Rows { count: block.min(self.rows.count - top), first: self.rows.index(top), ..self.rows };
            let (part, spread) = (self.window.part(top, rows.count), rows.count as u64 >= spread_from);
            self.reader.fold_columns(self.lines.fold, &part, spread, scratch, folded);
            let ((values, last_values), (ages, last_ages)) =
                (folded.values[..part.lanes].as_chunks::<LANES>(), folded.ages[..part.lanes].as_chunks::<LANES>());
            for (accumulators, (&values, &ages)) in vectors.iter_mut().zip(values.iter().zip(ages)) {
                let spilled = fold.spill(fold.resume(F::Item::load(values), ages), rows);
                *accumulators = if fresh && top == 0 { spilled } else { fold.merge_four(*accumulators, spilled) };
            }
            for (acc, (&value, &age)) in tail.iter_mut().zip(last_values.iter().zip(last_ages)) {
                fold.see(acc, value, rows.index(rows.count - 1 - age as usize));
            }
        }
    }
}
