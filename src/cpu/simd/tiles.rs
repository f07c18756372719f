//! The tiles of one piece, in memory order.

use crate::cpu::output::Panel;
use crate::layout::Order;
use crate::plan::{Region, StridelabPlan};
use crate::problem::Problem;
use crate::walk::{Odometer, Wheel};

/// The operands that move from tile to tile.
pub const OFFSET: usize = 0;
pub const CELL: usize = 1;
pub const INDEX: usize = 2;
/// Zero until a tile's cells have been touched before.
pub const REPEAT: usize = 3;
/// The flat position in the plan's loops, by which a probe names an element.
pub const POSITION: usize = 4;
pub type Operands = [i64; 5];

pub struct Tiles {
    pub odometer: Odometer<5>,
    /// The wheel that cuts the first lane loop into strips.
    strip_wheel: usize,
    /// The lanes and rows of a tile, and of a tile in the last strip.
    pub usual: (usize, usize),
    last: (usize, usize),
    pub row_strides: Operands,
}

impl Tiles {
    #[inline(never)]
    pub fn new(problem: &Problem, plan: &StridelabPlan, region: &Region, panel: &Panel) -> Self {
        let (loops, tiling, direction) = (&plan.repartition.loops, &plan.tiling, problem.index_direction());
        let positions = |place: usize| loops[place + 1..].iter().map(|each| each.size as i64).product::<i64>();
        let strides = |place: usize, times: u64| {
            let (each, reduced) = (&loops[place], i64::from(loops[place].reduced));
            let once =
                [each.stride, panel.cell_strides[place], reduced * each.logical * direction, reduced, positions(place)];
            once.map(|stride| stride * times as i64)
        };
        let (rows, mut row_strides) =
            tiling.rows.map_or((1, [0; 5]), |place| (region.sizes[place] as usize, strides(place, 1)));
        let (mut wheels, mut strip_wheel, mut usual, mut last) =
            (Vec::with_capacity(loops.len() + 1), 0, (1, 1), (1, 1));
        for (place, &size) in region.sizes.iter().enumerate() {
            if place == tiling.lanes.start {
                let (lanes, step) = (|steps| tiling.lanes_in(loops, steps) as usize, tiling.step.min(size));
                // With no loop to give it rows, a long run is its own: all its whole strips make one tile.
                let together = if tiling.rows.is_none() && loops[place].reduced { size / step } else { 1 };
                if together > 1 {
                    row_strides = strides(place, step);
                }
                usual = (lanes(step), rows * together as usize);
                last = if size % step == 0 { usual } else { (lanes(size % step), rows) };
                strip_wheel = wheels.len();
                wheels.push(Wheel::new(size.div_ceil(step * together), strides(place, step * together)));
            } else if size > 1 && !tiling.lanes.contains(&place) && tiling.rows != Some(place) {
                wheels.push(Wheel::new(size, strides(place, 1)));
            }
        }
        if loops.is_empty() {
            wheels.push(Wheel::new(1, [0; 5]));
        }
        let position = (0..loops.len()).map(|place| region.starts[place] as i64 * positions(place)).sum();
        let first = [plan.origin + region.offset(loops), 0, region.logical(loops, true) * direction, 0, position];
        Self { odometer: Odometer::new(wheels, Order::C, first), strip_wheel, usual, last, row_strides }
    }

    /// The lanes and rows of the tile at which the odometer stands.
    #[inline(always)]
    pub fn size(&self) -> (usize, usize) {
        if self.odometer.is_at_end(self.strip_wheel) { self.last } else { self.usual }
    }
}
