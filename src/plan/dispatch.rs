//! The Stridelab plan on a GPU: pieces that fit the device, and the workgroups that reduce one piece.

use super::{Choice, Grid, Loop, Region, Repartition, Tuning, arrange};
use crate::problem::Problem;

/// The elements in a vector load.
const VECTOR: u64 = 4;

#[derive(Clone, Copy, Debug)]
pub struct GpuLimits {
    /// The elements that one binding holds.
    pub reach: u64,
    /// The elements in one dispatch, which keeps it short enough to cancel and clear of the system's watchdog.
    pub elements: u64,
    /// The outputs in one dispatch.
    pub outputs: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GpuPlan {
    pub repartition: Repartition,
    pub grid: Grid,
    /// The offset at which every loop stands at zero.
    pub origin: i64,
}

impl GpuPlan {
    /// The problem must have an element.
    pub fn new(problem: &Problem, limits: GpuLimits, tuning: &Tuning) -> Self {
        let repartition = arrange(&problem.view, problem.axes, problem.recipe().fold.is_indexed(), tuning);
        Self { grid: cut(&repartition.loops, limits), origin: repartition.origin(&problem.view), repartition }
    }

    /// The plan for a device that takes any layout in one piece.
    pub fn whole(problem: &Problem, tuning: &Tuning) -> Self {
        Self::new(problem, GpuLimits { reach: u64::MAX, elements: u64::MAX, outputs: u64::MAX }, tuning)
    }

    pub fn piece(&self, piece: u64, tuning: &Tuning) -> (Region, Dispatch) {
        let loops = &self.repartition.loops;
        let region = self.grid.region(loops, piece);
        let dispatch = Dispatch::new(loops, &region, self.origin + region.offset(loops), tuning);
        (region, dispatch)
    }
}

/// Halves the widest-reaching loop until a piece fits one binding and one dispatch.
fn cut(loops: &[Loop], limits: GpuLimits) -> Grid {
    let mut blocks: Vec<u64> = loops.iter().map(|each| each.size.max(1)).collect();
    loop {
        let reach = |place: usize| (blocks[place] - 1) * loops[place].stride.unsigned_abs();
        let places = || (0..loops.len()).filter(|&place| blocks[place] > 1);
        let kept = || places().filter(|&place| !loops[place].reduced);
        let too_much = if places().map(reach).sum::<u64>() >= limits.reach {
            places().max_by_key(|&place| reach(place))
        } else if kept().map(|place| blocks[place]).product::<u64>() > limits.outputs {
            kept().next()
        } else {
            places().next().filter(|_| blocks.iter().product::<u64>() > limits.elements)
        };
        let Some(place) = too_much else { return Grid::new(loops, blocks) };
        let half = blocks[place].div_ceil(2);
        blocks[place] = if half > VECTOR { half.next_multiple_of(VECTOR) } else { half };
    }
}

/// What neighbouring invocations share, so that they read neighbouring addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GpuShape {
    /// An output: they read along its row.
    Rows,
    /// A row: each has an output of its own.
    Columns,
    /// A stretch of very short rows: each has four of them to itself.
    Narrow,
}

impl GpuShape {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rows => "rows",
            Self::Columns => "columns",
            Self::Narrow => "narrow rows",
        }
    }

    /// The outputs that one team reduces, given the elements in a load.
    pub fn outputs_in_a_unit(self, width: u64) -> u64 {
        if self == Self::Rows { 1 } else { width }
    }
}

/// One dispatch. A workgroup holds `slots` teams of `team` invocations. Each team reduces one unit of output
/// over one of `splits` interleaved parts of its `depth` loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    pub shape: GpuShape,
    pub units: u64,
    pub depth: u64,
    pub slots: u32,
    pub team: u32,
    pub splits: u64,
}

impl Pass {
    pub fn workgroups(&self) -> u64 {
        self.units.div_ceil(self.slots.into()) * self.splits
    }

    /// The invocation that is this member of this slot's team.
    pub fn invocation(&self, slot: u32, member: u32) -> u32 {
        match self.shape {
            GpuShape::Rows | GpuShape::Narrow => slot * self.team + member,
            GpuShape::Columns => member * self.slots + slot,
        }
    }

