//! The twin of `shaders/zip`. It runs a dispatch one workgroup after another, with its invocations in step.

use crate::job::{Buffers, Operand};
use crate::plan::Plan;
use crate::plan::zip::{ZipDispatch, ZipKernel};
use crate::walk::{Event, Probe};

/// Where each of the plan's loops stands.
type Counters = Vec<u64>;

struct Twin<'a, P> {
    plan: &'a Plan,
    dispatch: &'a ZipDispatch,
    buffers: Buffers<'a>,
    probe: &'a P,
}

pub fn run(plan: &Plan, dispatch: &ZipDispatch, buffers: Buffers<'_>, probe: &impl Probe) {
    let twin = Twin { plan, dispatch, buffers, probe };
    for group in (0..dispatch.workgroups).take_while(|_| !probe.satisfied()) {
        probe.report(|| Event::Workgroup { second_pass: false, group, split: 0, outputs: Vec::new() });
        match dispatch.kernel.value {
            ZipKernel::Run { width } => twin.run(group, width),
            ZipKernel::Transpose { tiled } => twin.transpose(group, tiled),
        }
    }
}

impl<P: Probe> Twin<'_, P> {
    /// The corner of the box with this number, where a box takes `side(level)` of each of the shader's loops.
    fn corner(&self, mut number: u64, side: impl Fn(usize) -> u64) -> Counters {
        let mut counters = vec![0; self.dispatch.order.len()];
        for (level, &place) in self.dispatch.order.iter().enumerate() {
            let boxes = self.plan.loops()[place].size.div_ceil(side(level));
            counters[place] = number % boxes * side(level);
            number /= boxes;
        }
        counters
    }

    fn run(&self, group: u64, width: u64) {
        let each = self.dispatch.invocations * width;
        let positions = group * each..self.plan.job.outputs.min((group + 1) * each);
        self.store(positions.map(|position| self.corner(position, |_| 1)).collect());
    }

    fn transpose(&self, group: u64, tiled: [bool; 2]) {
        let ZipDispatch { order, tile_side, .. } = self.dispatch;
        let corner = self.corner(group, |level| if level < 2 { *tile_side } else { 1 });
        for round in self.rounds(&corner, [order[1], order[0]]) {
            for input in (0..2).filter(|&input| tiled[input]) {
                let offset = |counters: &Counters| self.plan.repartition.offsets(counters)[Operand::INPUTS[input]];
                self.probe.report(|| Event::Load { input, offsets: round.iter().map(offset).collect() });
            }
        }
        self.rounds(&corner, [order[0], order[1]]).into_iter().for_each(|round| self.store(round));
    }

    /// The cells of a tile that the invocations take together, with neighbours along the first of the two loops.
    fn rounds(&self, corner: &Counters, [fast, slow]: [usize; 2]) -> Vec<Vec<Counters>> {
        let (ZipDispatch { invocations, tile_side: side, .. }, loops) = (self.dispatch, self.plan.loops());
        let cell = |number: u64| {
            let mut counters = corner.clone();
            counters[fast] += number % side;
            counters[slow] += number / side;
            [fast, slow].iter().all(|&place| counters[place] < loops[place].size).then_some(counters)
        };
        let round = |first: u64| (first..(first + invocations).min(side * side)).filter_map(cell).collect::<Vec<_>>();
        (0..side * side).step_by(*invocations as usize).map(round).filter(|round| !round.is_empty()).collect()
    }

    fn store(&self, cells: Vec<Counters>) {
        let Plan { job, repartition, .. } = self.plan;
        let stored = |counters: &Counters| {
            let at = repartition.offsets(counters);
            let value = self.buffers.element(job, Operand::INPUTS.map(|input| at[input]));
            (job.element(&repartition.coordinates(counters, job.view.rank())), value)
        };
        let (elements, values) = cells.iter().map(stored).unzip();
        self.probe.report(|| Event::Store { elements, values, staged: false });
    }
}
