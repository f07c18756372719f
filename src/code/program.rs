//! What a piece of code makes, line by line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::buffer::{Buffer, Source};
use super::library::Library;
use super::routine::Run;
use super::stop::{Reading, Span, Stop};
use crate::error::ErrorCode;
use crate::job::Params;
use crate::layout::{Axes, Derived, View};
use crate::ops::{Binary, DType, Op};

/// What a whole program may spend, so that neither a short one nor a long one can take much time or memory.
const ITEM_BUDGET: usize = 1 << 20;
const ITEMS_IN_AN_ARRAY: usize = 32;
const LISTING_WORK: u64 = 1 << 24;

pub type ArrayId = usize;

/// Where in the code an array is made.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// The one call, index or operation.
    pub call: Span,
    /// With all that leads up to it.
    pub whole: Span,
    /// The array that it works on.
    pub receiver: Span,
}

/// What an array hands on to those made from it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traits {
    /// `None` only in a view expression that does not tell.
    pub library: Option<Library>,
    pub on_gpu: bool,
    pub needs_grad: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Made {
    New,
    /// A Python number that takes part in arithmetic.
    Scalar,
    /// A view, or with `copy_of` a copy.
    From(ArrayId, Derived),
    /// The inputs are cast to the type first.
    Combine(Binary, DType, [ArrayId; 2]),
    Reduce {
        source: ArrayId,
        op: Op,
        axes: Axes,
        keepdims: bool,
        params: Params,
    },
}

#[derive(Clone, Debug)]
pub struct Array {
    pub view: View,
    pub dtype: DType,
    pub buffer: usize,
    pub traits: Traits,
    pub made: Made,
    pub place: Place,
    /// The first name that it was given.
    pub name: Option<String>,
    /// NumPy gives a single result as a scalar, which shares its memory with nothing.
    pub is_scalar: bool,
}

impl Array {
    pub fn is_in(&self, library: Library) -> bool {
        self.traits.library == Some(library)
    }

    pub fn bytes(&self) -> u64 {
        self.view.count() * self.dtype.size() as u64
    }

    pub fn inputs(&self) -> Vec<ArrayId> {
        match self.made {
            Made::New | Made::Scalar => Vec::new(),
            Made::From(source, _) | Made::Reduce { source, .. } => vec![source],
            Made::Combine(_, _, inputs) => inputs.into(),
        }
    }

    pub fn is_view(&self) -> bool {
        matches!(&self.made, Made::From(_, derived) if derived.copy_of.is_none())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// An import, say.
    Nothing,
    /// One array, or those of a tuple.
    Arrays(Vec<ArrayId>),
    /// Any other value, as Python prints it.
    Value(String),
    Stopped(Stop),
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// Its lines, counted from 1.
    pub lines: Range<usize>,
    pub span: Span,
    /// The arrays that it makes, one for each call of a chain.
    pub made: Range<ArrayId>,
    pub outcome: Outcome,
    /// If it was run as a routine.
    pub run: Option<Arc<Run>>,
    pub is_assert: bool,
    /// The arrays that an assert compares.
    pub compared: Option<[ArrayId; 2]>,
}

impl Statement {
    /// Where it stops, if it does.
    pub fn line_of(&self, stop: &Stop) -> usize {
        stop.line.unwrap_or(self.lines.start)
    }

    pub fn raises(&self) -> bool {
        matches!(&self.outcome, Outcome::Stopped(stop) if stop.raises())
    }
}

#[derive(Clone, Debug)]
pub struct Program {
    pub arrays: Vec<Array>,
    pub buffers: Vec<Buffer>,
    /// Up to the first that raises.
    pub statements: Vec<Statement>,
    /// The arrays that have names at the end.
    pub names: BTreeMap<String, ArrayId>,
    items_left: usize,
    work_left: u64,
}

impl Default for Program {
    fn default() -> Self {
        let (arrays, buffers, statements, names) = Default::default();
        Self { arrays, buffers, statements, names, items_left: ITEM_BUDGET, work_left: LISTING_WORK }
    }
}

impl Program {
    /// The statements that were skipped or raised.
    pub fn stops(&self) -> impl Iterator<Item = (&Statement, &Stop)> {
        self.statements.iter().filter_map(|statement| match &statement.outcome {
            Outcome::Stopped(stop) => Some((statement, stop)),
            _ => None,
        })
    }

    pub fn raised(&self) -> Option<(&Statement, &Stop)> {
        self.stops().find(|(_, stop)| stop.raises())
    }

    pub(super) fn spend(&mut self, items: usize) -> Reading<()> {
        let too_large = || ErrorCode::TooLarge.because("the code makes more lists and arrays than are followed here");
        self.items_left = self.items_left.checked_sub(items).ok_or_else(too_large)?;
        Ok(())
    }

    pub(super) fn allocate(&mut self, dtype: DType, length: u64, source: Source) -> usize {
        self.buffers.push(Buffer::new(dtype, length, source, &self.buffers, &mut self.work_left));
        self.buffers.len() - 1
    }

    pub(super) fn add(&mut self, array: Array) -> Reading<ArrayId> {
        self.spend(ITEMS_IN_AN_ARRAY)?;
        self.arrays.push(array);
        Ok(self.arrays.len() - 1)
    }
}
