//! A built layout, as the code that makes it.

use stridelab::code::dtypes::in_words;
use stridelab::code::{Library, has_method};
use stridelab::error::Result;
use stridelab::job::Fill;
use stridelab::layout::{Derive, Order, Properties, dense_strides};
use stridelab::{DType, Op, View};

use crate::state::subject::Subject;
use crate::state::zip::Kind;
use crate::words::format::{listed, tuple};

fn module(library: Library) -> &'static str {
    if library == Library::NumPy { "np" } else { "torch" }
}

pub fn type_in(library: Library, dtype: DType) -> String {
    format!("{}.{}", module(library), in_words(dtype))
}

/// The subject's reduction of `array`, if the library has it as one call.
pub fn reduction_call(subject: &Subject, array: &str, library: Library) -> Option<String> {
    let (axes, in_numpy) = (Vec::from_iter(subject.axes_where(|axis| axis.reduced)), library == Library::NumPy);
    let (keyword, is_whole) = (if in_numpy { "axis" } else { "dim" }, axes.len() == subject.axes.len());
    let takes_one = subject.op.recipe().fold.is_indexed() || (subject.op == Op::Prod && !in_numpy);
    let mut given = match *axes {
        _ if is_whole && subject.op != Op::LogSumExp => Vec::new(),
        [only] => vec![format!("{keyword}={only}")],
        _ if takes_one || (axes.is_empty() && !in_numpy) => return None,
        _ => vec![format!("{keyword}={}", tuple(&axes))],
    };
    given.extend(subject.keepdims.then(|| if in_numpy { "keepdims=True" } else { "keepdim=True" }.into()));
    if matches!(subject.op, Op::Var | Op::Std) && subject.ddof != f64::from(u8::from(!in_numpy)) {
        given.push(format!("{}={}", if in_numpy { "ddof" } else { "correction" }, subject.ddof));
    }
    let name = match subject.op {
        Op::Max | Op::Min if !in_numpy => format!("a{}", subject.op),
        Op::Norm2 if !in_numpy => "norm".into(),
        Op::Norm2 if is_whole || axes.len() == 1 || axes.len() == 2 => "linalg.norm".into(),
        op => op.to_string(),
    };
    let is_function = name.starts_with("nan") || ["linalg.norm", "count_nonzero"].contains(&name.as_str());
    match has_method(library, &name) {
        true => Some(format!("{array}.{name}({})", listed(given))),
        false => {
            (in_numpy && is_function).then(|| format!("np.{name}({})", listed([array.into()].into_iter().chain(given))))
        }
    }
}

impl Subject {
    /// In the wanted library, unless only the other can hold the layout or the type.
    pub fn as_code(&self, wanted: Library) -> Result<String> {
        let (x, y) = (self.view()?, self.kind.combines().then(|| self.y()).transpose()?);
        let is_reversed = [&x].into_iter().chain(&y).any(|view| view.strides().iter().any(|&stride| stride < 0));
        let types = [self.dtype, self.zip.to.unwrap_or(self.dtype)];
        let library = match () {
            () if is_reversed || types.iter().any(|it| matches!(it, DType::U16 | DType::U32 | DType::U64)) => {
                Library::NumPy
            }
            () if types.contains(&DType::BF16) => Library::PyTorch,
            () => wanted,
        };
        let mut lines = Vec::from_iter((!self.file.is_empty()).then(|| format!("# the layout of {:?}", self.file)));
        if library == Library::NumPy && types.contains(&DType::BF16) {
            lines.push("# NumPy has no bfloat16, so float16 stands in".into());
        }
        lines.push(self.making("x", &x, library)?);
        lines.extend(y.map(|y| self.making("y", &y, library)).transpose()?);
        let operator = self.zip.op.operator();
        let combined =
            operator.map_or(format!("{}.{}(x, y)", module(library), self.zip.op), |sign| format!("x {sign} y"));
        let reduced = |array| {
            let stretched = self.stretched();
            let call = reduction_call(&stretched, array, library).map(|call| format!("result = {call}"));
            call.unwrap_or_else(|| format!("# {}: no one call in {}", stretched.sentence().text(), library.title()))
        };
        lines.push(match self.kind {
            Kind::Reduce => reduced("x"),
            Kind::Copy => format!("z = {}", self.copying(library)),
            Kind::Combine => format!("z = {combined}"),
            Kind::Fused => format!("z = {combined}\n{}", reduced("z")),
        });
        Ok(lines.join("\n"))
    }

