//! libnd4j's planner: split, squash, then a thread count, a movement and the inner kernels.

use std::fmt;
use std::ops::Range;

use super::choice::Choice;
use super::loops::Loop;
use super::repartition::{Decision, Repartition};
use super::tuning::{Libnd4jTuning, Switch, Tuning};
use crate::job::{Job, Operand};
use crate::layout::{Order, Properties, View};

/// How the kernels get from one output to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Movement {
    Scalar,
    Rank1 {
        unit_stride: bool,
    },
    /// Two or three wheels, unrolled.
    Constant {
        rank: usize,
        unit_output: bool,
    },
    Generic,
    /// Input and output each follow their own strides.
    Zip,
}

impl fmt::Display for Movement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = |unit| if unit { '1' } else { 'N' };
        match *self {
            Self::Scalar => write!(formatter, "scalar"),
            Self::Rank1 { unit_stride } => write!(formatter, "rank1_stride{}", step(unit_stride)),
            Self::Constant { rank, unit_output } => write!(formatter, "const{rank}_out{}", step(unit_output)),
            Self::Generic => write!(formatter, "generic_outN"),
            Self::Zip => write!(formatter, "generic_zip"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelShape {
    Single,
    /// Four outputs side by side.
    Block4,
    /// One run as four quarters, merged in order.
    Merge4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarKernel {
    /// The number of reduced loops where it is compiled in.
    pub rank: Option<usize>,
    pub shape: KernelShape,
    pub strided: bool,
}

impl fmt::Display for ScalarKernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rank = self.rank.map_or("generic", |rank| ["rank1", "const2", "const3"][rank - 1]);
        let shape = match self.shape {
            KernelShape::Single => "",
            KernelShape::Block4 => "_block4",
            KernelShape::Merge4 => "_merge4",
        };
        write!(formatter, "{rank}{shape}{}", if self.strided { "_strided" } else { "" })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct OdometerMethod {
    pub order: Order,
    pub output_step: u64,
    pub threads: Choice<u64>,
    pub movement: Choice<Movement>,
    /// The kernel for groups of four outputs, if some share has such a group.
    pub block_kernel: Option<Choice<ScalarKernel>>,
    /// The kernel for outputs done one by one, if there are any.
    pub single_kernel: Option<Choice<ScalarKernel>>,
    /// Whether the fastest reduced loop is a plain run instead of a wheel.
    pub plain_run: bool,
    /// How many things the threads share out: outputs, or with nothing kept, elements or whole runs.
    pub shared: u64,
}

/// Splits the axes into kept and reduced, and squashes each list whose flag is on.
/// A squashed list of an F-order array is left with its first axis innermost.
pub fn squash(job: &Job, order: Order, flags: [bool; 2]) -> Repartition {
    let mut plan = Repartition::start(job);
    plan.split();
    for reduced in [false, true].into_iter().filter(|&reduced| flags[usize::from(reduced)]) {
        let side = plan.side(reduced);
        if order == Order::F {
            plan.loops[side.clone()].reverse();
        }
        plan.merge(side, &job.arrays());
    }
    plan
}

pub fn plan(job: &Job, tuning: &Tuning) -> (Repartition, OdometerMethod) {
    let Libnd4jTuning { order, output_step, .. } = tuning.libnd4j;
    let order = order.unwrap_or_else(|| default_order(&job.view));
    let mut repartition = loops_for(job, order, tuning);
    repartition.loops.iter_mut().for_each(|each| each.strides[Operand::Output] *= output_step as i64);
    let (kept, reduced) = repartition.loops.split_at(repartition.side(true).start);
    let lists = Lists::new(kept, reduced, tuning);
    let (shared, threads) = lists.threads();
    let (block_kernel, single_kernel) = lists.kernels(shared, threads.value);
    let (movement, plain_run) = (lists.movement(order), tuning.is_on(Switch::PlainRun));
    (
        repartition,
        OdometerMethod { order, output_step, threads, movement, block_kernel, single_kernel, plain_run, shared },
    )
}

/// A zip's wheels are the axes in their own order, squashed where every array agrees.
pub fn zip_loops(job: &Job, squashes: bool) -> Repartition {
    let mut plan = Repartition::start(job);
    if squashes {
        plan.merge(0..plan.loops.len(), &job.arrays());
    } else {
        plan.record(Decision::Skip("Squashing is switched off."));
    }
    plan
}

fn loops_for(job: &Job, order: Order, tuning: &Tuning) -> Repartition {
    let squashing = order == Order::C && tuning.is_on(Switch::Squash);
    let mut repartition = squash(job, order, [squashing; 2]);
    if order == Order::F {
        repartition.record(Decision::Skip("libnd4j squashes only arrays that are labelled c."));
        let kept = repartition.side(false);
        repartition.loops[kept].reverse();
        repartition.record(Decision::Order("With the label f, the first kept axis turns fastest."));
    } else if !squashing {
        repartition.record(Decision::Skip("Squashing is switched off."));
    }
    repartition
}

impl OdometerMethod {
    /// One thread's part of what is shared: an equal share, and the remainder for the last.
    pub fn share(&self, thread: u64) -> Range<u64> {
        let each = self.shared / self.threads.value;
        thread * each..if thread + 1 == self.threads.value { self.shared } else { (thread + 1) * each }
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Choice<ScalarKernel>> {
        self.block_kernel.iter().chain(&self.single_kernel)
    }
}

fn default_order(view: &View) -> Order {
    let properties = Properties::of(view);
    if properties.f_contiguous && !properties.c_contiguous { Order::F } else { Order::C }
}

/// The squashed lists, and the figures that the rules ask about.
struct Lists<'a> {
    kept: &'a [Loop],
    reduced_rank: usize,
    outer: u64,
    inner: u64,
    run: u64,
    inner_stride: i64,
    tuning: &'a Tuning,
}

impl<'a> Lists<'a> {
    fn new(kept: &'a [Loop], reduced: &[Loop], tuning: &'a Tuning) -> Self {
        let count = |loops: &[Loop]| loops.iter().map(|each| each.size).product();
        let (run, inner_stride) = reduced.last().map_or((1, 1), |last| (last.size, last.stride()));
        Self {
            kept,
            reduced_rank: reduced.len().max(1),
            outer: count(kept),
            inner: count(reduced),
            run,
            inner_stride,
            tuning,
        }
    }

    fn threads(&self) -> (u64, Choice<u64>) {
        let Self { outer, inner, inner_stride, .. } = *self;
        let (offered, threshold) = (self.tuning.threads.max(1), self.tuning.libnd4j.thread_threshold);
        let Some(probe) = self.kept.last().map(|fastest| fastest.stride()) else {
            let (shared, noun) =
                if self.reduced_rank == 1 { (inner, "elements") } else { (inner / self.run.max(1), "runs") };
            let choice = if inner < threshold {
                Choice::new(1, format!("the element count, {inner}, is below {threshold}"))
            } else {
                Choice::new(offered.min(shared).max(1), format!("{offered} on offer share {shared} {noun}"))
            };
            return (shared, choice);
        };
        let choice = if outer * inner <= threshold {
            Choice::new(1, format!("the element count, {}, is at most {threshold}", outer * inner))
        } else if inner_stride > probe && outer <= 256 && outer / 4 < offered {
            let reason = format!(
                "inner stride {inner_stride} > kept stride {probe}, so each thread gets 4 of the {outer} outputs or more"
            );
            Choice::new((outer / 4).max(1), reason)
        } else {
            Choice::new(offered.min(outer), format!("{offered} on offer share {outer} outputs"))
        };
        (outer, choice)
    }

    fn movement(&self, order: Order) -> Choice<Movement> {
        let step = self.tuning.libnd4j.output_step;
        match self.kept {
            [] => Choice::new(Movement::Scalar, "nothing is kept, so there is one output"),
            [only] => {
                let reason =
                    format!("one kept loop, with stride {} in the input and {step} in the output", only.stride());
                Choice::new(Movement::Rank1 { unit_stride: only.stride() == 1 }, reason)
            }
            _ if order == Order::F => Choice::new(Movement::Zip, "the input is labelled f and the output c"),
            [_, _] | [_, _, _] => {
                let rank = self.kept.len();
                let reason = format!("{rank} kept loops, and the output step is {step}");
                Choice::new(Movement::Constant { rank, unit_output: step == 1 }, reason)
            }
            more => Choice::new(Movement::Generic, format!("{} kept loops is more than 3", more.len())),
        }
    }

    fn kernels(&self, shared: u64, threads: u64) -> (Option<Choice<ScalarKernel>>, Option<Choice<ScalarKernel>>) {
        let Self { reduced_rank: rank, inner, inner_stride, .. } = *self;
        let loops = if rank == 1 { "one reduced loop".into() } else { format!("{rank} reduced loops") };
        let choose = |rank, shape, strided, why: &str| {
            Some(Choice::new(
                ScalarKernel { rank, shape, strided },
                format!("{loops}, inner stride {inner_stride}; {why}"),
            ))
        };
        let strided = inner_stride != 1;
        let fours = self.tuning.is_on(Switch::Block4);
        let quartered =
            if fours && self.tuning.is_on(Switch::PlainRun) { KernelShape::Merge4 } else { KernelShape::Single };
        if self.kept.is_empty() {
            let only = match rank {
                1 => choose(Some(1), quartered, strided, "a whole array in one run"),
                _ => choose(None, KernelShape::Single, true, "a whole array gets no special kernel"),
            };
            return (None, only);
        }
        if rank > 3 {
            return (None, choose(None, KernelShape::Single, strided, "above 3 there is no special kernel"));
        }
        let shares = [shared / threads, shared / threads + shared % threads];
        let block = (fours && shares[1] >= 4)
            .then(|| choose(Some(rank), KernelShape::Block4, strided, "outputs go four at a time"));
        let threshold = self.tuning.libnd4j.quarter_threshold;
        let single = (!fours || shares.iter().any(|share| share % 4 != 0)).then(|| {
            if rank == 1 && inner >= threshold {
                choose(Some(1), quartered, strided, &format!("a lone output with a run of {threshold} or more"))
            } else {
                choose(Some(rank), KernelShape::Single, strided, "outputs outside a group of four go one by one")
            }
        });
        (block.flatten(), single.flatten())
    }
}
