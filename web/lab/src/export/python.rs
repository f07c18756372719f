//! The parts of a script that NumPy and PyTorch spell differently.

use stridelab::DType;
use stridelab::code::Library;
use stridelab::job::Job;
use stridelab::layout::Axes;
use stridelab::ops::FoldKind;

use super::formula::{Language, type_name};
use super::source::held_as;
use crate::words::format::tuple;

pub const NUMPY: Language = Language { module: "np.", abs: "abs", not: "~", nan: "np.nan", infinity: "np.inf" };
pub const PYTORCH: Language = Language { module: "torch.", ..NUMPY };

/// Writes the parts of a script for one library.
#[derive(Clone, Copy)]
pub struct Python<'a> {
    pub job: &'a Job,
    pub library: Library,
    /// Whether floats are added in f64, which gives the page's result, or as the library does when left alone.
    pub adds_in_f64: bool,
}

impl Python<'_> {
    pub fn either<T>(self, numpy: T, pytorch: T) -> T {
        if self.library == Library::NumPy { numpy } else { pytorch }
    }

    pub fn imports(self) -> &'static str {
        self.either("import numpy as np\n", "import numpy as np\nimport torch\n")
    }

    /// The NumPy type that the buffer is made in.
    pub fn buffer_type(self) -> String {
        let dtype = self.job.dtype;
        format!(
            "np.{}",
            if dtype == DType::Bool {
                "bool_".into()
            } else {
                type_name(if dtype == DType::BF16 { held_as(dtype) } else { dtype })
            }
        )
    }

    pub fn cast(self, array: &str, dtype: DType) -> String {
        format!("{array}.{}{})", self.either("astype(np.", "to(torch."), type_name(dtype))
    }

    pub fn axes(self, reduced: bool) -> Vec<usize> {
        self.job.axes.select(reduced, &(0..self.job.view.rank()).collect::<Vec<_>>())
    }

    /// Makes an array of this name from `buffer`.
    pub fn view(self, name: &str) -> String {
        let Job { view, dtype, .. } = self.job;
        let (shape, strides) = (tuple(view.shape()), view.strides());
        if self.library == Library::NumPy {
            let (offset, strides) =
                if view.count() == 0 { (0, tuple(strides.iter().map(|_| 0))) } else { (view.offset(), tuple(strides)) };
            let note = if *dtype == DType::BF16 {
                "# NumPy has no bfloat16, so these values are held as float32.\n"
            } else {
                ""
            };
            return format!(
                "{note}offset, strides = {offset}, {strides}  # in elements; NumPy wants bytes\n\
                 {name} = np.ndarray({shape}, buffer.dtype, buffer, offset * buffer.itemsize, [s * buffer.itemsize for s in strides])\n"
            );
        }
        let tensor = match dtype {
            DType::BF16 => self.cast("torch.from_numpy(buffer)", *dtype),
            DType::U16 | DType::U32 | DType::U64 => {
                "torch.from_numpy(buffer.astype(np.int64))  # it hardly reduces wide unsigned types".into()
            }
            _ => "torch.from_numpy(buffer)".into(),
        };
        let backwards: Vec<_> = (0..view.rank()).filter(|&axis| strides[axis] < 0).collect();
        let flip = match *backwards {
            [] => String::new(),
            _ => format!(
                "{name} = {name}.flip({})  # a copy, because PyTorch has no negative strides\n",
                tuple(backwards)
            ),
        };
        let (strides, offset) = (tuple(strides.iter().map(|stride| stride.abs())), view.extent().0.max(0));
        format!("storage = {tensor}\n{name} = storage.as_strided({shape}, {strides}, {offset})\n{flip}")
    }

    /// `array` with its reduced axes joined into one last axis.
    pub fn rows(self, array: &str) -> String {
        let order = [self.axes(false), self.axes(true)].concat();
        let moved = if order.is_sorted() {
            String::new()
        } else {
            format!(".{}({})", self.either("transpose", "permute"), tuple(order))
        };
        let sizes = self.job.result_shape(false).into_iter().chain([self.job.depth]);
        format!("{array}{moved}.reshape({})", tuple(sizes))
    }

    /// Whether the library's function takes these axes as they are.
    pub fn takes(self, axes: Axes) -> bool {
        let (count, fold) = (axes.select(true, self.job.view.shape()).len(), self.job.recipe().fold);
        count == 1 || !(fold.is_indexed() || self.either(false, count == 0 || fold == FoldKind::Product))
    }

    /// The arguments of `reduce` for the job's own axes.
    pub fn arguments(self, array: &str) -> String {
        match *self.axes(true) {
            [only] => format!("{array}, {only}"),
            ref all if self.takes(self.job.axes) => format!("{array}, {}", tuple(all)),
            _ => format!("{}, -1", self.rows(array)),
        }
    }
}
