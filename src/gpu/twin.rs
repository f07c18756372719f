//! The shaders' twin on the CPU. It runs a plan's dispatch one workgroup after another, with the shaders' own
//! arithmetic in their own order. Whatever the job's type, it sees each element as an f32. Where WGSL leaves room,
//! as in a quotient or a root, it rounds correctly.

use std::ops::Range;

use super::folds::{GpuFold, ShaderFold, State};
use crate::cpu::context::Context;
use crate::job::{Buffers, Job, Operand};
use crate::layout::Order;
use crate::ops::Map;
use crate::plan::{Dispatch, GpuKernel, Pass, Plan};
use crate::walk::{Combining, Element, Event, Probe, Reading, coordinates_of};

pub fn run<P: Probe>(context: Context<'_, P>, dispatch: &Dispatch, buffers: Buffers<'_>) {
    let fold = GpuFold::of(context.plan.job.recipe()).shader();
    let twin = Twin { context, dispatch, fold, buffers };
    let partials = twin.first_pass();
    if let Some(second) = dispatch.second {
        twin.second_pass(second, &partials);
    }
}

/// `maps.wgsl`.
fn map(job: &Job, x: f32) -> u32 {
    match job.recipe().map {
        Map::Identity => x.to_bits(),
        Map::Abs => x.abs().to_bits(),
        Map::Square => (x * x).to_bits(),
        Map::Power => x.abs().powf(job.params.p.unwrap_or(1.0) as f32).to_bits(),
        Map::Surprise if (0.0..f32::MIN_POSITIVE).contains(&x) => 0,
        Map::Surprise => (-x * x.ln()).to_bits(),
        Map::Matches | Map::Is(_) => job.test().on_f32().matches(x).into(),
    }
}

struct Twin<'a, P> {
    context: Context<'a, P>,
    dispatch: &'a Dispatch,
    fold: Box<dyn ShaderFold>,
    buffers: Buffers<'a>,
}

/// One workgroup, whose invocations each hold the states of `held` outputs.
struct Workgroup {
    pass: Pass,
    held: usize,
    first_team: u64,
    split: u64,
    states: Vec<State>,
    /// In a plain loop, each state is the join of two: that of the blocks so far, and that of the open block.
    blocks: Vec<[State; 2]>,
}

/// One of a workgroup's states, and the position of its output in the plan's kept loops.
#[derive(Clone, Copy)]
struct Held {
    state: usize,
    position: u64,
}

impl Workgroup {
    fn live_teams(&self) -> Range<u32> {
        0..u64::from(self.pass.teams_per_group).min(self.pass.teams - self.first_team) as u32
    }

    /// What this member of each team holds.
    fn held_by(&self, member: u32) -> Vec<Held> {
        let of_team = |team: u32| {
            let state = self.pass.invocation(team, member) as usize * self.held;
            let position = (self.first_team + u64::from(team)) * self.held as u64;
            (0..self.held).map(move |lane| Held { state: state + lane, position: position + lane as u64 })
        };
        self.live_teams().flat_map(of_team).collect()
    }

    /// Each round of the grid-stride loop, as every live member with the load that it takes.
    fn rounds(&self) -> impl Iterator<Item = Vec<(u32, u64)>> + use<> {
        let (pass, size) = (self.pass, u64::from(self.pass.team_size));
        let firsts = std::iter::successors(Some(self.split * size), move |first| Some(first + size * pass.splits));
        firsts
            .take_while(move |&first| first < pass.depth)
            .map(move |first| (0..pass.team_size).zip(first..pass.depth).collect())
    }
}

