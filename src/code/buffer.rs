//! The memory that arrays share, and where its values come from.

use std::sync::{Arc, OnceLock};

use super::routine::Written;
use crate::job::Job;
use crate::layout::View;
use crate::ops::{Binary, DType, Number};

/// A buffer of up to this length is listed whole, once, when any of its values is wanted.
const LONGEST_LISTED: u64 = 4096;
/// The most reads that listing one buffer may take, and that one value of a longer buffer may.
const LISTING_BUDGET: u64 = 1 << 18;
pub const VALUE_BUDGET: u64 = 64;

/// Other buffers are named by their places in the program, and come before this one.
#[derive(Clone, Debug)]
pub enum Source {
    Listed(Vec<Number>),
    /// `start + offset × step`. With a step of 0 it is a constant.
    Ramp {
        start: Number,
        step: Number,
    },
    /// Ones along a diagonal.
    Eye {
        columns: u64,
        shift: i64,
    },
    /// Seeded whole numbers from `low` on, which stand in for random ones or for whatever memory held.
    StandIn {
        low: i64,
        count: u64,
    },
    /// What a loop has written over a buffer.
    Written(usize, Arc<Written>),
    /// This view's elements in C order.
    Copy(usize, View),
    /// These views' elements in C order, each cast to the type and then combined.
    Combine(Binary, DType, [(usize, View); 2]),
    /// The job's view has its kept axes first, in the order that the results lie in.
    Reduce(usize, Box<Job>),
}

impl Source {
    pub fn constant(value: Number) -> Self {
        Self::Ramp { start: value, step: Number::Int(0) }
    }

    /// The buffer that a loop made this one of.
    pub fn overwritten(&self) -> Option<usize> {
        if let Self::Written(before, _) = self { Some(*before) } else { None }
    }

    /// How many times one value reads each input.
    pub fn depth(&self) -> u64 {
        if let Self::Reduce(_, job) = self { job.depth.max(1) } else { 1 }
    }

    pub fn inputs(&self) -> Vec<usize> {
        match self {
            Self::Copy(input, _) | Self::Written(input, _) | Self::Reduce(input, _) => vec![*input],
            Self::Combine(_, _, [x, y]) => vec![x.0, y.0],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Buffer {
    pub dtype: DType,
    pub length: u64,
    pub source: Source,
    /// Whether any of its values comes from a stand-in.
    pub is_random: bool,
    /// The reads that one value takes. `None` where that would be too many to work out while a person types.
    pub(super) cost: Option<u64>,
    pub(super) listed: OnceLock<Vec<Number>>,
}

impl Buffer {
    /// `work` is what listing may still take, in the whole program.
    pub(super) fn new(dtype: DType, length: u64, source: Source, earlier: &[Self], work: &mut u64) -> Self {
        let inputs: Vec<&Self> = source.inputs().into_iter().map(|input| &earlier[input]).collect();
        let is_random = matches!(source, Source::StandIn { .. }) || inputs.iter().any(|input| input.is_random);
        let depth = source.depth();
        let each =
            inputs.iter().map(|input| input.cost).sum::<Option<u64>>().map(|sum| (sum + 1).saturating_mul(depth));
        let mut buffer = Self { dtype, length, source, is_random, cost: None, listed: OnceLock::new() };
        let total = each.map(|each| each.saturating_mul(length)).filter(|&total| total <= LISTING_BUDGET.min(*work));
        buffer.cost = if buffer.is_short() { total.map(|_| 1) } else { each.filter(|&each| each <= VALUE_BUDGET) };
        *work -= total.filter(|_| buffer.is_short()).unwrap_or(0);
        buffer
    }

    pub(super) fn is_short(&self) -> bool {
        self.length <= LONGEST_LISTED
    }
}
