//! A piece of work whose layouts, axes and parameters have been checked: what every planner and backend starts from.

use super::limits::{MAX_FUSED_SLOTS, MAX_RUN_ELEMENTS, check_bytes, check_gibibyte};
use super::operand::{Operand, PerOperand};
use super::params::Params;
use crate::error::{ErrorCode, Result, invalid};
use crate::layout::{Axes, Order, View, broadcast_shape};
use crate::ops::{Binary, DType, Op, Recipe};
use crate::walk::{Element, coordinates_of, index_of, offset_by_division};

/// Its elements are those of one input, or of two combined. They are either reduced or stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// The first input, stretched to the job's shape.
    pub view: View,
    pub second: Option<Second>,
    /// The type of the elements.
    pub dtype: DType,
    pub goal: Goal,
    pub axes: Axes,
    pub params: Params,
    /// The number of results.
    pub outputs: u64,
    /// The number of elements that each result reduces.
    pub depth: u64,
    recipe: Recipe,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Second {
    pub op: Binary,
    /// Stretched to the job's shape.
    pub view: View,
    /// That of both inputs.
    pub dtype: DType,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Reduce(Op),
    /// This makes the job a zip: a copy, or a combination.
    Store(Destination),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    pub view: View,
    pub dtype: DType,
    /// Whether the caller chose the strides. If not, NumPy and PyTorch would choose their own.
    pub is_given: bool,
}

impl Destination {
    fn new(shape: &[u64], strides: Option<&[i64]>, dtype: DType) -> Result<Self> {
        let view = strides.map_or_else(|| View::contiguous(shape), |strides| View::destination(shape, strides))?;
        Ok(Self { view, dtype, is_given: strides.is_some() })
    }
}

impl Job {
    /// A reduction of one input.
    pub fn new(view: View, axes: Axes, op: Op, dtype: DType, params: Params) -> Result<Self> {
        params.check(op)?;
        let count = |reduced| axes.select(reduced, view.shape()).iter().product();
        let (outputs, depth, recipe) = (count(false), count(true), op.recipe().for_type(dtype));
        Ok(Self { view, second: None, dtype, goal: Goal::Reduce(op), axes, params, outputs, depth, recipe })
    }

    /// The result is in C order unless it is given strides.
    pub fn copy(view: View, dtype: DType, to: DType, strides: Option<&[i64]>) -> Result<Self> {
        let (goal, outputs) = (Goal::Store(Destination::new(view.shape(), strides, to)?), view.count());
        let (axes, params) = Default::default();
        Ok(Self { view, second: None, dtype, goal, axes, params, outputs, depth: 1, recipe: Recipe::KEEP })
    }

    pub fn combine(op: Binary, [x, y]: [&View; 2], dtypes: [DType; 2], strides: Option<&[i64]>) -> Result<Self> {
        let dtype = match dtypes {
            [x, y] if x != y => Err(invalid(format!("x is {x} but y is {y}; copy one of them into the other's type"))),
            [DType::Bool, _] => Err(invalid(format!("{op} does not take bool; copy the arrays into u8"))),
            [dtype, _] => Ok(dtype),
        }?;
        let (shape, combined) = (broadcast_shape(x.shape(), y.shape())?, op.result_type(dtype));
        let second = Some(Second { op, view: y.stretched(&shape)?, dtype });
        Ok(Self { second, ..Self::copy(x.stretched(&shape)?, combined, combined, strides)? })
    }

    /// The reduction of this job's elements, which are then never stored.
    pub fn reduced(&self, axes: Axes, op: Op, params: Params) -> Result<Self> {
        let slots = self.inputs().map(View::buffer_length).max().unwrap_or(0);
        if self.second.is_some() && slots > MAX_FUSED_SLOTS {
            let message = format!("an input needs {slots} slots; a fused reduction takes at most {MAX_FUSED_SLOTS}");
            return Err(ErrorCode::TooLarge.because(message));
        }
        Ok(Self { second: self.second.clone(), ..Self::new(self.view.clone(), axes, op, self.dtype, params)? })
    }

