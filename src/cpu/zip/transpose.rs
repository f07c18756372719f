//! Transposes square blocks in registers, on the way from an input into a tile's scratch.

#![expect(unsafe_code, reason = "a bounds check for every vector halves the speed, so there is one for every row")]

use std::ops::Range;

use wide::u8x16;

use crate::cpu::memory::{Memory, Reach, store};
use crate::cpu::square::{transposed, unrolled};

/// Both sides of a transpose, as far as a full tile goes. A smaller tile takes the first of each.
pub struct Sides {
    /// For each element along the input's run, where it goes in the scratch.
    along: Vec<usize>,
    /// For each element across, where its run starts in the input.
    across: Vec<i64>,
    furthest: usize,
    reach: Reach,
    runs_over: bool,
}

impl Sides {
    pub fn new(along: Vec<usize>, across: Vec<i64>, runs_over: bool) -> Self {
        let (furthest, reach) = (along.iter().copied().max().unwrap_or(0), Reach::of(across.iter().copied()));
        Self { along, across, furthest, reach, runs_over }
    }

    /// `sizes` say how much of each side this tile has.
    #[inline(never)]
    pub fn transpose<M: Memory>(&self, memory: &M, at: i64, sizes: [usize; 2], to: &mut [M::Word]) {
        match M::LANES {
            // A tile at the array's edge may be narrower than a vector.
            lanes if sizes[1] < lanes && !self.runs_over => self.singly(memory, at, sizes[0], 0..sizes[1], to),
            2 => self.blocks::<M, 2>(memory, at, sizes, to),
            4 => self.blocks::<M, 4>(memory, at, sizes, to),
            8 => self.blocks::<M, 8>(memory, at, sizes, to),
            _ => self.blocks::<M, 16>(memory, at, sizes, to),
        }
    }

    #[inline(always)]
    fn blocks<M: Memory, const LANES: usize>(
        &self,
        memory: &M,
        at: i64,
        [length, width]: [usize; 2],
        to: &mut [M::Word],
    ) {
        let (along, across) = (&self.along[..length], &self.across[..width]);
        assert!(LANES == M::LANES && self.furthest + width.max(LANES) <= to.len());
        let last_step = ((length - 1) / LANES * LANES) as i64;
        let holds_all = memory.holds(self.reach.from(at, last_step));
        let narrow: [i64; LANES] = std::array::from_fn(|run| across[run.min(width - 1)]);
        let mut next = 0;
        while next < width {
            // The last block starts early, so that it is a whole one.
            let first = next.min(width.saturating_sub(LANES));
            let starts = across[first..].first_chunk().unwrap_or(&narrow);
            next += LANES;
            if !holds_all && !memory.holds(Reach::of(*starts).from(at, last_step)) {
                self.singly(memory, at, length, first..width.min(first + LANES), to);
                continue;
            }
            for (block, places) in along.chunks(LANES).enumerate() {
                let at = at + (block * LANES) as i64;
                let mut vectors = [u8x16::splat(0); LANES];
                unrolled!(for run in LANES => {
                    // SAFETY: It holds every start, as far on as the last step.
                    vectors[run] = unsafe { memory.vector(at + starts[run]) };
                });
                memory.loaded();
                let vectors = transposed(vectors);
                unrolled!(for lane in LANES.min(places.len()) => {
                    // SAFETY: No place is beyond the furthest, and the block ends within the width or one vector.
                    unsafe { store(to, places[lane] + first, vectors[lane]) };
                });
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn singly<M: Memory>(&self, memory: &M, at: i64, length: usize, runs: Range<usize>, to: &mut [M::Word]) {
        for run in runs {
            let start = at + self.across[run];
            (0..).zip(&self.along[..length]).for_each(|(step, place)| to[place + run] = memory.element(start + step));
            memory.loaded();
        }
    }
}
