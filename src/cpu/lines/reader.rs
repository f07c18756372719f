//! Gives a buffer both ways to be read, and picks the instructions for its lines.

use fearless_simd::{Level, dispatch};

use super::columns::Columns;
use super::folded::{Folded, LineReader};
use super::formats::Format;
use super::rows::{Rows, rescan};
use crate::cpu::reader::{Reader, Tile, load_from};
use crate::cpu::window::Window;
use crate::job::Data;
use crate::ops::End;
use crate::plan::Chunk;
use crate::plan::vector::LineFold;

/// A reader of lanes, with the buffer that it reads if all of that may be read.
pub struct Lined<'a, F: Format, R> {
    lanes: R,
    buffer: Option<Buffer<'a, F>>,
}

struct Buffer<'a, F: Format> {
    elements: &'a [F::Word],
    level: Level,
}

impl<'a, F: Format, R> Lined<'a, F, R> {
    pub fn new(lanes: R, whole: Option<Data<'a>>) -> Self {
        Self { lanes, buffer: whole.map(|data| Buffer { elements: data.elements(), level: Level::new() }) }
    }
}

impl<F: Format, R: Reader<F::Lane>> Reader<F::Lane> for Lined<'_, F, R> {
    #[inline(always)]
    fn get(&self, at: i64) -> F::Lane {
        self.lanes.get(at)
    }

    fn load<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> Tile<'a, F::Lane> {
        self.lanes.load(window, scratch)
    }

    fn scratch_words(&self, window: &Window) -> usize {
        self.lanes.scratch_words(window)
    }

    fn stage(&self, chunk: &Chunk, scratch: &mut [u64]) {
        self.lanes.stage(chunk, scratch);
    }

    fn as_lines(&self) -> Option<&dyn LineReader<F::Lane>> {
        self.buffer.as_ref().map(|buffer| buffer as _)
    }
}

impl<F: Format> LineReader<F::Lane> for Buffer<'_, F> {
    fn fold_rows(&self, fold: LineFold, window: &Window, apart: Option<i64>, folded: &mut Folded<F::Lane>) {
        let elements = self.elements;
        dispatch!(self.level, simd => {
            let rows = Rows::<_, F> { simd, elements, window, apart };
            match fold {
                LineFold::Sum => rows.add(folded),
                LineFold::Extreme(end) | LineFold::ArgExtreme(end) => rows.search(end, folded),
            }
        });
    }

    fn rescan(&self, end: End, at: i64, ranks: &[i32], is_in_order: bool, result: (&Folded<F::Lane>, usize)) -> i32 {
        let (row, key) = (&self.elements[at as usize..][..ranks.len()], bytemuck::cast_slice(&result.0.keys)[result.1]);
        dispatch!(self.level, simd => rescan::<_, F>(simd, (end, key), row, ranks, is_in_order))
    }

    fn fold_columns(
        &self,
        fold: LineFold,
        window: &Window,
        spread: bool,
        scratch: &mut [u64],
        folded: &mut Folded<F::Lane>,
    ) {
        let (tile, Window { lanes, rows, .. }) = (load_from(self.elements, window, scratch), *window);
        dispatch!(self.level, simd => {
            let columns = Columns::<_, F> { simd, tile, lanes, rows, spread };
            match fold {
                LineFold::Sum => columns.add(folded),
                LineFold::Extreme(end) => columns.search::<false>(end, folded),
                LineFold::ArgExtreme(end) => columns.search::<true>(end, folded),
            }
        });
    }
}
