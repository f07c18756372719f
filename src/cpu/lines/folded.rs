//! What the kernels may ask of a tile that is read in lines, and what they get.

use crate::cpu::window::Window;
use crate::ops::End;
use crate::plan::vector::LineFold;

/// What is left of some rows or columns. Each vector may be longer than their number.
pub struct Folded<T> {
    /// The sum or the extreme of each.
    pub values: Vec<T>,
    /// How many rows before the last each column's extreme first came.
    pub ages: Vec<i32>,
    /// The extremes as keys, and their rows.
    pub(super) keys: Vec<u64>,
    pub(super) places: Vec<u64>,
}

impl<T> Default for Folded<T> {
    fn default() -> Self {
        Self { values: Vec::new(), ages: Vec::new(), keys: Vec::new(), places: Vec::new() }
    }
}

/// Every window is at least a line wide.
pub trait LineReader<T> {
    /// With `apart`, it reads four such windows that many elements from one another, and their results take turns.
    fn fold_rows(&self, fold: LineFold, window: &Window, apart: Option<i64>, folded: &mut Folded<T>);

    /// Looks at a row again, for the highest of the `ranks` whose element is result `number` of `fold_rows`.
    fn rescan(&self, end: End, at: i64, ranks: &[i32], is_in_order: bool, result: (&Folded<T>, usize)) -> i32;

    /// With `spread`, the four rows that are read together come one from each quarter of the window.
    fn fold_columns(&self, fold: LineFold, window: &Window, spread: bool, scratch: &mut [u64], folded: &mut Folded<T>);
}

/// The front of a vector that only ever grows, as any type.
#[inline(always)]
pub(super) fn room<T: bytemuck::Pod, U: bytemuck::Pod>(items: &mut Vec<T>, count: usize) -> &mut [U] {
    let needed = (count * size_of::<U>()).div_ceil(size_of::<T>());
    if items.len() < needed {
        lengthen(items, needed);
    }
    &mut bytemuck::cast_slice_mut(&mut items[..needed])[..count]
}

#[cold]
fn lengthen<T: bytemuck::Pod>(items: &mut Vec<T>, length: usize) {
    items.resize(length, T::zeroed());
}
