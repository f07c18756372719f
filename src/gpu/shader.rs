//! Puts a shader together from the parts that a row of the op table names.

use super::folds::GpuFold;
use crate::error::{ErrorCode, Result};
use crate::job::Job;
use crate::ops::{Binary, DType, Finish, Map, Op, Recipe};
use crate::plan::zip::ZipKernel;
use crate::plan::{Dispatch, GpuKernel};

macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!("../../shaders/", $name, ".wgsl"))
    };
}

const DTYPES: [DType; 3] = [DType::F16, DType::BF16, DType::F32];

pub fn check_type(dtype: DType) -> Result<()> {
    if DTYPES.contains(&dtype) {
        return Ok(());
    }
    Err(ErrorCode::Unsupported.because(format!("WebGPU runs f16, bf16 and f32, not {dtype}")))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    First {
        fold: GpuFold,
        finish: &'static str,
        map: &'static str,
        dtype: DType,
        kernel: GpuKernel,
        load: Loading,
    },
    Merge {
        fold: GpuFold,
        finish: &'static str,
    },
    /// With no op, a copy.
    Zip {
        op: Option<Binary>,
        from: DType,
        to: DType,
        kernel: ZipKernel,
    },
    Read,
}

/// How a reduction's first pass comes by its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Loading {
    Plain { width: u64, straddles: bool },
    Pair(Binary),
}

impl Variant {
    /// `straddles` says that the chunk lies in two segments.
    pub fn first(job: &Job, dispatch: &Dispatch, straddles: bool) -> Self {
        let plain = Loading::Plain { width: dispatch.width, straddles };
        let load = job.second.as_ref().map_or(plain, |second| Loading::Pair(second.op));
        Self::folding(job.recipe(), job.dtype, dispatch.first.kernel, load)
    }

    fn folding(recipe: Recipe, dtype: DType, kernel: GpuKernel, load: Loading) -> Self {
        let map = match recipe.map {
            Map::Identity => "identity",
            Map::Abs => "abs",
            Map::Square => "square",
            Map::Power => "power",
            Map::Surprise => "surprise",
            Map::Matches | Map::Is(_) => "matches",
        };
        Self::First { fold: GpuFold::of(recipe), finish: finish_name(recipe), map, dtype, kernel, load }
    }

    pub fn merge(recipe: Recipe) -> Self {
        Self::Merge { fold: GpuFold::of(recipe), finish: finish_name(recipe) }
    }

    pub fn zip(job: &Job, kernel: ZipKernel) -> Self {
        let op = job.second.as_ref().map(|second| second.op);
        Self::Zip { op, from: job.input_type(), to: job.result_type(), kernel }
    }

    pub fn source(self) -> String {
        match self {
            Self::Read => wgsl!("read").into(),
            Self::Merge { fold, finish } => {
                [&fold_source(fold, finish), wgsl!("loads/partial"), &kernel_source(GpuKernel::Columns, 1)].join("\n")
            }
            Self::First { fold, finish, map, dtype, kernel, load } => {
                let map = format!("fn map(bits: u32) -> u32 {{ return map_{map}(bits); }}");
                let (width, load) = load_source(load, dtype);
                [
                    &map,
                    &fold_source(fold, finish),
                    element_source(dtype),
                    wgsl!("maps"),
                    &load,
                    &kernel_source(kernel, width),
                ]
                .join("\n")
            }
            Self::Zip { op, from, to, kernel } => {
                let shared = [wgsl!("zip/common"), wgsl!("floats"), element_source(from)].join("\n");
                [shared, combine_source(op, to), zip_kernel_source(kernel, to)].join("\n")
            }
        }
    }
}

fn finish_name(recipe: Recipe) -> &'static str {
    match recipe.finish {
        Finish::Mean if recipe.fold.skips_nan() => "as_is",
        Finish::AsIs => "as_is",
        Finish::Mean | Finish::Variance => "quotient",
        Finish::SquareRoot => "square_root",
        Finish::Root => "root",
        Finish::Deviation => "deviation",
        Finish::Bits => "bits",
        Finish::Log => "log",
        Finish::NonZero => "non_zero",
        Finish::Zero => "zero",
    }
}

fn element_source(dtype: DType) -> &'static str {
    match dtype {
        DType::F16 => wgsl!("elements/f16"),
        DType::BF16 => wgsl!("elements/bf16"),
        _ => wgsl!("elements/f32"),
    }
}

