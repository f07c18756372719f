use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stridelab::internals::{Combining, Event, Number, Reading, Running, Spot, Step, Turn};

use super::scene::{Route, Scene};

/// The walk as one step leaves it. It is replayed from the start, so stepping back is as exact as stepping on.
#[derive(Clone)]
pub struct Moment {
    pub scene: Arc<Scene>,
    pub index: usize,
    /// The element that was read last, or before any, the first to come.
    pub cursor: Option<Spot>,
    /// The step of the next read.
    next: Option<usize>,
    /// By output and index.
    pub visited: BTreeSet<(u64, u64)>,
    pub running: BTreeMap<u64, Running>,
    pub written: BTreeMap<u64, Number>,
    pub cached_lines: Vec<i64>,
}

/// One change of the offset on the way to the next element.
#[derive(Clone, Copy)]
pub struct Move {
    /// The loop that makes it.
    pub place: usize,
    pub change: i64,
    pub wraps: bool,
}

pub fn spots_of(step: &Step) -> &[Spot] {
    if let Event::Read { spots, .. } = &step.event { spots } else { &[] }
}

impl Moment {
    pub fn new(scene: Arc<Scene>, index: usize) -> Self {
        let steps = &scene.trace.steps;
        let next = (index + 1..steps.len()).find(|&at| !spots_of(&steps[at]).is_empty());
        let first_spot = |step| spots_of(step).first().copied();
        let starts_afresh = |step: &Step| {
            !matches!(
                step.event,
                Event::Read { .. } | Event::Combine { .. } | Event::Write { .. } | Event::Partials { .. }
            )
        };
        let coming = next.and_then(|at| first_spot(&steps[at]));
        let last = steps.iter().take(index + 1).rev().find_map(first_spot);
        let mut moment = Self {
            scene: scene.clone(),
            index,
            cursor: if steps.get(index).is_some_and(starts_afresh) { coming.or(last) } else { last },
            next,
            visited: BTreeSet::new(),
            running: BTreeMap::new(),
            written: scene.trace.written(index + 1).collect(),
            cached_lines: Vec::new(),
        };
        steps.iter().take(index + 1).for_each(|step| moment.replay(step));
        moment
    }

    fn replay(&mut self, step: &Step) {
        for spot in spots_of(step) {
            self.visited.insert((spot.output, spot.index));
            self.scene.cache.touch(&mut self.cached_lines, spot.offset);
        }
        // Only states that speak for a whole output are kept; a lane's or an invocation's do not.
        match &step.event {
            Event::Read { how: Reading::Single | Reading::Block | Reading::Rescan, spots, states } => {
                self.running.extend(spots.iter().map(|spot| spot.output).zip(states.iter().copied()));
            }
            Event::Combine { what: Combining::Tree { distance: 2.., .. } | Combining::Partials, .. } => {}
            Event::Combine { what: Combining::Lanes, .. } if self.scene.problem.recipe().fold.is_indexed() => {}
            Event::Combine { outputs, results, .. } => {
                self.running.extend(outputs.iter().copied().zip(results.iter().copied()))
            }
            _ => {}
        }
    }

    pub fn step(&self) -> Option<&Step> {
        self.scene.trace.steps.get(self.index)
    }

    pub fn event(&self) -> Option<&Event> {
        self.step().map(|step| &step.event)
    }

    /// The elements that this step reads.
    pub fn now(&self) -> &[Spot] {
        self.step().map_or(&[], spots_of)
    }

    pub fn coming(&self) -> &[Spot] {
        self.next.map_or(&[], |at| spots_of(&self.scene.trace.steps[at]))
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
            Some(Event::Read { spots, .. }) => spots.iter().map(|spot| spot.output).collect(),
            _ => self.coming().iter().map(|spot| spot.output).collect(),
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
            .filter(|_| self.scene.problem.recipe().fold.is_indexed() && !self.scene.results_hidden)
    }

    /// Where each of the plan's loops stands.
    pub fn counters(&self) -> Vec<u64> {
        let coordinates = self.cursor.map(|spot| self.scene.problem.coordinates(spot.output, spot.index));
        let counters = self.scene.repartition().zip(coordinates).map(|(plan, coordinates)| plan.counters(&coordinates));
        counters.unwrap_or_else(|| vec![0; self.scene.loops().len()])
    }

    /// How the odometer gets from the cursor to the next element, fastest wheel first. Empty where it seeks instead.
    pub fn moves(&self) -> Vec<Move> {
        let (Route::Odometer(plan), Some(next), Some(event)) = (&self.scene.route, self.next, self.event()) else {
            return Vec::new();
        };
        let next_step = &self.scene.trace.steps[next];
        let follows = match event {
            Event::Read { spots, .. } => spots.len() == spots_of(next_step).len(),
            Event::Write { outputs, .. } => outputs.len() == 1 && next_step.kept_turns.len() == 1,
            _ => false,
        };
        if !follows || next != self.index + 1 {
            return Vec::new();
        }
        let loops = &plan.repartition.loops;
        let advance = |place: usize| Move { place, change: loops[place].stride, wraps: false };
        let wrap =
            |place: usize| Move { place, change: (1 - loops[place].size as i64) * loops[place].stride, wraps: true };
        let turned = |wheels: std::ops::Range<usize>, turn: Turn| {
            let advanced = wheels.clone().rev().nth(turn.wrapped).filter(|_| turn.advanced);
            wheels.rev().take(turn.wrapped).map(wrap).chain(advanced.map(advance))
        };
        let mut wheels = plan.repartition.side(true);
        let run = if plan.plain_run { wheels.next_back() } else { None };
        let mut moves: Vec<_> = run
            .map(if next_step.reduced_turn.is_some() { &wrap as &dyn Fn(usize) -> Move } else { &advance })
            .into_iter()
            .collect();
        moves.extend(next_step.reduced_turn.into_iter().flat_map(|turn| turned(wheels.clone(), turn)));
        moves.extend(next_step.kept_turns.iter().flat_map(|&turn| turned(plan.repartition.side(false), turn)));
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
