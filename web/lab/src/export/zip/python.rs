//! The scripts: one that gives the same result in NumPy or PyTorch, and one that times it there.

use stridelab::code::Library;
use stridelab::error::Result;
use stridelab::{Binary, DType, Op};

use super::inputs::ZipExport;
use crate::export::formula::type_name;
use crate::export::python::Python;
use crate::export::source::Export;
use crate::export::timing::{RUN, dense};
use crate::words::format::tuple;

const TO_BF16: &str = r#"

def to_bfloat16(x):
    """Rounds as bfloat16 does, and holds the result as float32."""
    x = np.asarray(x, np.float32)
    bits = x.view(np.uint32).astype(np.uint64)
    rounded = ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16 << 16).astype(np.uint32)
    return np.where(np.isnan(x), x, np.asarray(rounded).view(np.float32))


"#;

impl ZipExport {
    fn python_for(&self, library: Library) -> Python<'_> {
        Python { job: &self.job, library, adds_in_f64: true }
    }

    /// Makes `x` and `y`, each from the buffer that `buffer` writes the code for.
    fn arrays(&self, library: Library, buffer: impl Fn(&Export<'_>, Python<'_>) -> String) -> String {
        let array = |(name, input): (_, Export<'_>)| {
            let python = Python { job: input.job, library, adds_in_f64: true };
            format!("{}{}\n", buffer(&input, python), python.view(name))
        };
        self.inputs().map(array).collect()
    }

    /// As people write it, with the library's own rounding.
    fn plainly(&self, python: Python<'_>, x: &str, y: &str) -> String {
        let (to, module) = (self.made_type(), python.either("np", "torch"));
        match &self.job.second {
            Some(second) => second
                .op
                .operator()
                .map_or(format!("{module}.{}({x}, {y})", second.op), |sign| format!("({x} {sign} {y})")),
            None if to == DType::BF16 && python.library == Library::NumPy => {
                format!("{x}.astype(np.float32, order=\"C\")")
            }
            None => python.either(
                format!("{x}.astype(\"{}\", order=\"C\")", type_name(to)),
                format!("{x}.to(torch.{}, copy=True, memory_format=torch.contiguous_format)", type_name(to)),
            ),
        }
    }

    /// With what it takes to give the page's own values.
    fn exactly(&self, python: Python<'_>) -> String {
        let (from, to) = (self.job.input_type(), self.made_type());
        let x = match to.integer_range() {
            Some((least, most)) if from.is_float() && to != DType::Bool => {
                // The largest f64 that the type holds.
                let most = if to.size() == 8 { (most as f64).next_down() } else { most as f64 };
                format!(
                    "{}.nan_to_num({}).clip({:?}, {most:?})",
                    python.either("np", "torch"),
                    python.cast("x", DType::F64),
                    least as f64
                )
            }
            _ if self.job.second.is_some() && to != from => python.cast("x", to),
            _ => "x".into(),
        };
        match (python.library, to) {
            (Library::NumPy, DType::BF16) => format!("to_bfloat16({})", self.plainly(python, &x, "y")),
            (Library::NumPy, _) => format!("np.asarray({})", self.plainly(python, &x, "y")),
            // These are held as int64.
            (Library::PyTorch, DType::U16 | DType::U32) => {
                format!("{}.to(torch.int64) % {}", self.plainly(python, &x, "y"), 1u64 << (8 * to.size()))
            }
            (Library::PyTorch, _) => self.plainly(python, &x, "y"),
        }
    }

    pub fn python(&self, library: Library) -> Result<String> {
        let (python, arrays) =
            (self.python_for(library), self.arrays(library, |input, python| input.python_buffer(python)));
        let helper = if (library, self.made_type()) == (Library::NumPy, DType::BF16) { TO_BF16 } else { "" };
        let (made, [_, rest]) = (self.exactly(python), self.job.in_two_steps()?);
        let work = match self.job.destination() {
            None => format!(
                "x = {made}  # the temporary that Stridelab does without\n{}",
                Python { job: &rest, ..python }.reduction(self.keepdims)
            ),
            Some(to) if to.is_given => {
                let (shape, strides, length) =
                    (tuple(to.view.shape()), tuple(to.view.strides()), to.view.buffer_length());
                let destination = python.either(
                    format!("np.ndarray({shape}, z.dtype, np.zeros({length}, z.dtype), 0, [s * z.itemsize for s in {strides}])"),
                    format!("torch.zeros({length}, dtype=z.dtype).as_strided({shape}, {strides})"),
                );
                format!("z = {made}\nresult = {destination}\nresult[...] = z\n")
            }
            Some(_) => format!("result = {made}\n"),
        };
        Ok(format!("{}\n{arrays}{helper}{work}print(result)\n", python.imports()))
    }

    pub fn timing_script(&self, library: Library) -> Result<String> {
        let (python, [_, rest]) = (self.python_for(library), self.job.in_two_steps()?);
        let arrays = self.arrays(library, |input, python| format!("buffer = {}\n", input.random_buffer(python)));
        let reducer = self.job.is_fused().then_some(Python { job: &rest, library, adds_in_f64: false });
        let call = |x, y| {
            let made = self.plainly(python, x, y);
            reducer.map_or(made.clone(), |reducer| format!("reduce({})", reducer.arguments(&made)))
        };
        let mut ways =
            vec![("as it is", call("x", "y")), ("if the inputs were stored in C order", call("dense_x", "dense_y"))];
        ways.extend(self.einsum(python).map(|code| ("by einsum, with no temporary", code)));
        let widen = if self.job.result_type() == DType::BF16 { python.either("", ".float()") } else { "" };
        let listed: String =
            ways.into_iter().map(|(name, code)| format!("    \"{name}\": lambda: {code}{widen},\n")).collect();
        let stored: String =
            self.inputs().map(|(name, _)| format!("dense_{name} = {}\n", dense(python, name))).collect();
        let function = reducer.map_or(String::new(), |reducer| format!("\n{}\n\n", reducer.function()));
        Ok(format!(
            "import timeit\n\n{}\n{arrays}{function}# Making these is not timed.\n{stored}\nways = {{\n{listed}}}\n{RUN}",
            python.imports()
        ))
    }

    /// A sum of products of floats, as one call.
    fn einsum(&self, python: Python<'_>) -> Option<String> {
        let (job, rank) = (&self.job, self.job.view.rank());
        if (job.second.as_ref()?.op, job.op()?) != (Binary::Multiply, Op::Sum) || !job.dtype.is_float() || rank > 26 {
            return None;
        }
        let letters =
            |axes: &mut dyn Iterator<Item = usize>| axes.map(|axis| char::from(b'a' + axis as u8)).collect::<String>();
        let inputs: Vec<_> =
            self.inputs().map(|(_, input)| letters(&mut (rank - input.job.view.rank()..rank))).collect();
        let kept = letters(&mut (0..rank).filter(|&axis| !job.axes.contains(axis)));
        Some(format!("{}.einsum(\"{}->{kept}\", x, y)", python.either("np", "torch"), inputs.join(",")))
    }
}
