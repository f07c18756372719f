use super::count::CountShader;
use super::extreme::ExtremeShader;
use super::fold::ShaderFold;
use super::log_sum_exp::LogSumExpShader;
use super::moments::MomentsShader;
use super::nan_sum::NanSumShader;
use super::product::ProductShader;
use super::sum::SumShader;
use crate::ops::{End, Finish, FoldKind, Recipe};

/// What decides a fold's shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GpuFold {
    kind: FoldKind,
    tests: bool,
    gives_mean: bool,
}

impl GpuFold {
    pub fn of(recipe: Recipe) -> Self {
        let gives_mean = recipe.fold.skips_nan() && recipe.finish == Finish::Mean;
        Self { kind: recipe.fold, tests: recipe.tests_elements(), gives_mean }
    }

    pub fn shader(self) -> Box<dyn ShaderFold> {
        let Self { kind, tests, gives_mean } = self;
        let extreme =
            |end| Box::new(ExtremeShader { end, indexed: kind.is_indexed(), skips_nan: kind.skips_nan(), tests });
        match kind {
            FoldKind::Sum if tests => Box::new(CountShader),
            FoldKind::Sum => Box::new(SumShader),
            FoldKind::NanSum => Box::new(NanSumShader { gives_mean }),
            FoldKind::Product => Box::new(ProductShader),
            FoldKind::Extreme(end)
            | FoldKind::NanExtreme(end)
            | FoldKind::ArgExtreme(end)
            | FoldKind::NanArgExtreme(end) => extreme(end),
            FoldKind::LastArgMax => extreme(End::Max),
            FoldKind::Moments => Box::new(MomentsShader),
            FoldKind::LogSumExp => Box::new(LogSumExpShader),
        }
    }
}
