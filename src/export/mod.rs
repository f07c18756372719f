//! A reduction as code to take away. Only numbers and the library's own names go into it, never a person's text.

mod advice;
mod c;
mod formula;
mod python;
mod timing;

pub use advice::{Advice, Finding};

use crate::contents::{Contents, Fill};
use crate::error::{ErrorCode, Result, invalid};
use crate::ops::{DType, Number};
use crate::plan::{GpuPlan, Tuning};
use crate::problem::Problem;
use crate::shader::{self, GpuFold, Variant};

/// What exported code reads, if it can neither list nor compute its buffer.
pub const BUFFER_FILE: &str = "buffer.npy";
/// The longest buffer whose values are written into the code.
pub const MOST_LISTED: u64 = 512;
/// A `.npy` header is padded to a multiple of this.
const NPY_ALIGNMENT: usize = 64;

pub struct Export<'a> {
    pub problem: &'a Problem,
    pub contents: &'a Contents,
    pub keepdims: bool,
    /// Whether the values are a person's own. `contents` need not hold them unless they are few enough to list.
    pub has_own_values: bool,
}

/// How exported code comes by its buffer.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Listed,
    Computed,
    Saved,
}

impl Export<'_> {
    fn length(&self) -> u64 {
        self.problem.view.buffer_length()
    }

    fn source(&self) -> Source {
        let Contents { fill, dtype, copies, .. } = self.contents;
        let rounds = *fill == Fill::Counting && matches!(dtype, DType::F16 | DType::BF16);
        match () {
            () if self.length() <= MOST_LISTED => Source::Listed,
            () if self.has_own_values || !copies.is_empty() || rounds => Source::Saved,
            () => Source::Computed,
        }
    }

    /// The type that [`BUFFER_FILE`] must hold, if the code reads it. Neither C nor NumPy has both short floats.
    pub fn saved_buffer(&self) -> Option<DType> {
        (self.source() == Source::Saved).then(|| held_as(self.problem.dtype))
    }

    /// The buffer's values, eight to a line.
    fn listed(&self, spell: impl Fn(Number) -> String) -> String {
        let all: Vec<String> = (0..self.length() as i64).map(|offset| spell(self.contents.at(offset))).collect();
        all.chunks(8).map(|line| format!("    {},\n", line.join(", "))).collect()
    }

    fn typed(&self) -> impl Iterator<Item = (i64, Number)> {
        let inside = self.contents.typed.iter().filter(|(offset, _)| (*offset as u64) < self.length());
        inside.map(|&(offset, _)| (offset, self.contents.at(offset)))
    }

    /// The shaders that the `webgpu` backend compiles for this reduction, if it fits one binding.
    pub fn wgsl(&self, tuning: &Tuning) -> Result<String> {
        let Problem { op, dtype, view, .. } = self.problem;
        if !shader::DTYPES.contains(dtype) {
            return Err(ErrorCode::Unsupported.because(format!("WebGPU runs f16, bf16 and f32, not {dtype}")));
        }
        if view.count() == 0 {
            return Err(invalid("an array with no elements needs no shader"));
        }
        let (_, dispatch) = GpuPlan::whole(self.problem, tuning).piece(0, tuning);
        let first = Variant::first(*op, *dtype, dispatch.shape.value, dispatch.width, false).source();
        let mut text = format!(
            "// {op} of {dtype}, in {} workgroups: {}.\n{first}",
            dispatch.first.workgroups(),
            dispatch.shape.rule
        );
        if dispatch.second.is_some() {
            let second = Variant::Merge(GpuFold::of(op.recipe())).source();
            text += &format!("\n// ---- The second pass is a module of its own, from here on. ----\n{second}");
        }
        Ok(text)
    }
}

fn held_as(dtype: DType) -> DType {
    if dtype.is_float() && dtype.size() == 2 { DType::F32 } else { dtype }
}

/// As Python writes a tuple.
fn tuple<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

/// What comes before the little-endian elements of a C-order array in a `.npy` file. NumPy has no bf16.
pub fn npy_header(shape: &[u64], dtype: DType) -> Option<Vec<u8>> {
    const START: &[u8] = b"\x93NUMPY\x01\x00";
    let fields = format!("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", dtype.numpy_code()?, tuple(shape));
    let before = START.len() + size_of::<u16>();
    let width = (before + fields.len() + 1).next_multiple_of(NPY_ALIGNMENT) - before - 1;
    Some([START, &(width as u16 + 1).to_le_bytes(), format!("{fields:width$}\n").as_bytes()].concat())
}
