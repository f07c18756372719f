//! Finishes cells and puts them in the result.

use std::cell::Cell;

use super::folds::{Fold, each_lane};
use super::lanes::LANES;
use super::reader;
use crate::data::Values;
use crate::layout::Order;
use crate::ops::{Finish, Number};
use crate::plan::{Loop, Region};
use crate::problem::Problem;
use crate::sorting::sort_few;
use crate::walk::{Event, Odometer, Probe, Wheel};

/// The outputs that are finished together.
const BATCH: usize = 64;
/// Cells are wider than elements, so fewer of them make a crowded distance.
const CROWDED_CELLS: usize = 64;

enum Slots<'a> {
    F32(&'a [Cell<f32>]),
    F64(&'a [Cell<f64>]),
    I32(&'a [Cell<i32>]),
    I64(&'a [Cell<i64>]),
    U64(&'a [Cell<u64>]),
    Bool(&'a [Cell<bool>]),
    /// A walk has only its probe to tell, and its result may be too large to exist.
    Nowhere,
}

pub struct Output<'a> {
    problem: &'a Problem,
    slots: Slots<'a>,
    as_is: bool,
}

#[expect(unsafe_code, reason = "threads write interleaved parts of one result, which no slice split can express")]
// SAFETY: Slots are only written, never read, while the `Output` lives. The only code that shares one between
// threads is `simd::Job`, where each panel is written once, by one thread, and a `Grid`'s panels are disjoint.
unsafe impl Sync for Output<'_> {}

impl<'a> Output<'a> {
    pub fn new(problem: &'a Problem, values: &'a mut Values) -> Self {
        fn cells<T>(values: &mut [T]) -> &[Cell<T>] {
            Cell::from_mut(values).as_slice_of_cells()
        }
        let slots = match values {
            Values::F32(values) => Slots::F32(cells(values)),
            Values::F64(values) => Slots::F64(cells(values)),
            Values::I32(values) => Slots::I32(cells(values)),
            Values::I64(values) => Slots::I64(cells(values)),
            Values::U64(values) => Slots::U64(cells(values)),
            Values::Bool(values) => Slots::Bool(cells(values)),
        };
        Self { slots, ..Self::nowhere(problem) }
    }

    pub fn nowhere(problem: &'a Problem) -> Self {
        Self { problem, slots: Slots::Nowhere, as_is: problem.recipe().finish == Finish::AsIs }
    }

    /// Finishes the values of outputs that lie `step` apart, and stores them.
    #[inline(never)]
    fn set(&self, first: usize, step: usize, folded: &mut [Number]) {
        #[inline(always)]
        fn store<T>(slots: &[Cell<T>], mut at: usize, step: usize, values: &[Number], narrow: impl Fn(Number) -> T) {
            for &value in values {
                slots[at].set(narrow(value));
                at = at.wrapping_add(step);
            }
        }
        if !self.as_is {
            self.problem.finish_all(folded);
        }
        match self.slots {
            Slots::F32(slots) => store(slots, first, step, folded, |value| value.to_f64() as f32),
            Slots::F64(slots) => store(slots, first, step, folded, Number::to_f64),
            Slots::I32(slots) => store(slots, first, step, folded, |value| value.to_i64() as i32),
            Slots::I64(slots) => store(slots, first, step, folded, Number::to_i64),
            Slots::U64(slots) => store(slots, first, step, folded, |value| value.to_i64() as u64),
            Slots::Bool(slots) => store(slots, first, step, folded, |value| value.to_i64() != 0),
            Slots::Nowhere => {}
        }
    }

    fn written(&self, results: impl Iterator<Item = (u64, Number)>) -> Event {
        let stored = |folded| self.problem.result_type().store(self.problem.finish(folded));
        let (outputs, values) = results.map(|(at, folded)| (at, stored(folded))).unzip();
        Event::Write { outputs, values }
    }

    pub fn write(&self, results: &[(u64, Number)], probe: &impl Probe) {
        results.iter().for_each(|&(at, folded)| self.set(at as usize, 0, &mut [folded]));
        probe.report(|| self.written(results.iter().copied()));
    }

    /// Gives every output the same value.
    pub fn fill(&self, folded: Number, probe: &impl Probe) {
        (0..self.problem.outputs).take_while(|_| !probe.satisfied()).for_each(|at| self.write(&[(at, folded)], probe));
    }

    /// Writes a panel in runs along the output, so that a transposed panel still fills whole cache lines.
    #[inline(never)]
    pub fn write_panel<F: Fold, P: Probe>(&self, fold: &F, panel: &Panel, cells: &[F::Cell], probe: &P) {
        let (mut odometer, mut batch) = (panel.outer.clone(), [Number::Int(0); BATCH]);
        let (count, [cell_step, step]) = (panel.run, panel.run_strides.map(|stride| stride as usize));
        let plain = !P::WATCHING && F::UNROLLED && self.as_is && step == 1;
        loop {
            let [first_cell, first] = odometer.offsets;
            let cells = &cells[first_cell as usize..];
            match self.slots {
                Slots::F32(slots) if plain => {
                    copy_run(fold, &slots[first as usize..][..count], cells, cell_step, |value| value.to_f64() as f32);
                }
                Slots::I32(slots) if plain => {
                    copy_run(fold, &slots[first as usize..][..count], cells, cell_step, |value| value.to_i64() as i32);
                }
                _ => {
                    for start in (0..count).step_by(BATCH) {
                        let batch = &mut batch[..BATCH.min(count - start)];
                        for (place, value) in (start..).zip(&mut *batch) {
                            *value = fold.value(cells[place * cell_step]);
                        }
                        self.set((first as usize).wrapping_add(start.wrapping_mul(step)), step, batch);
                    }
                }
            }
            if !odometer.step().advanced {
                break;
            }
        }
        probe.report(|| self.written(panel.outputs().into_iter().zip(cells.iter().map(|&cell| fold.value(cell)))));
    }
}

#[inline(always)]
fn copy_run<F: Fold, T>(fold: &F, slots: &[Cell<T>], cells: &[F::Cell], cell_step: usize, store: impl Fn(Number) -> T) {
    let (fours, _) = slots.as_chunks::<LANES>();
    let write = |slots: &[Cell<T>; LANES], cells| {
        slots.iter().zip(fold.four_values(cells)).for_each(|(slot, value)| slot.set(store(value)));
    };
    if cell_step == 1 {
        fours.iter().zip(cells.as_chunks().0).for_each(|(slots, &cells)| write(slots, cells));
    } else {
        for (four, slots) in fours.iter().enumerate() {
            write(slots, each_lane(|lane| cells[(four * LANES + lane) * cell_step]));
        }
    }
    for (place, slot) in slots.iter().enumerate().skip(fours.len() * LANES).take(LANES - 1) {
        slot.set(store(fold.value(cells[place * cell_step])));
    }
}

/// Where the cells of one piece belong in the result. Both odometer operands are in elements: cell, then output.
pub struct Panel {
    outer: Odometer<2>,
    run: usize,
    run_strides: [i64; 2],
    pub cells: usize,
    /// The distance between cells along each loop of the plan; zero for a reduced loop.
    pub cell_strides: Vec<i64>,
}

impl Panel {
    /// Cells lie in the order of the kept loops, except that those in `innermost` come last. `padded` leaves
    /// gaps where a transposing write would otherwise read cells that all compete for a few places in the cache.
    pub fn new(loops: &[Loop], region: &Region, innermost: std::ops::Range<usize>, padded: bool) -> Self {
        let mut kept: Vec<usize> = (0..loops.len()).filter(|&place| !loops[place].reduced).collect();
        sort_few(&mut kept, |place| innermost.contains(place));
        let mut cell_strides = vec![0; loops.len()];
        let mut cells = 1;
        for &place in kept.iter().rev() {
            if padded && !innermost.contains(&place) && loops[place].logical.abs() == 1 {
                cells = reader::padded(cells, CROWDED_CELLS);
            }
            cell_strides[place] = cells as i64;
            cells *= region.sizes[place] as usize;
        }
        kept.retain(|&place| region.sizes[place] > 1);
        let strides = |place: usize| [cell_strides[place], loops[place].logical];
        // A very short run costs more to set up than its neighbourliness saves.
        let along = kept.iter().copied().min_by_key(|&place| (region.sizes[place] < 4, loops[place].logical.abs()));
        let (run, run_strides) = along.map_or((1, [1, 1]), |place| (region.sizes[place] as usize, strides(place)));
        let wheels = kept.iter().filter(|&&place| Some(place) != along);
        let wheels = wheels.map(|&place| Wheel::new(region.sizes[place], strides(place))).collect();
        let outer = Odometer::new(wheels, Order::C, [0, region.logical(loops, false)]);
        Self { outer, run, run_strides, cells, cell_strides }
    }

    /// The output of each cell.
    pub fn outputs(&self) -> Vec<u64> {
        let mut outputs = vec![0; self.cells];
        let mut odometer = self.outer.clone();
        loop {
            for place in 0..self.run as i64 {
                let [cell, output] =
                    [0, 1].map(|operand| odometer.offsets[operand] + place * self.run_strides[operand]);
                outputs[cell as usize] = output as u64;
            }
            if !odometer.step().advanced {
                return outputs;
            }
        }
    }
}
