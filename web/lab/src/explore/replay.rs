//! A person's own loop as one step leaves it. Step 0 is before it starts, and each read or write is one more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stridelab::code::routine::{Access, Ending, FaultKind, Run, Site};
use stridelab::code::{ArrayId, Cause, Outcome, Statement};
use stridelab::ops::Number;
use stridelab::trace::{Cache, CacheModel, Touch};

use super::cache_view::CacheView;
use crate::state::{Drawn, Script, Sight};

/// More arrays would not fit side by side.
const MOST_DRAWN: usize = 4;

pub struct Replay {
    pub script: Arc<Script>,
    pub statement: usize,
    pub run: Arc<Run>,
    pub step: usize,
    pub cache: Cache,
    touch: Option<Touch>,
    /// By memory and offset.
    written: BTreeMap<(usize, i64), Number>,
    pub visited: BTreeSet<(usize, i64)>,
    /// The steps that miss, among all that were recorded.
    misses: Vec<usize>,
}

impl Replay {
    /// A loop that goes wrong opens on what went wrong, so for that step 0 shows its end.
    pub fn new(drawn: &Drawn, model: CacheModel, step: usize) -> Option<Self> {
        let Sight::Loop(statement) = drawn.sight else { return None };
        let (script, run) = (drawn.script.clone(), drawn.script.program.statements[statement].run.clone()?);
        let (written, visited, misses, touch, mut whole) =
            (BTreeMap::new(), BTreeSet::new(), Vec::new(), None, Cache::new(model));
        let mut own =
            Self { script, statement, run: run.clone(), step, cache: whole.clone(), touch, written, visited, misses };
        let goes_wrong = matches!(run.ending, Ending::Fault(..)) || own.difference().is_some();
        own.step = if step == 0 && goes_wrong && own.is_whole() { own.last_step() } else { step.min(own.last_step()) };
        for (access, at) in run.steps.iter().zip(1..) {
            let site = &run.routine.sites[access.site];
            let touch = whole.touch(site.memory, access.offset, run.routine.memories[site.memory].dtype.size() as u64);
            own.misses.extend(touch.miss.map(|_| at));
            if at <= own.step {
                own.visited.insert((site.memory, access.offset));
                own.written.extend(site.is_write.then_some(((site.memory, access.offset), access.value)));
            }
            if at == own.step.min(run.steps.len()) {
                (own.cache, own.touch) = (whole.clone(), Some(touch).filter(|_| at == own.step));
            }
        }
        Some(own)
    }

    /// Whether the steps go on to where the loop ends, which is then one more.
    pub fn is_whole(&self) -> bool {
        is_whole(&self.run)
    }

    pub fn last_step(&self) -> usize {
        Self::last_step_of(&self.run)
    }

    pub fn last_step_of(run: &Run) -> usize {
        run.steps.len() + usize::from(is_whole(run))
    }

    pub fn has_ended(&self) -> bool {
        self.step > self.run.steps.len()
    }

    pub fn next_miss(&self) -> usize {
        self.misses.iter().copied().find(|&at| at > self.step).unwrap_or(self.last_step())
    }

    pub fn source(&self) -> &Statement {
        &self.script.program.statements[self.statement]
    }

    pub fn now(&self) -> Option<(&Access, &Site)> {
        let access = self.run.steps.get(self.step.checked_sub(1)?)?;
        Some((access, &self.run.routine.sites[access.site]))
    }

    /// The latest access to a memory among the first so many.
    pub fn latest(&self, memory: usize, among: usize) -> Option<&Access> {
        self.run.steps.iter().take(among).rfind(|access| self.run.routine.sites[access.site].memory == memory)
    }

    /// The arrays to draw with their memories, the one in hand among them. Those that are only read come first.
    pub fn arrays(&self) -> Vec<(ArrayId, usize)> {
        let (routine, mut arrays) = (&self.run.routine, Vec::new());
        for is_written in [false, true] {
            for site in routine.sites.iter().filter(|site| routine.memories[site.memory].is_written == is_written) {
                let is_new = |array: &ArrayId| arrays.iter().all(|&(known, _)| !self.is_same(known, *array));
                let new = site.array.filter(is_new);
                arrays.extend(new.map(|array| (array, site.memory)));
            }
        }
        let in_hand = self
            .now()
            .and_then(|(_, site)| arrays.iter().position(|it| site.array.is_some_and(|own| self.is_same(it.0, own))));
        let first = in_hand.unwrap_or(0) / MOST_DRAWN * MOST_DRAWN;
        arrays.into_iter().skip(first).take(MOST_DRAWN).collect()
    }

    /// A view that is written out twice is made twice.
    pub fn is_same(&self, a: ArrayId, b: ArrayId) -> bool {
        let [a, b] = [a, b].map(|array| self.script.array(array));
        (a.buffer, &a.view) == (b.buffer, &b.view)
    }

    pub fn name(&self, array: ArrayId) -> &str {
        self.script.label(array).unwrap_or("an array")
    }

    /// What each slot of a memory holds now.
    pub fn values(&self, memory: usize) -> impl Fn(i64) -> Option<Number> {
        let elements = self.run.routine.memories[memory].buffer.and_then(|buffer| self.script.program.elements(buffer));
        move |offset| self.written.get(&(memory, offset)).copied().or(elements.map(|elements| elements.at(offset)))
    }

    pub fn cache_view(&self) -> CacheView<'_> {
        let routine = &self.run.routine;
        let name = |memory| {
            routine
                .sites
                .iter()
                .find(|site| site.memory == memory)
                .and_then(|site| site.array)
                .map_or("", |it| self.name(it))
        };
        let buffers =
            routine.memories.iter().enumerate().map(|(memory, own)| (name(memory).to_owned(), own.dtype.size() as u64));
        CacheView { cache: &self.cache, touches: self.touch.as_slice(), buffers: buffers.collect() }
    }

    /// The array of a bad index, and the slot that it would have landed on with no check.
    pub fn landing(&self) -> Option<(ArrayId, i64)> {
        let Ending::Fault(fault, indices) = &self.run.ending else { return None };
        let FaultKind::Outside { array: Some(array), .. } = self.run.routine.faults[*fault].kind else { return None };
        let view = &self.script.array(array).view;
        let along = |(axis, index): (usize, &Number)| {
            let (index, size) = (index.to_i64(), view.shape()[axis] as i64);
            (if (-size..0).contains(&index) { index + size } else { index }).checked_mul(view.strides()[axis])
        };
        let slot = indices.iter().enumerate().try_fold(view.offset(), |sum, each| sum.checked_add(along(each)?))?;
        Some((array, slot))
    }

    /// The memory and the slot of the first element that the loop's assert finds wrong.
    pub fn difference(&self) -> Option<(usize, i64)> {
        let assert = self.script.assert_after(self.statement)?;
        let Outcome::Stopped(stop) = &assert.outcome else { return None };
        let Cause::Differs(at) = &*stop.cause else { return None };
        assert.compared?.into_iter().map(|side| self.script.array(side)).find_map(|side| {
            let before = self.script.program.buffers[side.buffer].source.overwritten()?;
            let memory = self.run.routine.memories.iter().position(|memory| memory.buffer == Some(before))?;
            let is_inside =
                side.view.rank() == at.len() && at.iter().zip(side.view.shape()).all(|(at, size)| at < size);
            is_inside.then(|| (memory, side.view.offset_of(at)))
        })
    }
}

fn is_whole(run: &Run) -> bool {
    run.accesses == run.steps.len() as u64 && !matches!(run.ending, Ending::Unfinished(_))
}
