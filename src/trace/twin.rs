//! The shaders' twin on the CPU. It runs the same `Dispatch`, one workgroup after another, with the CPU's folds.

use crate::cpu::folds::Fold;
use crate::cpu::select::Visitor;
use crate::cpu::simd::RunFold;
use crate::cpu::{Feed, Run};
use crate::layout::Order;
use crate::pace::Task;
use crate::plan::{Dispatch, GpuPlan, Pass, Region};
use crate::walk::{Combining, Event, Probe, Reading, Spot, coordinates_of};

pub struct Twin<'a, P>(pub Run<'a, P>);

impl<'a, P: Probe> Visitor<'a, P> for Twin<'a, P> {
    type Answer = Task<'a, ()>;

    fn visit<F: RunFold>(self, fold: F, feed: Box<dyn Feed<F, P> + 'a>) -> Task<'a, ()> {
        let run = self.0;
        let plan = GpuPlan::whole(run.problem, run.tuning);
        let (region, dispatch) = plan.piece(0, run.tuning);
        Device { run, fold, feed, plan, region, dispatch }.reduce();
        Box::pin(async { Ok(()) })
    }
}

struct Device<'a, F: Fold, P> {
    run: Run<'a, P>,
    fold: F,
    feed: Box<dyn Feed<F, P> + 'a>,
    plan: GpuPlan,
    region: Region,
    dispatch: Dispatch,
}

/// One workgroup's shared memory: `width` cells for each invocation.
struct Workgroup<C> {
    pass: Pass,
    width: usize,
    first_unit: u64,
    split: u64,
    cells: Vec<C>,
}

impl<C> Workgroup<C> {
    fn live_slots(&self) -> std::ops::Range<u32> {
        0..u64::from(self.pass.slots).min(self.pass.units - self.first_unit) as u32
    }

    /// For each live cell of one team member: its place, and the number of its output among the piece's.
    fn cells_of(&self, member: u32) -> impl Iterator<Item = (usize, u64)> + use<C> {
        let Self { pass, width, first_unit, .. } = *self;
        self.live_slots().flat_map(move |slot| {
            let (first_cell, unit) = (pass.invocation(slot, member) as usize * width, first_unit + u64::from(slot));
            (0..width).map(move |lane| (first_cell + lane, unit * width as u64 + lane as u64))
        })
    }

    /// Each round of the grid-stride loop, as every live member with the load that it takes.
    fn rounds(&self) -> impl Iterator<Item = Vec<(u32, u64)>> + use<C> {
        let (pass, team) = (self.pass, u64::from(self.pass.team));
        let firsts = std::iter::successors(Some(self.split * team), move |first| Some(first + team * pass.splits));
        firsts
            .take_while(move |&first| first < pass.depth)
            .map(move |first| (0..pass.team).zip(first..pass.depth).collect())
    }
}

