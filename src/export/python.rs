//! NumPy and PyTorch code that builds the same array and reduces it to the same result.

use super::formula::Language;
use super::{BUFFER_FILE, Export, Source, held_as, tuple};
use crate::contents::Fill;
use crate::error::Result;
use crate::layout::Axes;
use crate::ops::{DType, Finish, FoldKind, Map, Op, Recipe};
use crate::problem::Problem;
use crate::text::Library;

const NUMPY: Language = Language { module: "np.", abs: "abs", not: "~", nan: "np.nan", infinity: "np.inf" };
const PYTORCH: Language = Language { module: "torch.", ..NUMPY };

pub fn type_name(dtype: DType) -> String {
    match dtype.name().split_at(if dtype == DType::BF16 { 2 } else { 1 }) {
        ("bf", bits) => format!("bfloat{bits}"),
        ("f", bits) => format!("float{bits}"),
        ("i", bits) => format!("int{bits}"),
        ("u", bits) => format!("uint{bits}"),
        _ => "bool".into(),
    }
}

/// Writes the parts of a script for one library.
#[derive(Clone, Copy)]
pub struct Python<'a> {
    pub problem: &'a Problem,
    pub library: Library,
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
        let dtype = self.problem.dtype;
        format!(
            "np.{}",
            if dtype == DType::Bool {
                "bool_".into()
            } else {
                type_name(if dtype == DType::BF16 { held_as(dtype) } else { dtype })
            }
        )
    }

    fn cast(self, array: &str, dtype: DType) -> String {
        format!("{array}.{}{})", self.either("astype(np.", "to(torch."), type_name(dtype))
    }

    pub fn axes(self, reduced: bool) -> Vec<usize> {
        self.problem.axes.select(reduced, &(0..self.problem.view.rank()).collect::<Vec<_>>())
    }

    /// Makes `x` from `buffer`.
    pub fn view(self) -> String {
        let Problem { view, dtype, .. } = self.problem;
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
                 x = np.ndarray({shape}, buffer.dtype, buffer, offset * buffer.itemsize, [s * buffer.itemsize for s in strides])\n"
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
            _ => format!("x = x.flip({})  # a copy, because PyTorch has no negative strides\n", tuple(backwards)),
        };
        let (strides, offset) = (tuple(strides.iter().map(|stride| stride.abs())), view.extent().0.max(0));
        format!("storage = {tensor}\nx = storage.as_strided({shape}, {strides}, {offset})\n{flip}")
    }

    /// `array` with its reduced axes joined into one last axis.
    pub fn rows(self, array: &str) -> String {
        let order = [self.axes(false), self.axes(true)].concat();
        let moved = if order.is_sorted() {
            String::new()
        } else {
            format!(".{}({})", self.either("transpose", "permute"), tuple(order))
        };
        let sizes = self.problem.result_shape(false).into_iter().chain([self.problem.depth]);
        format!("{array}{moved}.reshape({})", tuple(sizes))
    }

    /// Whether the library's function takes these axes as they are.
    pub fn takes(self, axes: Axes) -> bool {
        let (count, fold) = (axes.select(true, self.problem.view.shape()).len(), self.problem.recipe().fold);
        count == 1 || !(fold.is_indexed() || self.either(false, count == 0 || fold == FoldKind::Product))
    }

    /// The arguments of `reduce` for the problem's own axes.
    pub fn arguments(self, array: &str) -> String {
        match *self.axes(true) {
            [only] => format!("{array}, {only}"),
            ref all if self.takes(self.problem.axes) => format!("{array}, {}", tuple(all)),
            _ => format!("{}, -1", self.rows(array)),
        }
    }

    /// Defines `reduce(x, axis)`.
    pub fn function(self) -> String {
        let widen = self.wider_type().map(|dtype| format!("x = {}", self.cast("x", dtype)));
        let lines: Vec<String> = widen.into_iter().chain(self.body()).map(|line| format!("    {line}\n")).collect();
        format!("def reduce(x, axis):\n{}", lines.concat())
    }

    /// The type to compute in, where the elements' own would overflow, round too soon, or be refused.
    fn wider_type(self) -> Option<DType> {
        let (dtype, Recipe { map, fold, .. }) = (self.problem.dtype, self.problem.recipe());
        let picks = fold.is_indexed() || matches!(fold, FoldKind::Max | FoldKind::Min);
        let wide = match map {
            Map::Is(_) => dtype,
            Map::Identity | Map::SkipNan if picks => {
                self.either(dtype, if dtype == DType::Bool { DType::U8 } else { dtype })
            }
            Map::Abs if picks && dtype.is_float() => dtype,
            Map::Abs if fold.is_indexed() => {
                if dtype == DType::U64 {
                    dtype
                } else {
                    DType::I64
                }
            }
            Map::Identity if !(dtype.is_float() && fold == FoldKind::Product) => self.problem.result_type(),
            _ => DType::F64,
        };
        let wide = self.either(wide, if wide == DType::U64 { DType::I64 } else { wide });
        (wide != dtype).then_some(wide)
    }

    fn body(self) -> Vec<String> {
        let (language, problem) = (self.either(NUMPY, PYTORCH), self.problem);
        let (Recipe { map, fold, finish, .. }, module) = (problem.recipe(), language.module);
        let (p, ddof) = (problem.params.p.unwrap_or(1.0), problem.params.ddof.unwrap_or(0.0));
        let mapped = match map {
            Map::Abs => "abs(x)".into(),
            Map::Square => "(x * x)".into(),
            Map::Power => format!("(abs(x) ** {p:?})"),
            Map::Surprise => format!("(-x * {module}log({module}where(x == 0, 1.0, x)))"),
            _ => language.test(problem).map_or("x".into(), |test| format!("({test})")),
        };
        let constant = |value: &str| format!("return {module}full({}, {value})", tuple(problem.result_shape(false)));
        let first = |mask: &str| format!("{}.argmax(axis)", self.either(mask.into(), self.cast(mask, DType::U8)));
        let or_nothing = |index: String| format!("return {module}where(found.any(axis), {index}, -1)");
        let extreme = |minimum: bool| format!("{}{}", self.either("", "a"), if minimum { "min" } else { "max" });
        let folded = match fold {
            _ if fold.is_indexed() && problem.depth == 0 => return vec![constant("-1")],
            FoldKind::Moments if problem.depth as f64 <= ddof => return vec![constant(language.nan)],
            FoldKind::LastArgMax => {
                let last = format!("x.shape[axis] - 1 - {}", first(&format!("{module}flip(found, (axis,))")));
                return vec![format!("found = {mapped}"), or_nothing(last)];
            }
            _ if fold.is_indexed() && map == Map::Matches => {
                return vec![format!("found = {mapped}"), or_nothing(first("found"))];
            }
            _ if map == Map::SkipNan && problem.dtype.is_float() => {
                let worst = if fold.seeks_minimum() { "np.inf" } else { "-np.inf" };
                let best = format!(
                    "{module}where({module}isnan(x), {worst}, x).{}(axis, keepdims=True)",
                    extreme(fold.seeks_minimum())
                );
                return vec![format!("found = x == {best}"), or_nothing(first("found"))];
            }
            _ if fold.is_indexed() && map == Map::Abs && problem.dtype.is_signed_integer() => {
                format!(
                    "(-abs(x)).{}(axis)  # the lowest integer has no positive twin",
                    if fold.seeks_minimum() { "argmax" } else { "argmin" }
                )
            }
            FoldKind::ArgMax => format!("{mapped}.argmax(axis)"),
            FoldKind::ArgMin => format!("{mapped}.argmin(axis)"),
            FoldKind::Max | FoldKind::Min => format!("{mapped}.{}(axis)", extreme(fold.seeks_minimum())),
            FoldKind::Product => "x.prod(axis)".into(),
            FoldKind::LogSumExp => self.either("np.logaddexp.reduce(x, axis)", "x.logsumexp(axis)").into(),
            FoldKind::Moments => {
                format!(
                    "x.{}(axis, {}={ddof})",
                    if problem.op == Op::Std { "std" } else { "var" },
                    self.either("ddof", "correction")
                )
            }
            FoldKind::Sum => match finish {
                Finish::Mean => format!("{mapped}.mean(axis)"),
                Finish::NonZero => format!("{mapped}.any(axis)"),
                Finish::Zero => format!("~{mapped}.any(axis)"),
                Finish::SquareRoot => format!("{module}sqrt({mapped}.sum(axis))"),
                Finish::Root => format!("{mapped}.sum(axis) ** (1 / {p:?})"),
                Finish::Bits => format!("{mapped}.sum(axis) / np.log(2)"),
                Finish::Log => format!("{module}log({mapped}.sum(axis))"),
                _ => format!("{mapped}.sum(axis)"),
            },
        };
        vec![format!("return {folded}")]
    }
}

