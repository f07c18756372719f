//! Puts a shader together from the parts that a row of the op table names.

use crate::ops::{DType, FoldKind, Map, Op, Recipe};
use crate::plan::GpuShape;

macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!("../shaders/", $name, ".wgsl"))
    };
}

pub const DTYPES: [DType; 3] = [DType::F16, DType::BF16, DType::F32];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GpuFold {
    Sum,
    Count,
    Product,
    Extreme { indexed: bool, minimum: bool, skips_nan: bool },
    Moments,
    LogSumExp,
}

impl GpuFold {
    pub fn of(recipe: Recipe) -> Self {
        match recipe.fold {
            FoldKind::Sum if recipe.tests_elements() => Self::Count,
            FoldKind::Sum => Self::Sum,
            FoldKind::Product => Self::Product,
            FoldKind::Moments => Self::Moments,
            FoldKind::LogSumExp => Self::LogSumExp,
            fold => Self::Extreme {
                indexed: fold.is_indexed(),
                minimum: fold.seeks_minimum(),
                skips_nan: recipe.map == Map::SkipNan,
            },
        }
    }

    /// The 32-bit words of a state that are stored.
    pub fn words(self) -> usize {
        match self {
            Self::Sum | Self::Count | Self::Extreme { indexed: false, .. } => 1,
            Self::Product | Self::Extreme { .. } | Self::LogSumExp => 2,
            Self::Moments => 4,
        }
    }

    fn source(self) -> String {
        let body = match self {
            Self::Sum => wgsl!("folds/sum"),
            Self::Count => wgsl!("folds/count"),
            Self::Product => wgsl!("folds/product"),
            Self::Moments => wgsl!("folds/moments"),
            Self::LogSumExp => wgsl!("folds/log_sum_exp"),
            Self::Extreme { minimum, skips_nan, .. } => {
                &format!("const SEEKS_MINIMUM = {minimum};\nconst SKIPS_NAN = {skips_nan};\n{}", wgsl!("folds/extreme"))
            }
        };
        [&format!("const WORDS = {}u;", self.words()), wgsl!("common"), body].join("\n")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    First { fold: GpuFold, map: &'static str, dtype: DType, shape: GpuShape, width: u64, straddles: bool },
    Merge(GpuFold),
    Read,
}

impl Variant {
    pub fn first(op: Op, dtype: DType, shape: GpuShape, width: u64, straddles: bool) -> Self {
        let map = match op.recipe().map {
            Map::Identity | Map::SkipNan => "identity",
            Map::Abs => "abs",
            Map::Square => "square",
            Map::Power => "power",
            Map::Surprise => "surprise",
            Map::Matches | Map::Is(_) => "matches",
        };
        Self::First { fold: GpuFold::of(op.recipe()), map, dtype, shape, width, straddles }
    }

    pub fn source(self) -> String {
        match self {
            Self::Read => [wgsl!("common"), wgsl!("read")].join("\n"),
            Self::Merge(fold) => [&fold.source(), wgsl!("loads/partial"), &kernel(GpuShape::Columns, 1)].join("\n"),
            Self::First { fold, map, dtype, shape, width, straddles } => {
                let choices = format!(
                    "const WIDTH = {width}u;\nconst STRADDLES = {straddles};\n\
                     fn map(bits: u32) -> u32 {{ return map_{map}(bits); }}"
                );
                let element = match dtype {
                    DType::F16 => wgsl!("elements/f16"),
                    DType::BF16 => wgsl!("elements/bf16"),
                    _ => wgsl!("elements/f32"),
                };
                let load = if width == 1 { wgsl!("loads/one") } else { wgsl!("loads/four") };
                [&choices, &fold.source(), element, wgsl!("maps"), load, &kernel(shape, width)].join("\n")
            }
        }
    }
}

fn kernel(shape: GpuShape, width: u64) -> String {
    let holds = if shape.outputs_in_a_unit(width) == 1 { wgsl!("holds/one") } else { wgsl!("holds/four") };
    let main = match shape {
        GpuShape::Rows => wgsl!("rows"),
        GpuShape::Columns => wgsl!("columns"),
        GpuShape::Narrow => wgsl!("narrow"),
    };
    [wgsl!("locate"), holds, wgsl!("team"), main].join("\n")
}

/// The name and the source of every shader that can be asked for.
pub fn shader_variants() -> impl Iterator<Item = (String, String)> {
    use GpuShape::{Columns, Narrow, Rows};
    let mut variants = std::collections::HashSet::from([Variant::Read]);
    for &op in Op::ALL {
        variants.insert(Variant::Merge(GpuFold::of(op.recipe())));
        for (dtype, straddles) in DTYPES.into_iter().flat_map(|dtype| [(dtype, false), (dtype, true)]) {
            let kernels = [(Rows, 1), (Rows, 4), (Columns, 1), (Columns, 4), (Narrow, 4)];
            variants.extend(kernels.map(|(shape, width)| Variant::first(op, dtype, shape, width, straddles)));
        }
    }
    variants.into_iter().map(|variant| (format!("{variant:?}"), variant.source()))
}
