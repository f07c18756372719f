//! The kernel for a narrow reduced axis with no gaps, such as the channels of pixels. It loads each of four
//! outputs' elements as a vector and transposes them in registers, so that the lanes run across the outputs.

use super::across::Across;
use super::watch::Watch;
use crate::cpu::folds::{Fold, Rows, each_lane};
use crate::cpu::gather::transposed;
use crate::cpu::lanes::{LANES, Lane};
use crate::cpu::reader::Window;
use crate::walk::{Combining, Probe, Reading};

pub const WIDEST: usize = 16;

impl Window {
    /// Whether each lane's rows are neighbours, and the next lane's follow at once.
    pub fn is_interleaved(&self) -> bool {
        self.row_stride == 1 && self.lane_stride == self.rows as i64 && (2..=WIDEST).contains(&self.rows)
    }
}

impl<F: Fold> Across<'_, F> {
    #[inline(never)]
    pub fn reduce_interleaved<P: Probe>(
        &mut self,
        cells: &mut [F::Cell],
        window: &Window,
        rows: Rows,
        fresh: bool,
        watch: Watch<'_, P>,
    ) {
        let (fold, width) = (self.fold, rows.count);
        let whole = Window { lanes: window.lanes * width, lane_stride: 1, rows: 1, ..*window };
        let items = self.reader.load(&whole, self.scratch).lanes(0, 0, whole.lanes);
        let (vectors, tail) = cells.as_chunks_mut::<LANES>();
        // The last output's last load may reach past its own elements.
        let reach = (LANES - 1) * width + width.next_multiple_of(LANES);
        let mut padded;
        for (place, cells) in vectors.iter_mut().enumerate() {
            let (mut span, watch) = (&items[place * LANES * width..], watch.moved(0, place * LANES));
            if span.len() < reach {
                padded = [span[0]; LANES * WIDEST];
                padded[..span.len()].copy_from_slice(span);
                span = &padded;
            }
            let load =
                |row: usize| transposed(each_lane(|lane| each_lane(|step| span[lane * width + row..][..LANES][step])));
            let mut columns = load(0);
            let (mut lanes, mut row) = (fold.start(F::Item::load(columns[0])), 0);
            loop {
                for (step, &x) in columns.iter().enumerate() {
                    if row + step < width {
                        lanes = fold.absorb(lanes, F::Item::load(x));
                        let so_far = || fold.spill(lanes, Rows { count: row + step + 1, ..rows });
                        watch.moved(row + step, 0).read(&fold, Reading::Across, LANES, so_far);
                    }
                }
                row += LANES;
                if row >= width {
                    break;
                }
                columns = load(row);
            }
            let spilled = fold.spill(lanes, rows);
            *cells = if fresh { spilled } else { fold.merge_spill(*cells, spilled) };
            watch.combine(&fold, Combining::Spill, || (spilled, *cells));
        }
        for (lane, cell) in (vectors.len() * LANES..).zip(tail) {
            if fresh {
                *cell = fold.empty();
            }
            for (row, &x) in items[lane * width..][..width].iter().enumerate() {
                fold.see(cell, x, rows.index(row as i32));
                watch.moved(row, lane).read(&fold, Reading::Tail, 1, || [*cell]);
            }
        }
    }
}
