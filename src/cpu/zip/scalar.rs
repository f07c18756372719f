//! `naive` and `odometer`, which find each element's offsets singly. They compute a batch at a time, as NumPy's
//! buffered iterator does, so that their loops need no copy for each op and type.

use bytemuck::{Zeroable, cast_slice};

use super::sink::{Places, Sink};
use crate::cpu::memory::Memory;
use crate::error::Result;
use crate::job::{Operand, Pace, PerOperand};
use crate::layout::Order;
use crate::plan::Plan;
use crate::walk::{Event, Odometer, Probe, Wheel};

const BATCH: u64 = 256;

/// The offsets of the two inputs and of the destination.
type Offsets = [i64; 3];

fn offsets(all: PerOperand) -> Offsets {
    [Operand::Input, Operand::Second, Operand::Output].map(|operand| all[operand])
}

pub struct Scalar<'a, M, P> {
    pub plan: &'a Plan,
    pub inputs: &'a [M],
    pub sink: &'a mut dyn Sink,
    pub pace: &'a Pace<'a>,
    pub probe: &'a P,
}

impl<M: Memory, P: Probe> Scalar<'_, M, P> {
    pub async fn naive(self) -> Result<()> {
        let (loops, origin) = (self.plan.loops(), self.plan.repartition.origin);
        self.each_batch(|mut index| {
            let mut at = origin;
            for each in loops.iter().rev() {
                at = at + each.strides * (index % each.size) as i64;
                index /= each.size;
            }
            offsets(at)
        })
        .await
    }

    pub async fn odometer(self) -> Result<()> {
        let (Plan { job, repartition, .. }, probe) = (self.plan, self.probe);
        let wheels: Vec<_> =
            repartition.loops.iter().map(|each| Wheel::new(each.size, offsets(each.strides))).collect();
        let mut odometer = Odometer::new(wheels, Order::C, offsets(repartition.origin));
        probe.report(|| Event::Share { thread: 0, first: 0, count: job.outputs, offset: job.view.offset() });
        self.each_batch(|index| {
            if index > 0 {
                let turn = odometer.step();
                probe.report(|| Event::Turn { reduced: false, turn });
            }
            odometer.offsets
        })
        .await
    }

    /// `locate` is asked for each flat index in turn.
    async fn each_batch(self, mut locate: impl FnMut(u64) -> Offsets) -> Result<()> {
        let (count, batch) = (self.plan.job.outputs, if P::WATCHING { 1 } else { BATCH });
        let (mut rows, mut places) = ([[M::Word::zeroed(); BATCH as usize]; 2], [0; BATCH as usize]);
        for first in (0..count).step_by(batch as usize) {
            let length = batch.min(count - first) as usize;
            for place in 0..length {
                let at = locate(first + place as u64);
                for ((row, memory), &at) in rows.iter_mut().zip(self.inputs).zip(&at) {
                    row[place] = memory.element(at);
                }
                places[place] = at[2];
            }
            let row = |input: usize| cast_slice(&rows[input][..if input < self.inputs.len() { length } else { 0 }]);
            self.sink.store([row(0), row(1)], Places::Listed(&places[..length]));
            if self.pace.is_due_after(length as u64) {
                self.pace.host.pause().await?;
            }
        }
        Ok(())
    }
}
