use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stridelab::job::Operand;
use stridelab::ops::Number;
use stridelab::plan::{Dispatch, Loop, Pass, Plan, Target};
use stridelab::trace::{Cache, Line, Scope, Step, Touch};
use stridelab::walk::{Element, Event, Running, Turn};

use super::cache_view::CacheView;
use super::scene::Scene;

/// The walk as one step leaves it. It is replayed from the start, so stepping back is as exact as stepping on.
#[derive(Clone)]
pub struct Moment {
    pub scene: Arc<Scene>,
    pub index: usize,
    /// The element that was read last, or before any, the first to come.
    pub cursor: Option<Element>,
    /// The step of the next read.
    next: Option<usize>,
    /// By output and index.
    pub visited: BTreeSet<(u64, u64)>,
    /// Each output's own accumulator.
    pub running: BTreeMap<u64, Running>,
    /// Each output's latest partial result, until its own accumulator next changes, and the step that made it.
    pub partial: BTreeMap<u64, (Running, usize)>,
    pub written: BTreeMap<u64, Number>,
    pub cache: Cache,
    /// What this step has done to it.
    pub touches: Vec<Touch>,
}

/// One change of the offset on the way to the next element.
#[derive(Clone, Copy)]
pub struct Move {
    /// The loop that makes it.
    pub place: usize,
    pub change: i64,
    pub wraps: bool,
}

impl Move {
    /// The change in any array's offset.
    pub fn change_in(self, loops: &[Loop], array: Operand) -> i64 {
        loops[self.place].strides[array] * if self.wraps { 1 - loops[self.place].size as i64 } else { 1 }
    }
}

impl Moment {
    pub fn new(scene: Arc<Scene>, index: usize) -> Self {
        let steps = &scene.trace.steps;
        let next = (index + 1..steps.len()).find(|&at| !steps[at].elements().is_empty());
        let first_element = |step: &Step| step.elements().first().copied();
        let starts_afresh = |step: &Step| {
            !matches!(
                step.event,
                Event::Read { .. }
                    | Event::Combine { .. }
                    | Event::Write { .. }
                    | Event::Partials { .. }
                    | Event::Store { .. }
            )
        };
        let coming = next.and_then(|at| first_element(&steps[at]));
        let last = steps.iter().take(index + 1).rev().find_map(first_element);
        let mut moment = Self {
            scene: scene.clone(),
            index,
            cursor: if steps.get(index).is_some_and(starts_afresh) { coming.or(last) } else { last },
            next,
            visited: BTreeSet::new(),
            running: BTreeMap::new(),
            partial: BTreeMap::new(),
            written: scene.trace.written(index + 1).collect(),
            cache: Cache::new(scene.walk.cache),
            touches: Vec::new(),
        };
        steps.iter().take(index + 1).enumerate().for_each(|(at, step)| moment.replay(at, step));
        moment
    }

    /// With every result in place, and no step in hand.
    pub fn at_rest(scene: Arc<Scene>) -> Self {
        let (steps, cursor) =
            (scene.trace.steps.len(), scene.trace.steps.iter().find_map(|step| step.elements().first().copied()));
        Self { cursor, cache: Cache::new(scene.walk.cache), touches: Vec::new(), ..Self::new(scene, steps) }
    }

    fn replay(&mut self, at: usize, step: &Step) {
        for element in step.elements() {
            self.visited.insert((element.output, element.index));
        }
        self.touches = step.go_through(&mut self.cache, &self.scene.plan);
        for &(output, state) in &step.accumulators {
            if step.scope == Scope::Output {
                self.running.insert(output, state);
                self.partial.remove(&output);
            } else {
                self.partial.insert(output, (state, at));
            }
        }
    }

    pub fn is_cached(&self, array: Operand, number: i64) -> bool {
        self.cache.holds(Line { buffer: array as usize, number })
    }