/// The elements in a load, and its source.
fn load_source(load: Loading, dtype: DType) -> (u64, String) {
    let (width, source) = match load {
        Loading::Plain { width, straddles } => {
            let load = if width == 1 { wgsl!("loads/one") } else { wgsl!("loads/four") };
            (width, format!("const STRADDLES = {straddles};\n{load}"))
        }
        Loading::Pair(op) => (1, [&combine_source(Some(op), dtype), wgsl!("loads/pair")].join("\n")),
    };
    (width, format!("const WIDTH = {width}u;\n{source}"))
}

fn combine_source(op: Option<Binary>, to: DType) -> String {
    let choices = format!(
        "fn combine(x: u32, y: u32) -> u32 {{ return combine_{}(x, y); }}\n\
         fn pack(bits: u32) -> u32 {{ return pack_{to}(bits); }}\n",
        op.map_or("copy", Binary::name)
    );
    [&choices, wgsl!("zip/inputs"), wgsl!("zip/combine")].join("\n")
}

fn zip_kernel_source(kernel: ZipKernel, to: DType) -> String {
    let (one, four) = match to {
        DType::F32 => (wgsl!("stores/word"), wgsl!("stores/four_words")),
        _ => (wgsl!("stores/half"), wgsl!("stores/four_halves")),
    };
    match kernel {
        ZipKernel::Run { width: 1 } => [one, wgsl!("zip/run")].join("\n"),
        ZipKernel::Run { .. } => [four, wgsl!("zip/vectors")].join("\n"),
        ZipKernel::Transpose { tiled: [x, y] } => {
            [&format!("const TILES_X = {x};\nconst TILES_Y = {y};\n"), one, wgsl!("zip/transpose")].join("\n")
        }
    }
}

fn fold_source(fold: GpuFold, finish: &str) -> String {
    let shader = fold.shader();
    let choices =
        format!("fn finish(bits: u32) -> u32 {{ return finish_{finish}(bits); }}\nconst WORDS = {}u;", shader.words());
    [&choices, wgsl!("common"), wgsl!("floats"), &shader.source(), wgsl!("finishes")].join("\n")
}

fn kernel_source(kernel: GpuKernel, width: u64) -> String {
    let holds = if kernel.outputs_per_team(width) == 1 { wgsl!("holds/one") } else { wgsl!("holds/four") };
    let (inner_loop, main) = match kernel {
        GpuKernel::Rows => (wgsl!("loops/unrolled"), wgsl!("rows")),
        GpuKernel::Columns => (wgsl!("loops/unrolled"), wgsl!("columns")),
        GpuKernel::Narrow => ("", wgsl!("narrow")),
        GpuKernel::Thread => (wgsl!("loops/plain"), wgsl!("thread_per_output")),
        GpuKernel::Block => (wgsl!("loops/plain"), wgsl!("block_per_output")),
    };
    [wgsl!("locate"), holds, wgsl!("store"), wgsl!("team"), inner_loop, main].join("\n")
}

/// The name and the source of every shader that can be asked for, except that each fold is fused with only one op.
pub fn shader_variants() -> impl Iterator<Item = (String, String)> {
    use GpuKernel::{Block, Columns, Narrow, Rows, Thread};
    let mut variants = std::collections::HashSet::from([Variant::Read]);
    for (op, &binary) in Op::ALL.iter().zip(Binary::ALL.iter().cycle()) {
        variants.insert(Variant::merge(op.recipe()));
        for (dtype, straddles) in DTYPES.into_iter().flat_map(|dtype| [(dtype, false), (dtype, true)]) {
            let plain = [(Rows, 1), (Rows, 4), (Columns, 1), (Columns, 4), (Narrow, 4), (Thread, 1), (Block, 1)];
            let plain = plain.map(|(kernel, width)| (kernel, Loading::Plain { width, straddles }));
            let loads =
                plain.into_iter().chain([Rows, Columns, Thread, Block].map(|kernel| (kernel, Loading::Pair(binary))));
            variants.extend(loads.map(|(kernel, load)| Variant::folding(op.recipe(), dtype, kernel, load)));
        }
    }
    let transposes = [[true, false], [false, true], [true, true]].map(|tiled| ZipKernel::Transpose { tiled });
    for kernel in [1, 4].map(|width| ZipKernel::Run { width }).into_iter().chain(transposes) {
        for from in DTYPES {
            variants.extend(DTYPES.map(|to| Variant::Zip { op: None, from, to, kernel }));
            variants.extend(Binary::ALL.iter().map(|&op| Variant::Zip { op: Some(op), from, to: from, kernel }));
        }
    }
    variants.into_iter().map(|variant| (format!("{variant:?}"), variant.source()))
}
