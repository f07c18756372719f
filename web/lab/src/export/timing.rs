//! A script that times a reduction in NumPy or PyTorch, beside the other ways to get its result there.

use stridelab::code::Library;
use stridelab::error::Result;
use stridelab::{DType, Op};

use super::advice::NARROW;
use super::python::Python;
use super::source::Export;
use crate::words::format::tuple;

pub const RUN: &str = r#"
expected = np.asarray(next(iter(ways.values()))(), dtype=np.float64).ravel()
for name, way in ways.items():
    same = np.allclose(np.asarray(way(), dtype=np.float64).ravel(), expected, rtol=1e-2, equal_nan=True)
    seconds = min(timeit.repeat(way, number=1, repeat=7))
    print(f"{seconds * 1e3:10.3f} ms  {name}{'' if same else ' (another result)'}")
"#;

const FIND: &str = r#"
def find(x, axes, extreme):
    """Copies nothing of x. It finds no NaN, and is slow where ties are many."""
    at = np.unravel_index(np.flatnonzero(x == extreme), x.shape)
    indices = np.ravel_multi_index([at[axis] for axis in axes], [x.shape[axis] for axis in axes])
    first = np.full(extreme.shape, x.size)
    np.minimum.at(first, tuple(at[axis] * (axis not in axes) for axis in range(x.ndim)), indices)
    return first

"#;

impl Export<'_> {
    pub fn timing_script(&self, library: Library) -> Result<String> {
        self.job.check_runnable_at_all()?;
        let python = Python { job: self.job, library, adds_in_f64: false };
        let (imports, view, function) = (python.imports(), python.view("x"), python.function());
        let buffer = self.random_buffer(python);
        let (rows, columns) = (
            dense(python, &python.rows("x")),
            dense(python, &format!("rows.reshape({}, {}).T", self.job.outputs, self.job.depth)),
        );
        let widen = if self.job.dtype == DType::BF16 { python.either("", ".float()") } else { "" };
        let listed: String =
            ways(python).into_iter().map(|(name, code)| format!("    \"{name}\": lambda: {code}{widen},\n")).collect();
        let find = if listed.contains("find(") { FIND } else { "" };
        Ok(format!(
            "import functools\nimport timeit\n\n{imports}\nbuffer = {buffer}\n{view}\n\n{function}\n{find}\n\
             # The same values stored two other ways. Making them is not timed.\nrows = {rows}\ncolumns = {columns}\n\n\
             ways = {{\n{listed}}}\n{RUN}"
        ))
    }

    pub(super) fn random_buffer(&self, python: Python<'_>) -> String {
        let scale = if self.job.dtype == DType::Bool { 2 } else { 100 };
        format!(
            "(np.random.default_rng(0).random({}, np.float32) * {scale}).astype({})",
            self.length(),
            python.buffer_type()
        )
    }
}

pub fn dense(python: Python<'_>, array: &str) -> String {
    python.either(format!("np.ascontiguousarray({array})"), format!("{array}.contiguous()"))
}

fn ways(python: Python<'_>) -> Vec<(&'static str, String)> {
    let (job, reduced, kept) = (python.job, python.axes(true), python.axes(false));
    let module = python.either("np", "torch");
    let mut ways = vec![
        ("as it is", format!("reduce({})", python.arguments("x"))),
        ("copied into rows first", format!("reduce({}, -1)", dense(python, &python.rows("x")))),
        ("if it were stored with the reduced axes last", "reduce(rows, -1)".into()),
        ("if it were stored with the reduced axes first", "reduce(columns, 0)".into()),
    ];
    if job.view.count() == 0 || reduced.is_empty() {
        return ways;
    }
    if let Some(Op::ArgMax | Op::ArgMin) = job.op() {
        let extreme = &job.name()["arg".len()..];
        if python.library == Library::NumPy {
            let axes = tuple(&reduced);
            ways.push((
                "the extreme first, then its place",
                format!("find(x, {axes}, x.{extreme}({axes}, keepdims=True))"),
            ));
        } else if job.dtype != DType::Bool {
            ways.push((
                "the indices that come with the extreme",
                format!("torch.{extreme}({}).indices", python.arguments("x")),
            ));
        }
    }
    if reduced.len() > 1 && matches!(job.op(), Some(Op::Sum | Op::Mean | Op::Prod | Op::Max | Op::Min)) {
        let mut left = reduced.clone();
        let mut order = Vec::new();
        while let Some(place) = (0..left.len()).max_by_key(|&place| job.view.strides()[left[place]].abs()) {
            let axis = left.remove(place);
            order.push(axis - reduced.iter().filter(|gone| **gone < axis && !left.contains(gone)).count());
        }
        ways.push((
            "one axis at a time, the largest stride first",
            format!("functools.reduce(reduce, {}, x)", tuple(order)),
        ));
    }
    let combine = [(Op::Sum, "add"), (Op::Max, "maximum"), (Op::Min, "minimum")]
        .into_iter()
        .find(|(op, _)| Some(*op) == job.op());
    let in_own_type = job.op() != Some(Op::Sum) || job.result_type() == job.dtype;
    if let (Some((_, combine)), &[axis], true) = (combine, reduced.as_slice(), job.depth <= NARROW && in_own_type) {
        ways.push((
            "one slice at a time",
            format!("functools.reduce({module}.{combine}, {module}.moveaxis(x, {axis}, 0))"),
        ));
    }
    if let (&[axis], true) = (kept.as_slice(), job.outputs <= NARROW) {
        let parts = format!("[reduce(part.reshape(-1), 0) for part in {module}.moveaxis(x, {axis}, 0)]");
        ways.push(("one output at a time", format!("{module}.stack({parts})")));
    }
    ways
}