    pub fn cache_view(&self) -> CacheView<'_> {
        let scene = &*self.scene;
        let buffer = |array: Operand| (scene.subject.array_name(array).to_owned(), scene.plan.job.size_of(array));
        let buffers = [Operand::Input, Operand::Second, Operand::Output].map(buffer).into();
        CacheView { cache: &self.cache, touches: &self.touches, buffers }
    }

    pub fn step(&self) -> Option<&Step> {
        self.scene.trace.steps.get(self.index)
    }

    pub fn event(&self) -> Option<&Event> {
        self.step().map(|step| &step.event)
    }

    /// The elements that this step reads.
    pub fn now(&self) -> &[Element] {
        self.step().map_or(&[], Step::elements)
    }

    pub fn coming(&self) -> &[Element] {
        self.next.map_or(&[], |at| self.scene.trace.steps[at].elements())
    }

    /// The slots of an array that this step reads or writes.
    pub fn touched(&self, array: Operand) -> Vec<i64> {
        let touches = self.step().map(|step| step.touches(&self.scene.plan)).unwrap_or_default();
        touches.into_iter().filter(|slot| slot.0 == array).map(|slot| slot.1).collect()
    }

    /// The elements of the tile or the workgroup that is in hand, by output and index. Scalar walkers have none.
    pub fn tile(&self) -> BTreeSet<(u64, u64)> {
        let Some(now) = self.step().filter(|_| !matches!(self.scene.plan.target, Target::Naive | Target::Odometer))
        else {
            return BTreeSet::new();
        };
        let own = self.scene.trace.steps.iter().filter(|step| step.group == now.group);
        own.flat_map(Step::elements).map(|element| (element.output, element.index)).collect()
    }

    /// The outputs that this step works on.
    pub fn outputs(&self) -> Vec<u64> {
        let mut outputs = match self.event() {
            Some(
                Event::Combine { outputs, .. }
                | Event::Write { outputs, .. }
                | Event::Partials { outputs, .. }
                | Event::Workgroup { outputs, .. },
            ) => outputs.clone(),
            Some(Event::Read { elements, .. }) => elements.iter().map(|element| element.output).collect(),
            _ => self.coming().iter().map(|element| element.output).collect(),
        };
        outputs.dedup();
        outputs
    }

    /// The index that leads for an output, if the op has one.
    pub fn leader(&self, output: u64) -> Option<u64> {
        let index = match (self.written.get(&output), self.running.get(&output)) {
            (Some(written), _) => written.to_i64(),
            (_, Some(Running::Winner { index, .. })) => *index,
            _ => -1,
        };
        u64::try_from(index)
            .ok()
            .filter(|_| self.scene.plan.job.recipe().fold.is_indexed() && !self.scene.results_hidden)
    }

    /// The pass that the moment is in, and whether that is the second.
    pub fn current_pass(&self, dispatch: &Dispatch) -> (Pass, bool) {
        let start = self
            .scene
            .trace
            .steps
            .iter()
            .take(self.index + 1)
            .rfind(|step| matches!(step.event, Event::Workgroup { .. }));
        let second = dispatch
            .second
            .filter(|_| matches!(start.map(|step| &step.event), Some(Event::Workgroup { second_pass: true, .. })));
        (second.unwrap_or(dispatch.first), second.is_some())
    }

    /// Where each of the plan's loops stands.
    pub fn counters(&self) -> Vec<u64> {
        let Plan { job, repartition, .. } = &self.scene.plan;
        let at = |element: Element| repartition.counters(&job.coordinates(element.output, element.index));
        self.cursor.map_or_else(|| vec![0; repartition.loops.len()], at)
    }

    /// How the odometer gets from the cursor to the next element, fastest wheel first. Empty where it seeks instead.
    pub fn moves(&self) -> Vec<Move> {
        let (Some(plain_run), Some(next), Some(event)) = (self.scene.plain_run(), self.next, self.event()) else {
            return Vec::new();
        };
        let next_step = &self.scene.trace.steps[next];
        let follows = match event {
            Event::Read { elements, .. } | Event::Store { elements, .. } => {
                elements.len() == next_step.elements().len()
            }
            Event::Write { outputs, .. } => outputs.len() == 1 && next_step.kept_turns.len() == 1,
            _ => false,
        };
        if !follows || next != self.index + 1 {
            return Vec::new();
        }
        let loops = &self.scene.plan.repartition.loops;
        let advance = |place: usize| Move { place, change: loops[place].stride(), wraps: false };
        let wrap =
            |place: usize| Move { place, change: (1 - loops[place].size as i64) * loops[place].stride(), wraps: true };
        let turned = |wheels: std::ops::Range<usize>, turn: Turn| {
            let advanced = wheels.clone().rev().nth(turn.wrapped).filter(|_| turn.advanced);
            wheels.rev().take(turn.wrapped).map(wrap).chain(advanced.map(advance))
        };
        let mut wheels = self.scene.plan.repartition.side(true);
        let run = if plain_run { wheels.next_back() } else { None };
        let mut moves: Vec<_> = run
            .map(if next_step.reduced_turn.is_some() { &wrap as &dyn Fn(usize) -> Move } else { &advance })
            .into_iter()
            .collect();
        moves.extend(next_step.reduced_turn.into_iter().flat_map(|turn| turned(wheels.clone(), turn)));
        moves.extend(
            next_step.kept_turns.iter().flat_map(|&turn| turned(self.scene.plan.repartition.side(false), turn)),
        );
        moves
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::State;

    #[test]
    fn the_drawn_moves_add_up_to_the_kernels_next_offset() {
        for address in [
            "",
            "off=",
            "shape=5,3,2&strides=1,-5,40&axes=1,2&off=",
            "shape=3,2,3&axes=1&order=f&off=block4",
            "shape=70&off=",
        ] {
            let State { subject, walk, .. } = State::from_address(address).unwrap();
            let scene = Arc::new(Scene::new(subject, walk, false));
            let moments = (0..scene.trace.steps.len()).map(|index| Moment::new(scene.clone(), index));
            let moving: Vec<_> = moments.filter(|moment| !moment.moves().is_empty()).collect();
            assert!(moving.len() > 8, "{address}");
            for moment in moving {
                let change: i64 = moment.moves().iter().map(|each| each.change).sum();
                assert_eq!(
                    moment.cursor.unwrap().offset + change,
                    moment.coming()[0].offset,
                    "{address} at {}",
                    moment.index
                );
            }
        }
    }
}
