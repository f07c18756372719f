//! Takes the states that the shaders leave, merges a panel's pieces with the CPU's folds, and writes the results.

use std::array::from_fn;

use crate::cpu::folds::{ArgExtreme, Extreme, Fold, LogSumExp, Moments, Product, Scaled, Spread, Sum, Winner};
use crate::cpu::output::{Output, Panel};
use crate::ops::Recipe;
use crate::shader::GpuFold;
use crate::walk::{Running, Unwatched};

pub trait Collector {
    /// `planes` holds the last words of `count` states, a plane for each word. `first` says that they open a panel.
    fn absorb(&mut self, planes: &[u32], count: usize, first: bool);
    fn write(&self, panel: &Panel, output: &Output<'_>);
    fn write_empty(&self, output: &Output<'_>);
    fn show(&self) -> Vec<Running>;
}

struct Cells<F: Fold, D, const WORDS: usize> {
    fold: F,
    decode: D,
    cells: Vec<F::Cell>,
}

impl<F: Fold, D: Fn([u32; WORDS]) -> F::Cell, const WORDS: usize> Collector for Cells<F, D, WORDS> {
    fn absorb(&mut self, planes: &[u32], count: usize, first: bool) {
        // A word that was left out is never looked at, so any plane can stand in for it.
        let left_out = WORDS - planes.len() / count;
        let planes: [_; WORDS] = from_fn(|word| &planes[word.saturating_sub(left_out) * count..][..count]);
        let new = (0..count).map(|at| (self.decode)(from_fn(|word| planes[word][at])));
        if first {
            self.cells.clear();
            self.cells.extend(new);
        } else {
            self.cells.iter_mut().zip(new).for_each(|(cell, new)| *cell = self.fold.merge(*cell, new));
        }
    }

    fn write(&self, panel: &Panel, output: &Output<'_>) {
        output.write_panel(&self.fold, panel, &self.cells, &Unwatched);
    }

    fn write_empty(&self, output: &Output<'_>) {
        output.fill(self.fold.value(self.fold.empty()), &Unwatched);
    }

    fn show(&self) -> Vec<Running> {
        self.cells.iter().map(|&cell| self.fold.show(cell)).collect()
    }
}

/// The words at the front of a finished state that the result does not depend on.
pub fn unwanted_words(recipe: Recipe) -> usize {
    usize::from(matches!(GpuFold::of(recipe), GpuFold::Extreme { indexed: true, .. }) && nothing(recipe).is_none())
}

/// The key with which an index op finds no element, if it can fail to.
fn nothing(recipe: Recipe) -> Option<i32> {
    match GpuFold::of(recipe) {
        GpuFold::Extreme { skips_nan: true, .. } => Some(i32::MIN),
        _ => recipe.tests_elements().then_some(0),
    }
}

pub fn collector(recipe: Recipe) -> Box<dyn Collector> {
    fn boxed<F: Fold, const WORDS: usize>(
        fold: F,
        decode: impl Fn([u32; WORDS]) -> F::Cell + 'static,
    ) -> Box<dyn Collector> {
        Box::new(Cells { fold, decode, cells: Vec::new() })
    }
    let float = |bits| f64::from(f32::from_bits(bits));
    match GpuFold::of(recipe) {
        GpuFold::Sum => boxed(Sum::<f64>::NEW, move |[sum]| float(sum)),
        GpuFold::Count => boxed(Sum::<i64>::NEW, |[count]| count.into()),
        // Finite and non-zero, so that another piece's zero or infinity decides the product.
        GpuFold::Product => boxed(Product::<f64>::NEW, move |[fraction, exponent]| {
            float(fraction) * 2f64.powi((exponent as i32).clamp(-1000, 1000))
        }),
        GpuFold::Moments => boxed(Moments::<f64>::NEW, move |[count, pivot, mean, squares]| Spread {
            count: count.into(),
            pivot: float(pivot),
            mean: float(mean),
            squares: float(squares),
        }),
        GpuFold::LogSumExp => {
            boxed(LogSumExp::<f64>::NEW, move |[max, sum]| Scaled { max: float(max), sum: float(sum) })
        }
        GpuFold::Extreme { indexed: false, minimum, .. } => {
            let from_key = |[key]: [u32; 1]| f32::from_bits((key as i32).unsigned_abs() | key & 1 << 31);
            boxed(Extreme { flip: if minimum { -0.0 } else { 0.0 } }, from_key)
        }
        GpuFold::Extreme { .. } => {
            let fold = ArgExtreme { extreme: Extreme { flip: 0 }, nothing: nothing(recipe) };
            boxed(fold, |[key, index]| Winner::new(key as i32, index as i32))
        }
    }
}
