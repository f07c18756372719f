//! The tiles of one chunk, in memory order.

use crate::cpu::scatter::Scatter;
use crate::job::Operand;
use crate::layout::Order;
use crate::plan::{Chunk, Loop, Plan, VectorMethod};
use crate::walk::{Odometer, Wheel};

/// The offsets that move from tile to tile.
pub const INPUT: usize = 0;
pub const ACCUMULATOR: usize = 1;
pub const INDEX: usize = 2;
/// Zero until a tile's accumulators have been touched before.
pub const REPEAT: usize = 3;
/// The flat position in the plan's loops, by which a probe names an element.
pub const POSITION: usize = 4;
pub type Offsets = [i64; 5];

#[derive(Clone, Copy)]
pub struct TileSize {
    pub lanes: usize,
    pub rows: usize,
}

pub struct Tiles {
    pub odometer: Odometer<5>,
    /// The wheel that goes along the first lane loop.
    lane_wheel: usize,
    pub full: TileSize,
    /// That of a tile at the end of the lane wheel.
    last: TileSize,
    pub row_strides: Offsets,
}

/// How many elements one step of this loop passes.
fn positions(loops: &[Loop], place: usize) -> i64 {
    loops[place + 1..].iter().map(|each| each.size as i64).product()
}

impl Tiles {
    #[inline(never)]
    pub fn new(plan: &Plan, method: &VectorMethod, chunk: &Chunk, scatter: &Scatter) -> Self {
        let (loops, tile, direction) =
            (method.loops_as_read(&plan.repartition), &method.tile, plan.job.index_direction());
        let strides = |place: usize, times: u64| {
            let (each, accumulator) = (&loops[place], scatter.accumulator_strides[place]);
            let index = each.strides[Operand::Index] * direction;
            [each.stride(), accumulator, index, each.reduced.into(), positions(loops, place)]
                .map(|stride| stride * times as i64)
        };
        let (rows, mut row_strides) = tile.rows.map_or((1, [0; 5]), |place| (chunk.sizes[place], strides(place, 1)));
        let size_of = |steps, rows| TileSize {
            lanes: method.kernel.value.lanes_in(loops, tile, steps) as usize,
            rows: rows as usize,
        };
        let (mut wheels, mut lane_wheel) = (Vec::with_capacity(loops.len() + 1), 0);
        let [mut full, mut last] = [TileSize { lanes: 1, rows: 1 }; 2];
        for (place, &size) in chunk.sizes.iter().enumerate() {
            if place == tile.lanes.start {
                let step = tile.step.min(size);
                // With no loop to give it rows, a long run is its own: all its whole steps make one tile.
                let together = if tile.rows.is_none() && loops[place].reduced { size / step } else { 1 };
                if together > 1 {
                    row_strides = strides(place, step);
                }
                full = size_of(step, rows * together);
                last = if size % step == 0 { full } else { size_of(size % step, rows) };
                lane_wheel = wheels.len();
                wheels.push(Wheel::new(size.div_ceil(step * together), strides(place, step * together)));
            } else if size > 1 && !tile.lanes.contains(&place) && tile.rows != Some(place) {
                wheels.push(Wheel::new(size, strides(place, 1)));
            }
        }
        if loops.is_empty() {
            wheels.push(Wheel::new(1, [0; 5]));
        }
        let start = plan.repartition.offsets(&chunk.starts);
        let position = (0..loops.len()).map(|place| chunk.starts[place] as i64 * positions(loops, place)).sum();
        let offset = if method.staging.is_some() { 0 } else { start[Operand::Input] };
        let first = [offset, 0, start[Operand::Index] * direction, 0, position];
        Self { odometer: Odometer::new(wheels, Order::C, first), lane_wheel, full, last, row_strides }
    }

    /// The lanes and rows of the tile at which the odometer stands.
    #[inline(always)]
    pub fn size(&self) -> TileSize {
        if self.odometer.is_at_end(self.lane_wheel) { self.last } else { self.full }
    }
}
