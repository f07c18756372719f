use super::reader;
use crate::job::Operand;
use crate::layout::Order;
use crate::plan::{Chunk, Repartition};
use crate::walk::{Odometer, Wheel};

/// Accumulators are wider than elements, so fewer of them make a crowded distance.
const CROWDED: usize = 64;

/// Where the accumulators of one chunk belong in the result. Both odometer operands are in elements: accumulator, then output.
pub struct Scatter {
    pub(super) outer: Odometer<2>,
    pub(super) run: usize,
    pub(super) run_strides: [i64; 2],
    pub accumulators: usize,
    /// The distance between accumulators along each loop of the plan; zero for a reduced loop.
    pub accumulator_strides: Vec<i64>,
}

impl Scatter {
    /// Accumulators lie in the order of the kept loops, except that those in `innermost` come last. `padded` leaves
    /// gaps where a transposing write would otherwise read accumulators that all compete for a few places in the cache.
    pub fn new(repartition: &Repartition, chunk: &Chunk, innermost: std::ops::Range<usize>, padded: bool) -> Self {
        let loops = &repartition.loops;
        let mut kept: Vec<usize> = (0..loops.len()).filter(|&place| !loops[place].reduced).collect();
        kept.sort_by_key(|place| innermost.contains(place));
        let mut accumulator_strides = vec![0; loops.len()];
        let mut accumulators = 1;
        for &place in kept.iter().rev() {
            if padded && !innermost.contains(&place) && loops[place].strides[Operand::Output].abs() == 1 {
                accumulators = reader::padded(accumulators, CROWDED);
            }
            accumulator_strides[place] = accumulators as i64;
            accumulators *= chunk.sizes[place] as usize;
        }
        kept.retain(|&place| chunk.sizes[place] > 1);
        let strides = |place: usize| [accumulator_strides[place], loops[place].strides[Operand::Output]];
        // A very short run costs more to set up than its neighbourliness saves.
        let along = kept
            .iter()
            .copied()
            .min_by_key(|&place| (chunk.sizes[place] < 4, loops[place].strides[Operand::Output].abs()));
        let (run, run_strides) = along.map_or((1, [1, 1]), |place| (chunk.sizes[place] as usize, strides(place)));
        let wheels = kept.iter().filter(|&&place| Some(place) != along);
        let wheels = wheels.map(|&place| Wheel::new(chunk.sizes[place], strides(place))).collect();
        let outer = Odometer::new(wheels, Order::C, [0, repartition.offsets(&chunk.starts)[Operand::Output]]);
        Self { outer, run, run_strides, accumulators, accumulator_strides }
    }

    /// Puts in place results that lie as accumulators would.
    #[cfg(feature = "gpu")]
    pub fn copy<T>(&self, words: &[u32], results: &mut [T], read: impl Fn(u32) -> T) {
        let mut odometer = self.outer.clone();
        loop {
            let ([from, to], [from_step, step]) = (odometer.offsets, self.run_strides);
            if self.run_strides == [1, 1] {
                let run = results[to as usize..][..self.run].iter_mut().zip(&words[from as usize..]);
                run.for_each(|(result, &word)| *result = read(word));
            } else {
                for place in 0..self.run as i64 {
                    results[(to + place * step) as usize] = read(words[(from + place * from_step) as usize]);
                }
            }
            if !odometer.step().advanced {
                return;
            }
        }
    }

    /// The output of each accumulator.
    pub fn outputs(&self) -> Vec<u64> {
        let mut outputs = vec![0; self.accumulators];
        let mut odometer = self.outer.clone();
        loop {
            for place in 0..self.run as i64 {
                let [accumulator, output] =
                    [0, 1].map(|operand| odometer.offsets[operand] + place * self.run_strides[operand]);
                outputs[accumulator as usize] = output as u64;
            }
            if !odometer.step().advanced {
                return outputs;
            }
        }
    }
}