impl Export<'_> {
    pub fn python(&self, library: Library) -> Result<String> {
        self.problem.check_runnable(self.length())?;
        let python = Python { problem: self.problem, library };
        let call = format!("reduce({})", python.arguments("x"));
        let result_type = type_name(self.problem.result_type());
        let typed = python.either(
            format!("np.asarray({call}).astype(\"{result_type}\")"),
            python.cast(&call, self.problem.result_type()),
        );
        let shaped =
            if self.keepdims { format!(".reshape({})", tuple(self.problem.result_shape(true))) } else { String::new() };
        let (imports, buffer, view, function) =
            (python.imports(), self.python_buffer(python), python.view(), python.function());
        Ok(format!("{imports}\n{buffer}{view}\n\n{function}\n\nresult = {typed}{shaped}\nprint(result)\n"))
    }

    fn python_buffer(&self, python: Python<'_>) -> String {
        let (dtype, length) = (python.buffer_type(), self.length());
        let values = match self.source() {
            Source::Listed => {
                return format!("buffer = np.array([\n{}], {dtype})\n", self.listed(|value| NUMPY.number(value)));
            }
            Source::Saved => return format!("buffer = np.load(\"{BUFFER_FILE}\").astype({dtype})\n"),
            Source::Computed => match self.contents.bound() {
                None => format!("np.arange({length}){}", if self.problem.dtype == DType::Bool { " % 2" } else { "" }),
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
        if self.contents.fill == Fill::Nan && self.problem.dtype.is_float() {
            text += "buffer[noise.astype(np.uint32) <= 0xFFFFFFFF // 12] = np.nan\n";
        }
        text.extend(self.typed().map(|(offset, value)| format!("buffer[{offset}] = {}\n", NUMPY.number(value))));
        text
    }
}
