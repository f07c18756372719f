//! A walk of a zip moves tickets in place of elements. Each stands for an offset, so whatever the real loaders do with
//! them, the value that is stored is that of the slot from which it really came.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::{cast, cast_slice, cast_slice_mut};
use wide::u8x16;

use crate::cpu::memory::{Memory, Reach};
use crate::cpu::zip::{Combiner, Places, Sink, Tiler, Tiles};
use crate::job::{Buffers, Operand};
use crate::ops::{DType, Number};
use crate::plan::{Chunk, Loop, Plan};
use crate::walk::{Element, Event, Probe};

#[derive(Default)]
struct Ledger {
    offsets: Vec<i64>,
    /// What has been loaded since the last step.
    loaded: Vec<i64>,
}

/// The tickets of one walk.
pub struct Tickets<'a, P> {
    plan: &'a Plan,
    buffers: Buffers<'a>,
    probe: &'a P,
    ledger: Mutex<Ledger>,
}

pub struct TicketMemory<'a, P> {
    tickets: &'a Tickets<'a, P>,
    input: usize,
    slots: i64,
}

impl<'a, P: Probe> Tickets<'a, P> {
    pub fn new(plan: &'a Plan, buffers: Buffers<'a>, probe: &'a P) -> Self {
        Self { plan, buffers, probe, ledger: Mutex::default() }
    }

    pub fn memories(&'a self) -> Vec<TicketMemory<'a, P>> {
        let inputs = self.plan.job.inputs().enumerate();
        inputs.map(|(input, view)| TicketMemory { tickets: self, input, slots: view.buffer_length() as i64 }).collect()
    }

    pub fn sink(&'a self) -> impl Sink + 'a {
        TicketSink { tickets: self, loops: self.plan.loops(), starts: &[], stage: None }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn issue(&self, offset: i64) -> u32 {
        let offsets = &mut self.ledger().offsets;
        offsets.push(offset);
        offsets.len() as u32 - 1
    }

    /// As the lanes of a walk hold it.
    fn bits_of(&self, value: Number) -> u64 {
        match self.plan.job.dtype {
            DType::F64 => value.to_f64().to_bits(),
            dtype if dtype.is_float() => cast([value.to_f64() as f32, 0.0]),
            _ => value.to_i64() as u64,
        }
    }
}

impl<P: Probe> Memory for TicketMemory<'_, P> {
    type Word = u32;

    fn element(&self, at: i64) -> u32 {
        self.tickets.ledger().loaded.push(at);
        self.tickets.issue(at)
    }

    /// A walk has no buffer whose end could be passed.
    fn holds(&self, _: Reach) -> bool {
        true
    }

    #[expect(unsafe_code, reason = "the trait asks for it; nothing is read here")]
    unsafe fn vector(&self, at: i64) -> u8x16 {
        cast([0, 1, 2, 3].map(|lane| self.element(at + lane)))
    }

    fn run<'a>(&'a self, at: i64, spare: &'a mut [u32]) -> &'a [u32] {
        (at..).zip(&mut *spare).for_each(|(at, ticket)| *ticket = self.tickets.issue(at));
        spare
    }

    fn loaded(&self) {
        let mut offsets = Vec::new();
        for offset in std::mem::take(&mut self.tickets.ledger().loaded) {
            if (0..self.slots).contains(&offset) && !offsets.contains(&offset) {
                offsets.push(offset);
            }
        }
        self.tickets.probe.report(|| Event::Load { input: self.input, offsets });
    }
}

struct TicketSink<'a, 'b, P> {
    tickets: &'a Tickets<'a, P>,
    /// The loops whose output strides the places count in, and where those stand at place 0.
    loops: &'b [Loop],
    starts: &'b [u64],
    stage: Option<&'b mut [u8]>,
}

impl<P: Probe> TicketSink<'_, '_, P> {
    fn element_at(&self, mut place: i64) -> Element {
        let Plan { job, repartition, .. } = self.tickets.plan;
        let mut counters = if self.starts.is_empty() { vec![0; self.loops.len()] } else { self.starts.to_vec() };
        let mut moving: Vec<usize> = (0..self.loops.len()).filter(|&each| self.loops[each].size > 1).collect();
        moving.sort_by_key(|&each| -self.loops[each].strides[Operand::Output]);
        for each in moving {
            let stride = self.loops[each].strides[Operand::Output];
            counters[each] += (place / stride) as u64;
            place %= stride;
        }
        job.element(&repartition.coordinates(&counters, job.view.rank()))
    }

    fn value_of(&self, rows: [&[u32]; 2], place: usize) -> Number {
        let Tickets { plan, buffers, .. } = self.tickets;
        let offset = |row: &[u32]| row.get(place).map_or(0, |&ticket| self.tickets.ledger().offsets[ticket as usize]);
        buffers.element(&plan.job, rows.map(offset))
    }
}

impl<P: Probe> Sink for TicketSink<'_, '_, P> {
    fn store(&mut self, rows: [&[u8]; 2], places: Places<'_>) {
        let rows = rows.map(|row| if row.is_empty() { &[] } else { cast_slice(row) });
        for first in (0..places.count()).step_by(TicketMemory::<P>::LANES) {
            let lanes = first..places.count().min(first + TicketMemory::<P>::LANES);
            let values: Vec<_> = lanes.clone().map(|place| self.value_of(rows, place)).collect();
            for (place, &value) in lanes.clone().zip(&values) {
                let (at, bits) = (places.offset(place) as usize, self.tickets.bits_of(value));
                match &mut self.stage {
                    Some(stage)
                        if self.tickets.plan.job.dtype.is_float() && self.tickets.plan.job.dtype != DType::F64 =>
                    {
                        cast_slice_mut(stage)[at] = cast::<_, [u32; 2]>(bits)[0];
                    }
                    Some(stage) => cast_slice_mut(stage)[at] = bits,
                    None => {}
                }
            }
            let elements = lanes.map(|place| self.element_at(places.offset(place))).collect();
            self.tickets.probe.report(|| Event::Store { elements, values, staged: self.stage.is_some() });
        }
    }
}

/// A fused reduction's combiner in a walk.
pub struct TicketCombiner<'a, P> {
    tickets: &'a Tickets<'a, P>,
    tiler: Option<Tiler<'a, TicketMemory<'a, P>>>,
}

impl<'a, P: Probe> TicketCombiner<'a, P> {
    pub fn new(tickets: &'a Tickets<'a, P>) -> Self {
        Self { tickets, tiler: tickets.plan.tiling().map(|tiling| Tiler::new(tiling, tickets.memories())) }
    }
}

impl<P: Probe> Combiner for TicketCombiner<'_, P> {
    fn one(&self, offsets: [i64; 2]) -> u64 {
        self.tickets.bits_of(self.tickets.buffers.element(&self.tickets.plan.job, offsets))
    }

    fn scratch_words(&self) -> usize {
        self.tiler.as_ref().map_or(0, Tiler::scratch_words)
    }

    fn fill(&self, chunk: &Chunk, stage: &mut [u8], scratch: &mut [u64]) {
        let plan = self.tickets.plan;
        let (Some(tiler), Some(tiling)) = (&self.tiler, plan.tiling()) else { return };
        let mut sink =
            TicketSink { tickets: self.tickets, loops: &tiling.loops, starts: &chunk.starts, stage: Some(stage) };
        tiler.run(plan.corner_in_stage(chunk), &chunk.sizes, scratch, &mut sink);
    }
}