    /// A job that stores this one's elements in C order, and one that then does the rest.
    pub fn in_two_steps(&self) -> Result<[Self; 2]> {
        let stored = Self::copy(self.view.clone(), self.dtype, self.dtype, None)?;
        let rest = Self { view: View::contiguous(self.view.shape())?, second: None, ..self.clone() };
        Ok([Self { second: self.second.clone(), ..stored }, rest])
    }

    pub fn op(&self) -> Option<Op> {
        if let Goal::Reduce(op) = self.goal { Some(op) } else { None }
    }

    pub fn destination(&self) -> Option<&Destination> {
        if let Goal::Store(destination) = &self.goal { Some(destination) } else { None }
    }

    /// The name of the last thing that it does.
    pub fn name(&self) -> &'static str {
        self.op().map(Op::name).or(self.second.as_ref().map(|second| second.op.name())).unwrap_or("copy")
    }

    pub fn is_fused(&self) -> bool {
        self.second.is_some() && self.op().is_some()
    }

    pub fn input_type(&self) -> DType {
        self.second.as_ref().map_or(self.dtype, |second| second.dtype)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &View> {
        [&self.view].into_iter().chain(self.second.iter().map(|second| &second.view))
    }

    /// The operands whose strides the caller gave, so that loops merge only if all of them agree.
    pub fn arrays(&self) -> Vec<Operand> {
        let inputs = Operand::INPUTS.into_iter().take(self.inputs().count());
        inputs.chain(self.destination().map(|_| Operand::Output)).collect()
    }

    /// The bytes in one element of an operand.
    pub fn size_of(&self, operand: Operand) -> u64 {
        (if operand == Operand::Output { self.result_type() } else { self.input_type() }).size() as u64
    }

    /// Fails where the op has no answer for zero elements.
    pub fn check_answerable(&self) -> Result<()> {
        if self.depth > 0 || !self.op().is_some_and(|op| op.recipe().needs_an_element()) {
            return Ok(());
        }
        let empty = (0..self.view.rank()).find(|&axis| self.axes.contains(axis) && self.view.shape()[axis] == 0);
        let (op, axis) = (self.name(), empty.unwrap_or(0));
        Err(ErrorCode::EmptyReduction.because(format!("{op} has no answer for 0 elements, and axis {axis} has size 0")))
    }

    /// Everything that must hold before buffers of these lengths are read or a result is allocated.
    pub fn check_runnable(&self, lengths: &[u64]) -> Result<()> {
        if lengths.len() != self.inputs().count() {
            return Err(invalid(format!("the job reads {} buffers, not {}", self.inputs().count(), lengths.len())));
        }
        self.inputs().zip(lengths).try_for_each(|(view, &length)| view.check_inside(length))?;
        self.check_answerable()?;
        let checked = self.check_sizes(lengths.iter().copied().max().unwrap_or(0));
        checked.map_err(|error| match self.second {
            Some(_) => error.code().because(format!("the shapes broadcast to {:?}: {error}", self.view.shape())),
            None => error,
        })
    }

    /// The same for the shortest buffers that hold the inputs.
    pub fn check_runnable_at_all(&self) -> Result<()> {
        self.check_runnable(&self.inputs().map(View::buffer_length).collect::<Vec<_>>())
    }

    fn check_sizes(&self, longest: u64) -> Result<()> {
        let count = self.view.count();
        if count > MAX_RUN_ELEMENTS {
            let message = format!("the view has {count} elements; a run takes at most {MAX_RUN_ELEMENTS}");
            return Err(ErrorCode::TooLarge.because(message));
        }
        check_bytes("buffer", longest, self.input_type())?;
        // A result larger than its buffer comes of broadcasting, and usually by mistake, so the browser's limit holds.
        let check = if self.result_length() > longest { check_gibibyte } else { check_bytes };
        check("result", self.result_length(), self.result_type())
    }

    pub fn recipe(&self) -> Recipe {
        self.recipe
    }

    /// The same work with another map or finish, which no op need have.
    pub(crate) fn with_recipe(&self, recipe: Recipe) -> Self {
        Self { recipe, ..self.clone() }
    }

    /// The same reduction over another layout of one input.
    pub fn over(&self, view: View, axes: Axes) -> Result<Self> {
        let op = self.op().ok_or_else(|| invalid(format!("{} reduces nothing", self.name())))?;
        Self::new(view, axes, op, self.dtype, self.params)
    }

    /// How far each operand moves for a step along this axis. Outputs and indices count in C order.
    pub fn strides(&self, axis: usize) -> PerOperand {
        let reduced = self.axes.contains(axis);
        let faster = (axis + 1..self.view.rank()).filter(|&other| self.axes.contains(other) == reduced);
        let in_c_order: i64 = faster.map(|other| self.view.shape()[other].max(1) as i64).product();
        PerOperand::from_fn(|operand| match operand {
            Operand::Input => self.view.strides()[axis],
            Operand::Second => self.second.as_ref().map_or(0, |second| second.view.strides()[axis]),
            Operand::Output if !reduced => self.destination().map_or(in_c_order, |to| to.view.strides()[axis]),
            Operand::Index if reduced && self.recipe().fold.is_indexed() => in_c_order,
            Operand::Output | Operand::Index => 0,
        })
    }

    /// Where each operand stands at the element whose coordinates are all zero.
    pub fn origin(&self) -> PerOperand {
        let mut origin = PerOperand::default();
        Operand::INPUTS.into_iter().zip(self.inputs()).for_each(|(operand, view)| origin[operand] = view.offset());
        origin
    }

    /// Where the inputs stand at the element with this flat position in C order.
    pub fn input_offsets(&self, flat: u64) -> [i64; 2] {
        let offset = |view: &View| view.offset() + offset_by_division(flat, view.shape(), view.strides());
        [offset(&self.view), self.second.as_ref().map_or(0, |second| offset(&second.view))]
    }

    /// Where each operand stands at an element.
    pub fn offsets(&self, element: Element) -> PerOperand {
        let coordinates = self.coordinates(element.output, element.index).into_iter().enumerate();
        coordinates.fold(self.origin(), |offsets, (axis, at)| offsets + self.strides(axis) * at as i64)
    }

    pub fn result_type(&self) -> DType {
        self.destination().map_or_else(|| self.recipe().result_type(self.dtype), |destination| destination.dtype)
    }

    /// The slots in the result's buffer, with any gaps.
    pub fn result_length(&self) -> u64 {
        self.destination().map_or(self.outputs, |destination| destination.view.buffer_length())
    }

    pub fn result_shape(&self, keepdims: bool) -> Vec<u64> {
        let sizes = self.view.shape().iter().enumerate();
        sizes
            .filter_map(|(axis, &size)| if self.axes.contains(axis) { keepdims.then_some(1) } else { Some(size) })
            .collect()
    }

    /// The coordinates of element number `index` of result number `output`.
    pub fn coordinates(&self, output: u64, index: u64) -> Vec<u64> {
        let side = |reduced, flat| coordinates_of(flat, &self.axes.select(reduced, self.view.shape()), Order::C);
        let mut sides = [side(false, output).into_iter(), side(true, index).into_iter()];
        (0..self.view.rank()).filter_map(|axis| sides[usize::from(self.axes.contains(axis))].next()).collect()
    }

    pub fn element(&self, coordinates: &[u64]) -> Element {
        let flat = |reduced| {
            index_of(&self.axes.select(reduced, coordinates), &self.axes.select(reduced, self.view.shape()), Order::C)
        };
        Element { offset: self.view.offset_of(coordinates), output: flat(false), index: flat(true) }
    }
}