    fn new(shape: GpuShape, units: u64, depth: u64, neighbours: u64, tuning: &Tuning) -> Self {
        let workgroup = u64::from(tuning.workgroup);
        let useful = (depth / tuning.invocation_loads).max(1);
        let (slots, team) = match shape {
            GpuShape::Rows => {
                // A short row still gets neighbours to read it together, a load or two each.
                let team = useful.max((depth / 2).min(workgroup / 8)).next_power_of_two().min(workgroup);
                (workgroup / team, team)
            }
            GpuShape::Columns => {
                let slots = neighbours.min((workgroup / 8).max(4)).min(workgroup);
                let team = useful.min(workgroup / slots);
                (workgroup / team, team)
            }
            GpuShape::Narrow => (workgroup, 1),
        };
        Self { shape, units, depth, slots: slots as u32, team: team as u32, splits: 1 }
    }

    /// Splits each output among workgroups until the card is busy and no invocation adds up more than a block.
    fn split(mut self, terms_per_load: u64, tuning: &Tuning) -> Self {
        let loads = self.depth.div_ceil(self.team.into());
        let to_fill = (tuning.busy_workgroups / self.workgroups()).min(loads / tuning.invocation_loads);
        self.splits = to_fill.max((loads * terms_per_load).div_ceil(tuning.block)).clamp(1, loads);
        self
    }
}

/// The passes that reduce one piece.
#[derive(Clone, Debug, PartialEq)]
pub struct Dispatch {
    pub shape: Choice<GpuShape>,
    /// The elements in a load: 4 where the fastest loop is contiguous and aligned, else 1.
    pub width: u64,
    pub first: Pass,
    /// Present when outputs are split among workgroups.
    pub second: Option<Pass>,
    pub outputs: u64,
}

impl Dispatch {
    /// `offset` is where the region starts in the buffer.
    fn new(loops: &[Loop], region: &Region, offset: i64, tuning: &Tuning) -> Self {
        let (outputs, depth) = (region.count(loops, false), region.count(loops, true));
        let sized = || loops.iter().zip(region.sizes.iter().copied()).rev();
        // Whether the loop with `inner` loops inside it can be read in aligned vectors, `step` elements at a time.
        let in_vectors = |inner: usize, step: u64| {
            let aligned = |number: i64| number % VECTOR as i64 == 0;
            sized().nth(inner).is_some_and(|(each, size)| each.stride == step as i64 && size % VECTOR == 0)
                && aligned(offset)
                && sized().skip(inner + 1).all(|(each, _)| aligned(each.stride))
                && tuning.vector_loads
        };
        let is_narrow = |(fastest, size): (&Loop, u64)| {
            fastest.reduced && fastest.stride == 1 && size == depth && (2..=tuning.narrow).contains(&depth)
        };
        let narrow = sized().next().is_some_and(is_narrow) && in_vectors(1, depth);
        let width = if narrow || in_vectors(0, 1) { VECTOR } else { 1 };
        let (shape, first) = match sized().next() {
            _ if narrow => (
                Choice::new(GpuShape::Narrow, "short rows follow one another, so each invocation takes four of them"),
                Pass::new(GpuShape::Narrow, outputs / width, depth, 1, tuning),
            ),
            Some((fastest, size)) if !fastest.reduced => (
                Choice::new(GpuShape::Columns, "the fastest loop is kept, so neighbours take neighbouring outputs"),
                Pass::new(GpuShape::Columns, outputs / width, depth, size / width, tuning).split(1, tuning),
            ),
            _ => (
                Choice::new(GpuShape::Rows, "the fastest loop is reduced, so neighbours share an output"),
                Pass::new(GpuShape::Rows, outputs, depth / width, 1, tuning).split(width, tuning),
            ),
        };
        let second = (first.splits > 1).then(|| Pass::new(GpuShape::Columns, outputs, first.splits, outputs, tuning));
        Self { shape, width, first, second, outputs }
    }
}