    fn copying(&self, library: Library) -> String {
        let is_in = |order| self.zip.out_strides == dense_strides(&self.shape(), order).ok();
        let (is_plain, to) =
            (self.zip.out_strides.is_none() || is_in(Order::C), self.zip.to.map(|to| spelled_type(library, to)));
        let order = if is_plain || !is_in(Order::F) { 'C' } else { 'F' };
        let call = match (library, to) {
            (Library::NumPy, None) => format!("x.copy('{order}')"),
            (Library::NumPy, Some(to)) => format!("x.astype({to}, order='{order}')"),
            (_, to) => format!(
                "x.to({}copy=True, memory_format=torch.contiguous_format)",
                to.map_or(String::new(), |to| to + ", ")
            ),
        };
        let strides =
            self.zip.out_strides.as_ref().filter(|_| !is_plain && (order == 'C' || library == Library::PyTorch));
        call + &strides.map_or(String::new(), |strides| format!("  # drawn with strides {}", tuple(strides)))
    }

    /// An array of this shape in C order.
    fn filled(&self, shape: &[u64], library: Library) -> String {
        let (dtype, sizes, module) = (spelled_type(library, self.dtype), tuple(shape), module(library));
        let is_generated = self.own_values.is_none() && self.cells.is_empty() && self.contents().copies.is_empty();
        match (self.fill, library) {
            _ if !is_generated || self.dtype == DType::Bool => format!("{module}.empty({sizes}, dtype={dtype})"),
            (Fill::Counting, _) if shape.len() == 1 => format!("{module}.arange({}, dtype={dtype})", shape[0]),
            (Fill::Counting, _) => {
                format!("{module}.arange({}, dtype={dtype}).reshape({sizes})", shape.iter().product::<u64>())
            }
            (_, Library::NumPy) if self.dtype == DType::F64 => format!("np.random.random({sizes})"),
            (_, Library::NumPy) if self.dtype.is_float() => format!("np.empty({sizes}, {dtype})"),
            (_, Library::NumPy) => format!("np.random.randint(100, size={sizes}, dtype={dtype})"),
            _ if self.dtype == DType::F32 => format!("torch.rand({sizes})"),
            _ => format!("torch.randint(100, {sizes}, dtype={dtype})"),
        }
    }

    fn making(&self, name: &str, view: &View, library: Library) -> Result<String> {
        let mut order: Vec<usize> = (0..view.rank()).collect();
        order.sort_by_key(|&axis| -view.strides()[axis]);
        let (stored, (shape, offset)) =
            (Derive(view).permute(order.clone())?.view, (tuple(view.shape()), view.offset()));
        let back = listed((0..view.rank()).filter_map(|axis| order.iter().position(|&own| own == axis)));
        let buffer = format!("{name} = {}", self.filled(&[view.buffer_length()], library));
        Ok(match library {
            _ if offset == 0 && Properties::of(view).c_contiguous => {
                format!("{name} = {}", self.filled(view.shape(), library))
            }
            _ if offset == 0 && Properties::of(&stored).c_contiguous => {
                let call = if library == Library::NumPy { "transpose" } else { "permute" };
                format!("{name} = {}.{call}({back})", self.filled(stored.shape(), library))
            }
            Library::NumPy => {
                let bytes = tuple(view.strides().iter().map(|stride| stride * self.dtype.size() as i64));
                let start = if offset == 0 { name.into() } else { format!("{name}[{offset}:]") };
                format!("{buffer}\n{name} = as_strided({start}, {shape}, {bytes})")
            }
            Library::PyTorch => {
                format!("{buffer}\n{name} = {name}.as_strided({shape}, {}, {offset})", tuple(view.strides()))
            }
        })
    }
}

fn spelled_type(library: Library, dtype: DType) -> String {
    type_in(library, if (library, dtype) == (Library::NumPy, DType::BF16) { DType::F16 } else { dtype })
}
