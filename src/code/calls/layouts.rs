//! How each library lays out an array that it makes. Orders of axes are slowest first.

use crate::code::library::Library;
use crate::error::Result;
use crate::job::{Job, Params};
use crate::layout::{Axes, Derive, Derived, Order, Properties, View};
use crate::ops::{Binary, DType, Op};
use crate::plan::{Decision, Planner, Tuning};

pub const CHANNELS_LAST: [usize; 4] = [0, 2, 3, 1];

/// The order of the library's loops, which is also that of the result.
fn loop_order(library: Library, job: &Job) -> Result<Vec<usize>> {
    let planner = if library == Library::NumPy { Planner::NumPy } else { Planner::PyTorch };
    let stages = planner.repartition(job, &Tuning::default())?.stages;
    let ordered = stages.iter().filter(|stage| matches!(stage.decision, Decision::Order(_)));
    Ok(ordered.flat_map(|stage| &stage.loops).map(|each| each.members[0].axis).collect())
}

fn is_dense_in(view: &View, order: &[usize]) -> bool {
    order.len() == view.rank()
        && Derive(view).permute(order.to_vec()).is_ok_and(|it| Properties::of(&it.view).c_contiguous)
}

pub fn is_channels_last(view: &View) -> bool {
    is_dense_in(view, &CHANNELS_LAST)
}

fn by_stride(view: &View) -> Vec<usize> {
    let mut order: Vec<usize> = (0..view.rank()).collect();
    order.sort_by_key(|&axis| -view.strides()[axis].abs());
    order
}

/// For `x + y`.
pub fn combined_order(library: Library, [x, y]: [&View; 2]) -> Result<Vec<usize>> {
    // Arrays that are alike and have no gaps need no search, and axes of size 1 then have no say.
    let plain: Vec<usize> = (0..x.rank()).collect();
    let mut shortcuts = [plain.as_slice(), &CHANNELS_LAST].into_iter().filter(|_| library == Library::PyTorch);
    match shortcuts.find(|order| x.shape() == y.shape() && is_dense_in(x, order) && is_dense_in(y, order)) {
        Some(order) => Ok(order.to_vec()),
        None => loop_order(library, &Job::combine(Binary::Add, [x, y], [DType::F32; 2], None)?),
    }
}

/// For the axes of a reduction, kept or not. NumPy follows the input, and PyTorch's results are in C order.
pub fn reduced_order(library: Library, op: Op, (view, dtype): (&View, DType), axes: Axes) -> Result<Vec<usize>> {
    if library == Library::PyTorch || op.recipe().fold.is_indexed() {
        return Ok((0..view.rank()).collect());
    }
    let order =
        |view: &View| loop_order(library, &Job::new(view.clone(), axes, Op::Sum, DType::F32, Params::default())?);
    // These reduce a temporary, whose order is then the one that counts.
    match op {
        Op::Var | Op::Std => combined_order(library, [view, &dense(&with_ones(view.shape(), axes), &order(view)?)?]),
        Op::NanSum | Op::NanMean if dtype.is_float() => order_like(Some(library), view),
        Op::CountNonzero if dtype != DType::Bool => order_like(Some(library), view),
        Op::Norm1 | Op::Norm2 | Op::NormP | Op::AbsMax | Op::AbsMin if !dtype.is_float() => {
            order_like(Some(library), view)
        }
        _ => order(view),
    }
}

/// NumPy's order `K`, and PyTorch's `preserve_format`.
pub fn order_like(library: Option<Library>, view: &View) -> Result<Vec<usize>> {
    let Properties { c_contiguous, f_contiguous, .. } = Properties::of(view);
    match library {
        Some(Library::NumPy) if c_contiguous => Ok((0..view.rank()).collect()),
        Some(Library::NumPy) if f_contiguous => Ok((0..view.rank()).rev().collect()),
        Some(Library::PyTorch) => combined_order(Library::PyTorch, [view, &View::contiguous(&[])?]),
        _ => Ok(by_stride(view)),
    }
}

/// What one of NumPy's letters means for a copy of this view.
pub fn lettered_order(letter: char, view: &View) -> Option<Order> {
    let Properties { c_contiguous, f_contiguous, .. } = Properties::of(view);
    match letter {
        'K' => None,
        'F' => Some(Order::F),
        'A' if f_contiguous && !c_contiguous => Some(Order::F),
        _ => Some(Order::C),
    }
}

/// A copy in this order, or else in the one that the view has.
pub fn copy(library: Option<Library>, view: &View, order: Option<Order>) -> Result<Derived> {
    if order.is_some() {
        return Derive(view).copy(order);
    }
    let copy = Derive(view).copy_in(order_like(library, view)?)?;
    // PyTorch keeps even the strides of axes of size 1, which can order a later result.
    let keeps_strides = library == Some(Library::PyTorch) && is_dense_in(view, &by_stride(view));
    Ok(if keeps_strides { Derived { view: View::new(view.shape(), view.strides(), 0)?, ..copy } } else { copy })
}

pub fn dense(shape: &[u64], order: &[usize]) -> Result<View> {
    Ok(Derive(&View::contiguous(shape)?).copy_in(order.to_vec())?.view)
}

/// The shape that `keepdims` gives.
pub fn with_ones(shape: &[u64], axes: Axes) -> Vec<u64> {
    shape.iter().enumerate().map(|(axis, &size)| if axes.contains(axis) { 1 } else { size }).collect()
}