impl<F: Fold, P: Probe> Device<'_, F, P> {
    fn reduce(&self) {
        let Dispatch { first, second, width, .. } = self.dispatch;
        let cells_each = first.shape.outputs_in_a_unit(width);
        // Indexed by output, then by split.
        let mut partials: Vec<Vec<F::Cell>> = Vec::new();
        for group in (0..first.workgroups()).take_while(|_| !self.run.probe.satisfied()) {
            let mut workgroup = self.start(first, cells_each as usize, group, false);
            for round in workgroup.rounds().take_while(|_| !self.run.probe.satisfied()) {
                self.load(&mut workgroup, &round, width / cells_each);
            }
            let results = self.tree(&mut workgroup);
            if second.is_none() {
                self.write(&results);
                continue;
            }
            self.run.probe.report(|| {
                let (outputs, states) =
                    results.iter().map(|&(at, cell)| (self.spot(at, 0).output, self.fold.show(cell))).unzip();
                Event::Partials { split: workgroup.split, outputs, states }
            });
            for (at, cell) in results {
                partials.resize_with(partials.len().max(at as usize + 1), Vec::new);
                partials[at as usize].push(cell);
            }
        }
        let Some(second) = second else { return };
        for group in (0..second.workgroups()).take_while(|_| !self.run.probe.satisfied()) {
            let mut workgroup = self.start(second, 1, group, true);
            for round in workgroup.rounds() {
                let mut moves = Vec::new();
                for (member, split) in round {
                    moves.extend(
                        workgroup.cells_of(member).map(|(cell, at)| (cell, at, partials[at as usize][split as usize])),
                    );
                }
                self.combine(&mut workgroup, Combining::Partials, &moves);
            }
            self.write(&self.tree(&mut workgroup));
        }
    }

    fn start(&self, pass: Pass, width: usize, group: u64, second_pass: bool) -> Workgroup<F::Cell> {
        let cells = vec![self.fold.empty(); (pass.slots * pass.team) as usize * width];
        let workgroup = Workgroup {
            pass,
            width,
            first_unit: group / pass.splits * u64::from(pass.slots),
            split: group % pass.splits,
            cells,
        };
        self.run.probe.report(|| {
            let outputs = workgroup.cells_of(0).map(|(_, at)| self.spot(at, 0).output).collect();
            Event::Workgroup { second_pass, group, split: workgroup.split, outputs }
        });
        workgroup
    }

    /// The element with these flat positions in the kept and the reduced loops.
    fn spot(&self, kept: u64, reduced: u64) -> Spot {
        let (repartition, problem) = (&self.plan.repartition, self.run.problem);
        let side = |is_reduced, flat| {
            let sizes = repartition.loops.iter().zip(&self.region.sizes);
            let sizes: Vec<_> = sizes.map(|(each, &size)| if each.reduced == is_reduced { size } else { 1 }).collect();
            coordinates_of(flat, &sizes, Order::C)
        };
        let counters: Vec<_> = side(false, kept).into_iter().zip(side(true, reduced)).map(|(a, b)| a + b).collect();
        problem.spot(&repartition.coordinates(&counters, problem.view.rank()))
    }

    fn load(&self, workgroup: &mut Workgroup<F::Cell>, round: &[(u32, u64)], terms_per_load: u64) {
        let mut reads = Vec::new();
        for &(member, load) in round {
            for (cell, at) in workgroup.cells_of(member) {
                reads.extend((0..terms_per_load).map(|term| (cell, self.spot(at, load * terms_per_load + term))));
            }
        }
        reads.sort_by_key(|(cell, _)| *cell);
        for &(cell, spot) in &reads {
            let index = spot.index as i64 * self.run.problem.index_direction();
            self.fold.see(&mut workgroup.cells[cell], self.feed.get(spot.offset), index as i32);
        }
        self.run.probe.report(|| Event::Invocations(reads.iter().map(|(cell, _)| *cell).collect()));
        self.run.probe.report(|| {
            let (spots, states) =
                reads.iter().map(|&(cell, spot)| (spot, self.fold.show(workgroup.cells[cell]))).unzip();
            Event::Read { how: Reading::Grid, spots, states }
        });
    }

    /// Folds each team down to a power of two, halves it until one member is left, and returns that one's cells.
    fn tree(&self, workgroup: &mut Workgroup<F::Cell>) -> Vec<(u64, F::Cell)> {
        let mut live = workgroup.pass.team;
        while live > 1 {
            let distance = live.next_power_of_two() / 2;
            let mut moves = Vec::new();
            for member in 0..live - distance {
                let pairs = workgroup.cells_of(member).zip(workgroup.cells_of(member + distance));
                moves.extend(pairs.map(|((cell, at), (upper, _))| (cell, at, workgroup.cells[upper])));
            }
            self.combine(workgroup, Combining::Tree { distance, fold: !live.is_power_of_two() }, &moves);
            live = distance;
        }
        workgroup.cells_of(0).map(|(cell, at)| (at, workgroup.cells[cell])).collect()
    }

    /// Each move is a cell, its output's number in the piece, and what is merged into it.
    fn combine(&self, workgroup: &mut Workgroup<F::Cell>, what: Combining, moves: &[(usize, u64, F::Cell)]) {
        let (fold, cells) = (&self.fold, &mut workgroup.cells);
        moves.iter().for_each(|&(cell, _, part)| cells[cell] = fold.merge(cells[cell], part));
        self.run.probe.report(|| Event::Invocations(moves.iter().map(|each| each.0).collect()));
        self.run.probe.report(|| Event::Combine {
            what,
            outputs: moves.iter().map(|each| self.spot(each.1, 0).output).collect(),
            parts: moves.iter().map(|each| fold.show(each.2)).collect(),
            results: moves.iter().map(|each| fold.show(cells[each.0])).collect(),
        });
    }

    fn write(&self, results: &[(u64, F::Cell)]) {
        let results: Vec<_> =
            results.iter().map(|&(at, cell)| (self.spot(at, 0).output, self.fold.value(cell))).collect();
        self.run.output.write(&results, self.run.probe);
    }
}
