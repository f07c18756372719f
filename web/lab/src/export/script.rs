//! A script that builds the same array in NumPy or PyTorch, and reduces it to the same result.

use stridelab::DType;
use stridelab::code::Library;
use stridelab::error::Result;
use stridelab::job::Fill;

use super::formula::type_name;
use super::python::{NUMPY, Python};
use super::source::{BUFFER_FILE, Export, Source};
use crate::words::format::tuple;

impl Python<'_> {
    /// Makes `result` from `x`.
    pub fn reduction(self, keepdims: bool) -> String {
        let (call, result_type) = (format!("reduce({})", self.arguments("x")), self.job.result_type());
        let typed = self.either(
            format!("np.asarray({call}).astype(\"{}\")", type_name(result_type)),
            self.cast(&call, result_type),
        );
        let shaped = if keepdims { format!(".reshape({})", tuple(self.job.result_shape(true))) } else { String::new() };
        format!("\n\n{}\n\nresult = {typed}{shaped}\n", self.function())
    }
}

impl Export<'_> {
    pub fn python(&self, library: Library) -> Result<String> {
        self.job.check_runnable_at_all()?;
        let python = Python { job: self.job, library, adds_in_f64: true };
        let (imports, buffer, view) = (python.imports(), self.python_buffer(python), python.view("x"));
        Ok(format!("{imports}\n{buffer}{view}{}print(result)\n", python.reduction(self.keepdims)))
    }

    pub(super) fn python_buffer(&self, python: Python<'_>) -> String {
        let (dtype, length) = (python.buffer_type(), self.length());
        let values = match self.source() {
            Source::Listed => {
                return format!("buffer = np.array([\n{}], {dtype})\n", self.listed(|value| NUMPY.number(value)));
            }
            Source::Saved => return format!("buffer = np.load(\"{BUFFER_FILE}\").astype({dtype})\n"),
            Source::Computed => match self.contents.bound() {
                None => format!("np.arange({length}){}", if self.job.dtype == DType::Bool { " % 2" } else { "" }),
                Some(bound) => format!("(noise >> 32) * {bound} >> 32"),
            },
        };
        let mut text = String::new();
        if self.contents.bound().is_some() {
            text += &format!(
                "# The playground's values: SplitMix64 of each offset.\n\
                 noise = ((np.arange({length}, dtype=np.uint64) ^ np.uint64({} << 32)) + 1) * np.uint64(0x9E3779B97F4A7C15)\n\
                 noise = (noise ^ noise >> 30) * np.uint64(0xBF58476D1CE4E5B9)\n\
                 noise = (noise ^ noise >> 27) * np.uint64(0x94D049BB133111EB)\n\
                 noise ^= noise >> 31\n",
                self.contents.seed
            );
        }
        text += &format!("buffer = ({values}).astype({dtype})\n");
        if self.contents.fill == Fill::Nan && self.job.dtype.is_float() {
            text += "buffer[noise.astype(np.uint32) <= 0xFFFFFFFF // 12] = np.nan\n";
        }
        text.extend(self.typed().map(|(offset, value)| format!("buffer[{offset}] = {}\n", NUMPY.number(value))));
        text
    }
}
