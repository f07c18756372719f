//! What NumPy or PyTorch does with a layout and an op, from the same planners that Compare shows.

use stridelab::code::Library;
use stridelab::job::Job;
use stridelab::layout::{Derive, Order};
use stridelab::ops::{End, Family, Map, Recipe};
use stridelab::plan::{Loop, Planner, Tuning};
use stridelab::{DType, View};

use super::finding::{Finding, SHORT, size};
use super::zip;

/// An axis up to this long is worth taking a slice at a time, and a stride above it leaves its cache line.
pub const NARROW: u64 = 16;
/// Below this many elements, calling the library takes longer than its loops do.
pub const TINY: u64 = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    pub finding: Finding,
    pub text: String,
}

impl Advice {
    pub fn new(job: &Job, library: Library) -> Self {
        let (finding, mut text) = if job.view.count() == 0 {
            (Finding::NothingAmiss, "There are no elements, so there is nothing to be slow.".into())
        } else if !is_measured(job.input_type()) {
            let dtype = job.input_type();
            let text = format!("The benchmark behind this advice has only f32 and f64, so there is none for {dtype}.");
            return Self { finding: Finding::Unmeasured, text };
        } else if job.arrays().len() > 1 {
            zip::advice(job, library)
        } else if job.recipe().fold.is_indexed() {
            on_indices(job, library)
        } else {
            on_values(job, library)
        };
        if library == Library::PyTorch && job.inputs().any(has_negative_stride) {
            text += " PyTorch has no negative strides, so it can hold this view only as a flipped copy.";
        }
        if takes_more_passes(job.recipe()) {
            text += &format!(" On any layout, {} also does more than that one pass.", job.name());
        }
        if (1..TINY).contains(&job.view.count()) {
            text += &format!(
                " With only {} elements the call itself costs most; Grow the layout to see this.",
                job.view.count()
            );
        }
        Self { finding, text }
    }
}

pub fn is_measured(dtype: DType) -> bool {
    matches!(dtype, DType::F32 | DType::F64)
}

fn has_negative_stride(view: &View) -> bool {
    view.strides().iter().any(|&stride| stride < 0)
}

/// The layout that the library works on.
fn held_by(library: Library, view: &View) -> View {
    let flipped = (library == Library::PyTorch && has_negative_stride(view)).then(|| Derive(view).copy(None).ok());
    flipped.flatten().map_or_else(|| view.clone(), |copy| copy.view)
}

fn on_indices(job: &Job, library: Library) -> (Finding, String) {
    let (view, depth) = (held_by(library, &job.view), job.depth);
    let all: Vec<usize> = (0..view.rank()).collect();
    let reduced = job.axes.select(true, &all);
    let moved = Derive(&view)
        .permute([job.axes.select(false, &all), reduced.clone()].concat())
        .map_or(view.clone(), |moved| moved.view);
    let op = if job.recipe().fold.end() == Some(End::Min) { "argmin" } else { "argmax" };
    if library == Library::NumPy {
        return if Derive(&moved).contiguous(Order::C).is_ok_and(|dense| dense.copy_of.is_some()) {
            let text = format!(
                "NumPy's {op} reads only contiguous rows, so it first copies all {} to put the reduced axes last. \
                 The copy takes much of the time. Store the array that way if you can. If not, finding the extreme first and \
                 then its place may be quicker.",
                size(job)
            );
            (Finding::Copies, text)
        } else if depth < SHORT && job.outputs > 1 {
            (
                Finding::ShortInnerLoop,
                format!(
                    "NumPy's {op} copies nothing here, but it starts afresh for each row of {depth}, too short for its vectors."
                ),
            )
        } else {
            (
                Finding::NothingAmiss,
                format!(
                    "Nothing is amiss: the reduced axes are last and contiguous, so NumPy's {op} reads them in place."
                ),
            )
        };
    }
    let sizes: Vec<i64> = job.result_shape(false).into_iter().chain([depth]).map(|size| size as i64).collect();
    let rows = Derive(&moved).reshape(&sizes, Order::C).ok().filter(|rows| rows.copy_of.is_none());
    match rows.map(|rows| rows.view.strides()[sizes.len() - 1]) {
        None => (
            Finding::Copies,
            format!("PyTorch's {op} takes one axis, and joining these into one copies all {} first.", size(job)),
        ),
        Some(stride) if stride as u64 > NARROW && depth > 1 => {
            let text = format!(
                "PyTorch's {op} finishes one output at a time, here with a stride of {stride}, so it uses one element of each cache line that it fetches."
            );
            (Finding::StridedInnerLoop, text)
        }
        Some(_) => {
            let text = format!(
                "The layout is fine, but on the CPU PyTorch's {op} takes one element at a time. torch.{} along an axis gives the indices too, often sooner.",
                &op["arg".len()..]
            );
            (Finding::Scalar, text)
        }
    }
}

fn on_values(job: &Job, library: Library) -> (Finding, String) {
    let (planner, name) =
        if library == Library::NumPy { (Planner::NumPy, "NumPy") } else { (Planner::PyTorch, "PyTorch") };
    let held = job.over(held_by(library, &job.view), job.axes);
    let loops =
        held.and_then(|held| planner.repartition(&held, &Tuning::default())).map_or(Vec::new(), |plan| plan.loops);
    // PyTorch's kernel gets the two innermost loops, and puts its vectors along whichever is contiguous.
    let choices = loops.iter().rev().take(if library == Library::NumPy { 1 } else { 2 });
    let contiguous = choices.into_iter().find(|each| each.stride() == 1);
    match contiguous.or(loops.last()) {
        Some(&Loop { size, .. }) if size < SHORT && loops.len() > 1 => {
            let text = format!(
                "{name}'s inner loop is only {size} long here, so much of the time goes on starting it. \
                 Take a slice or an axis at a time, or store the short axis first."
            );
            (Finding::ShortInnerLoop, text)
        }
        Some(inner) if inner.stride() != 1 => {
            let stride = inner.stride();
            let cure = if loops.iter().any(|each| each.stride() == 1) {
                "Reduce one axis at a time, or store the reduced axes last"
            } else {
                "A contiguous array is quicker"
            };
            let text = format!(
                "{name} copies nothing, but its inner loop has a stride of {stride}, so it cannot load whole vectors. {cure}."
            );
            (Finding::StridedInnerLoop, text)
        }
        inner => {
            let size = inner.map_or(1, |inner| inner.size);
            (
                Finding::NothingAmiss,
                format!("Nothing is amiss: {name} reads this layout in place, in contiguous runs of {size}."),
            )
        }
    }
}

/// Whether the libraries make temporaries for it, or read the array again.
fn takes_more_passes(Recipe { map, fold, .. }: Recipe) -> bool {
    map != Map::Identity || fold.skips_nan() || matches!(fold.family(), Family::Moments | Family::LogSumExp)
}
