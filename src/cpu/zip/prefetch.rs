//! Reads one element from each cache line of an input's tile. WebAssembly has no instruction that only fetches.

use std::hint::black_box;

use crate::cpu::memory::Memory;
use crate::job::Operand;
use crate::layout::Order;
use crate::plan::Loop;
use crate::plan::zip::{LINE_BYTES, Prefetch};
use crate::walk::{Odometer, Wheel};

/// Memory is quickest with several runs under way at once.
const STREAMS: usize = 8;

/// The tile starts `at` this offset, and has these `sizes`.
#[inline(never)]
pub fn prefetch<M: Memory>(memory: &M, plan: &Prefetch, (loops, input): (&[Loop], Operand), at: i64, sizes: &[u64]) {
    let (mut lowest, mut span) = (at, 1);
    for &place in &plan.run {
        let reach = loops[place].strides[input] * (sizes[place] as i64 - 1);
        lowest += reach.min(0);
        span += reach.abs();
    }
    let wheels = plan.between.iter().map(|&place| Wheel::new(sizes[place], [loops[place].strides[input]]));
    let mut odometer = Odometer::new(wheels.collect::<Vec<_>>(), Order::C, [lowest]);
    let (mut starts, mut count, mut has_more) = ([0; STREAMS], 0, true);
    while has_more {
        starts[count] = odometer.offsets[0];
        count += 1;
        has_more = odometer.step().advanced;
        if count == STREAMS || !has_more {
            side_by_side(memory, &starts[..count], span);
            count = 0;
        }
    }
}

#[inline(always)]
fn side_by_side<M: Memory>(memory: &M, starts: &[i64], span: i64) {
    let mut bits = 0;
    for step in (0..span).step_by(LINE_BYTES as usize / size_of::<M::Word>()) {
        for start in starts {
            bits ^= bytemuck::bytes_of(&memory.element(start + step))[0];
        }
    }
    // Or else the loads would be optimised away.
    black_box(bits);
}