impl<P: Probe> Twin<'_, P> {
    fn goes_on(&self) -> bool {
        !self.context.probe.satisfied()
    }

    /// Gives the partial results that it leaves, by position and then by split.
    fn first_pass(&self) -> Vec<Vec<State>> {
        let Dispatch { first, second, width, .. } = *self.dispatch;
        let mut partials: Vec<Vec<State>> = Vec::new();
        for group in (0..first.workgroups()).take_while(|_| self.goes_on()) {
            let mut workgroup = self.start(first, first.kernel.outputs_per_team(width), group, false);
            workgroup.rounds().take_while(|_| self.goes_on()).for_each(|round| self.load(&mut workgroup, &round));
            let results = self.tree(&mut workgroup);
            if second.is_none() {
                self.write(&results);
                continue;
            }
            self.context.probe.report(|| {
                let (outputs, states) =
                    results.iter().map(|&(at, state)| (self.output_at(at), self.fold.show(state))).unzip();
                Event::Partials { split: workgroup.split, outputs, states }
            });
            for (position, state) in results {
                partials.resize_with(partials.len().max(position as usize + 1), Vec::new);
                partials[position as usize].push(state);
            }
        }
        partials
    }

    fn second_pass(&self, pass: Pass, partials: &[Vec<State>]) {
        for group in (0..pass.workgroups()).take_while(|_| self.goes_on()) {
            let mut workgroup = self.start(pass, 1, group, true);
            for round in workgroup.rounds() {
                let loads = |(member, split): (u32, u64)| {
                    workgroup
                        .held_by(member)
                        .into_iter()
                        .map(move |held| (held, partials[held.position as usize][split as usize]))
                };
                let joins: Vec<_> = round.into_iter().flat_map(loads).collect();
                self.join(&mut workgroup, Combining::Partials, &joins);
            }
            self.write(&self.tree(&mut workgroup));
        }
    }

    fn start(&self, pass: Pass, held: u64, group: u64, second_pass: bool) -> Workgroup {
        let (held, first_team) = (held as usize, group / pass.splits * u64::from(pass.teams_per_group));
        let states = vec![self.fold.empty(); (pass.teams_per_group * pass.team_size) as usize * held];
        let blocks = vec![[self.fold.empty(); 2]; states.len()];
        let workgroup = Workgroup { pass, held, first_team, split: group % pass.splits, states, blocks };
        self.context.probe.report(|| {
            let outputs = workgroup.held_by(0).iter().map(|held| self.output_at(held.position)).collect();
            Event::Workgroup { second_pass, group, split: workgroup.split, outputs }
        });
        workgroup
    }

    /// The element with these flat positions in the kept and the reduced loops.
    fn element_at(&self, kept: u64, reduced: u64) -> Element {
        let Plan { job, repartition, .. } = self.context.plan;
        let side = |is_reduced, flat| {
            let sizes: Vec<_> =
                repartition.loops.iter().map(|each| if each.reduced == is_reduced { each.size } else { 1 }).collect();
            coordinates_of(flat, &sizes, Order::C)
        };
        let counters: Vec<_> = side(false, kept).into_iter().zip(side(true, reduced)).map(|(a, b)| a + b).collect();
        job.element(&repartition.coordinates(&counters, job.view.rank()))
    }

    fn output_at(&self, position: u64) -> u64 {
        self.element_at(position, 0).output
    }

    fn lift(&self, element: Element) -> State {
        let job = &self.context.plan.job;
        let second = if job.is_fused() { job.offsets(element)[Operand::Second] } else { 0 };
        let x = self.buffers.element(job, [element.offset, second]).to_f64() as f32;
        self.fold.lift(map(job, x), element.index as i64 * job.index_direction())
    }

    /// The terms of this output that its invocation's load number `load` brings.
    fn terms(&self, held: Held, load: u64) -> Range<u64> {
        let Dispatch { first, width, .. } = *self.dispatch;
        match first.kernel {
            GpuKernel::Rows => load * width..(load + 1) * width,
            GpuKernel::Columns | GpuKernel::Thread | GpuKernel::Block => load..load + 1,
            GpuKernel::Narrow => {
                // The invocation's rows lie one after another.
                let start = held.position % width * first.depth;
                let term = |element: u64| element.saturating_sub(start).min(first.depth);
                term(load * width)..term((load + 1) * width)
            }
        }
    }

    fn load(&self, workgroup: &mut Workgroup, round: &[(u32, u64)]) {
        let mut reads = Vec::new();
        for &(member, load) in round {
            for held in workgroup.held_by(member) {
                let elements: Vec<_> =
                    self.terms(held, load).map(|term| self.element_at(held.position, term)).collect();
                workgroup.states[held.state] = match workgroup.pass.kernel.is_plain() {
                    true => self.absorb_in_blocks(&mut workgroup.blocks[held.state], load, &elements),
                    false => self.absorb(workgroup.states[held.state], &elements),
                };
                reads.extend(elements.into_iter().map(|element| (held.state, element)));
            }
        }
        reads.sort_by_key(|(state, _)| *state);
        self.context.probe.report(|| Event::Invocations(reads.iter().map(|(state, _)| *state).collect()));
        self.context.probe.report(|| {
            let (elements, states) =
                reads.iter().map(|&(state, element)| (element, self.fold.show(workgroup.states[state]))).unzip();
            Event::Read { how: Reading::Grid, elements, states }
        });
    }

    fn absorb(&self, state: State, elements: &[Element]) -> State {
        let pair = |a, b| self.fold.join(self.lift(a), self.lift(b));
        match *elements {
            // `state_of` in `loads/four.wgsl`.
            [a, b, c, d] if self.dispatch.first.kernel == GpuKernel::Rows => {
                self.fold.join(state, self.fold.join(pair(a, b), pair(c, d)))
            }
            _ => elements.iter().fold(state, |state, &element| self.fold.join(state, self.lift(element))),
        }
    }

    /// `loops/plain.wgsl`.
    fn absorb_in_blocks(&self, [total, open]: &mut [State; 2], load: u64, elements: &[Element]) -> State {
        if (load / u64::from(self.dispatch.first.team_size)).is_multiple_of(self.dispatch.block) {
            *total = self.fold.join(*total, std::mem::replace(open, self.fold.empty()));
        }
        *open = self.absorb(*open, elements);
        self.fold.join(*total, *open)
    }

    /// Folds each team down to a power of two, halves it until one member is left, and returns what that one holds.
    fn tree(&self, workgroup: &mut Workgroup) -> Vec<(u64, State)> {
        let mut live = workgroup.pass.team_size;
        while live > 1 {
            let distance = live.next_power_of_two() / 2;
            let pairs = |member| workgroup.held_by(member).into_iter().zip(workgroup.held_by(member + distance));
            let joins: Vec<_> =
                (0..live - distance).flat_map(pairs).map(|(own, upper)| (own, workgroup.states[upper.state])).collect();
            self.join(workgroup, Combining::Tree { distance, fold: !live.is_power_of_two() }, &joins);
            live = distance;
        }
        workgroup.held_by(0).into_iter().map(|held| (held.position, workgroup.states[held.state])).collect()
    }

    /// Joins each state into the one that is held.
    fn join(&self, workgroup: &mut Workgroup, what: Combining, joins: &[(Held, State)]) {
        let (fold, states) = (&self.fold, &mut workgroup.states);
        joins.iter().for_each(|&(held, part)| states[held.state] = fold.join(states[held.state], part));
        self.context.probe.report(|| Event::Invocations(joins.iter().map(|(held, _)| held.state).collect()));
        self.context.probe.report(|| Event::Combine {
            what,
            outputs: joins.iter().map(|(held, _)| self.output_at(held.position)).collect(),
            parts: joins.iter().map(|&(_, part)| fold.show(part)).collect(),
            results: joins.iter().map(|(held, _)| fold.show(states[held.state])).collect(),
        });
    }

    fn write(&self, results: &[(u64, State)]) {
        let results: Vec<_> =
            results.iter().map(|(at, state)| (self.output_at(*at), self.fold.value(*state))).collect();
        self.context.output.write(&results, self.context.probe);
    }
}
