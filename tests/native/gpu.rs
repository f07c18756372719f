//! The shaders, natively. With no adapter at all these fail; they never skip.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pollster::block_on;
use proptest::prelude::*;
use stridelab::gpu::GpuOptions;
use stridelab::gpu::folds::GpuFold;
use stridelab::gpu::folds::State;
use stridelab::gpu::shader::shader_variants;
use stridelab::job::{Job, Operand, Params, Uninterrupted};
use stridelab::layout::{Axes, Order};
use stridelab::ops::{Family, Finish, Map, Number, Recipe};
use stridelab::plan::{GpuKernel, Method, Plan, Rung, Target, Tuning};
use stridelab::trace::Trace;
use stridelab::walk::{Event, Running, coordinates_of};
use stridelab::{Backend, DType, ErrorCode, Gpu, GpuBuffer, Op, Reduction, Values, View};

use crate::cases::{Case, reductions, reductions_on_rungs, stored};
use crate::generate::{Sample, layouts, samples, samples_on, seeded, tunings};

pub const DTYPES: &[DType] = &[DType::F32, DType::F16, DType::BF16];

pub fn open(options: GpuOptions) -> Gpu {
    block_on(Gpu::open_with(options)).expect("the tests need a GPU or a software adapter")
}

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| open(GpuOptions::default()));
/// Its segments are so small that most views straddle several.
pub static CRAMPED: LazyLock<Gpu> =
    LazyLock::new(|| open(GpuOptions { segment_bytes: Some(2048), ..GpuOptions::default() }));

#[test]
fn every_shader_variant_is_valid() {
    let mut validator =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::default());
    let mut count = 0;
    for (name, source) in shader_variants() {
        let module = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
        validator.validate(&module).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(&source)));
        count += 1;
    }
    assert!(count > 400, "only {count} variants");
}

fn check_on(rung: Rung, case: &Case) {
    match block_on(GPU.upload(&case.buffer)) {
        Ok(buffer) => {
            case.check(rung.name(), case.reduction.clone().and_then(|it| block_on(GPU.reduce_by(rung, &buffer, &it))))
        }
        Err(error) => {
            assert!(error.code() == ErrorCode::Unsupported && !DTYPES.contains(&case.buffer.dtype()), "{error}")
        }
    }
}

#[test]
fn recorded_reductions_with_a_thread_for_each_output() {
    reductions().for_each(|case| check_on(Rung::ThreadPerOutput, &case));
}

#[test]
fn recorded_reductions_with_a_block_for_each_output() {
    reductions().for_each(|case| check_on(Rung::BlockPerOutput, &case));
}

#[test]
fn recorded_reductions_with_our_own_kernels() {
    reductions().for_each(|case| check_on(Rung::Stridelab, &case));
}

#[test]
fn recorded_reductions_that_name_a_kernel() {
    for (rung, case) in reductions_on_rungs() {
        match rung {
            Ok(rung) => check_on(rung, &case),
            Err(error) => case.check("webgpu", Err(error)),
        }
    }
}

/// Numbers whose sums depend on the order of the additions, in place of the sample's own small whole ones.
fn inexact(sample: &Sample, offset: i64) -> Number {
    let own = sample.value_at(offset).to_f64();
    DType::F32.store(Number::Float(if own == 0.0 { own } else { own * (1.0 + (offset as f64).sin() / 3.0) }))
}

/// WGSL rounds additions, multiplications and comparisons as Rust does. It leaves room in division, `exp`, `log` and
/// `pow`, and may fuse a multiplication with an addition.
fn is_rounded_alike(recipe: Recipe) -> bool {
    matches!(recipe.map, Map::Identity | Map::Abs | Map::Matches | Map::Is(_))
        && !matches!(recipe.fold.family(), Family::Moments | Family::LogSumExp)
}

fn figures(state: Running) -> Vec<f64> {
    match state {
        Running::Empty => Vec::new(),
        Running::Sum(value) | Running::Product(value) | Running::Extreme(value) => vec![value.to_f64()],
        // The shader keeps the low half of an index, which counts down for the last match.
        Running::Winner { value, index } => vec![value.to_f64(), (index as i32).abs().into()],
        Running::Moments { squares, .. } if squares.is_nan() => vec![squares],
        Running::Moments { count, mean, squares } => vec![count, mean, squares],
        Running::LogSumExp { max, sum } => vec![max + sum.ln()],
    }
}

/// The 2.5 units in the last place that WGSL allows a quotient, and the half of the twin's own rounding.
const QUOTIENT_ERROR: f64 = 3.0 * f32::EPSILON as f64;

/// `rounding` is the relative error that the last operation may have.
fn agree(recipe: Recipe, twin: &[f64], shader: &[f64], rounding: f64) -> bool {
    let room = |a: f64| if is_rounded_alike(recipe) { rounding * a.abs() } else { 1e-4 * a.abs().max(1.0) };
    let same = |(&a, &b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= room(a);
    twin.len() == shader.len() && twin.iter().zip(shader).all(same)
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn the_gpu_agrees_with_the_oracle(sample in samples(DTYPES, 20_000), tuning in tunings(), cramped in prop::bool::weighted(0.4)) {
        let (gpu, data) = (if cramped { &*CRAMPED } else { &*GPU }, sample.buffer());
        let buffer = block_on(gpu.upload(&data)).unwrap();
        let (values, _) = block_on(gpu.run(&[&buffer], &gpu.plan(&sample.job, tuning), &Uninterrupted)).unwrap();
        sample.assert_right(&data, &values, "webgpu");
    }

    #[test]
    fn the_twin_has_the_shaders_own_results_and_partial_results(sample in twins_samples(), mut tuning in tunings()) {
        (tuning.gpu.busy_workgroups, tuning.gpu.invocation_loads) = (64, 2);
        // The twin walks one dispatch, as on a device with no limits.
        prop_assume!(matches!(GPU.plan(&sample.job, tuning.clone()).method, Method::Gpu(method) if method.grid.chunks == 1));
        let (plan, recipe) = (GPU.plan(&sample.job, tuning), sample.job.recipe());
        let Method::Gpu(method) = &plan.method else { panic!("{plan:?}") };
        let trace = Trace::record(&plan, &[&|offset| inexact(&sample, offset)], usize::MAX);
        let data = stored(DType::F32, plan.job.view.buffer_length() as usize, |at| inexact(&sample, at as i64));
        let buffer = block_on(GPU.upload(&data)).unwrap();

        let written: BTreeMap<_, _> = trace.written(usize::MAX).collect();
        let twin: Vec<_> = written.into_values().map(Number::to_f64).collect();
        let shader: Vec<_> = block_on(GPU.run(&[&buffer], &plan, &Uninterrupted)).unwrap().0.numbers().map(Number::to_f64).collect();
        let rounding = if recipe.finish == Finish::Mean { QUOTIENT_ERROR } else { 0.0 };
        prop_assert!(agree(recipe, &twin, &shader, rounding), "the twin gives {twin:?}, but the shader {shader:?}");

        let partials = partials(&buffer, &plan, method.dispatch.first.splits);
        let (fold, mut compared) = (GpuFold::of(recipe).shader(), 0);
        for step in &trace.steps {
            let Event::Partials { split, outputs, states } = &step.event else { continue };
            for (output, &twin) in outputs.iter().zip(states) {
                let real = fold.show(partials[output][*split as usize]);
                prop_assert!(agree(recipe, &figures(twin), &figures(real), 0.0), "output {output}, split {split}: {twin:?} but {real:?}");
                compared += 1;
            }
        }
        prop_assert_eq!(compared, method.dispatch.second.map_or(0, |second| second.depth * plan.job.outputs));
    }
}

/// The states that the shader's first pass leaves, by output and then by split.
fn partials(buffer: &GpuBuffer, plan: &Plan, splits: u64) -> BTreeMap<u64, Vec<State>> {
    let (outputs, words) = (plan.job.outputs as usize, GpuFold::of(plan.job.recipe()).shader().words());
    let plane = outputs * splits as usize;
    let planes = block_on(GPU.first_pass(&[buffer], plan, (words * plane) as u64)).unwrap();
    let state = |at: usize| std::array::from_fn(|word| planes.get(word * plane + at).copied().unwrap_or(0));
    let sizes: Vec<_> = plan.loops().iter().map(|each| if each.reduced { 1 } else { each.size }).collect();
    let output =
        |place: usize| plan.repartition.offsets(&coordinates_of(place as u64, &sizes, Order::C))[Operand::Output];
    (0..outputs).map(|place| (output(place) as u64, (place..plane).step_by(outputs).map(state).collect())).collect()
}

/// With some layouts for the kernels that load vectors.
fn twins_samples() -> impl Strategy<Value = Sample> {
    let aligned = (1..40u64, 2..80u64, 0..2usize).prop_map(|(rows, width, axis)| {
        (View::contiguous(&[4 * rows, if width > 16 { width & !3 } else { width }]).unwrap(), Axes::from_iter([axis]))
    });
    samples_on(&DTYPES[..1], prop_oneof![layouts(3000), aligned])
}

#[test]
fn narrow_rows_have_a_kernel_of_their_own() {
    for (depth, dtype) in (2..=16).zip(DTYPES.iter().cycle()) {
        let data = stored(*dtype, 1204 * depth as usize, |at| Number::Float((at * 7 % 5) as f64));
        for (op, step) in [(Op::ArgMax, 1), (Op::ArgMin, -1), (Op::Sum, 1)] {
            let view = View::new(&[1204, depth], &[depth as i64, step], 0).unwrap().at_lowest_offset();
            let job = Job::new(view.clone(), Axes::from_iter([1]), op, *dtype, Params::default()).unwrap();
            let plan = Plan::new(&job, Target::WebGpu, &Tuning::default());
            let kernel = if depth <= 6 { GpuKernel::Narrow } else { GpuKernel::Rows };
            assert!(matches!(plan.method, Method::Gpu(method) if method.dispatch.kernel.value == kernel));
            let reduction = Reduction::new(op, view).axes(&[1]);
            for gpu in [&*GPU, &*CRAMPED] {
                let result = block_on(gpu.reduce(&block_on(gpu.upload(&data)).unwrap(), &reduction)).unwrap();
                assert_eq!(
                    result.values,
                    reduction.run(&data, Backend::Naive).unwrap().values,
                    "{op} of {depth} {dtype}"
                );
            }
        }
    }
}

#[test]
fn half_a_gibibyte_reduces_under_the_default_limits() {
    let gpu = open(GpuOptions { default_limits: true, ..GpuOptions::default() });
    let mut data = vec![1f32; 1 << 27];
    data[(1 << 27) - 5] = 3.0;
    let buffer = block_on(gpu.upload(&data)).unwrap();
    let whole = Reduction::new(Op::ArgMax, View::contiguous(&[1 << 27]).unwrap());
    assert_eq!(block_on(gpu.reduce(&buffer, &whole)).unwrap().values, Values::I32(vec![(1 << 27) - 5]));
    let column = Reduction::new(Op::Sum, View::new(&[1 << 15], &[1 << 12], 4091).unwrap());
    assert_eq!(block_on(gpu.reduce(&buffer, &column)).unwrap().values, Values::F32(vec![32770.0]));
}

#[test]
fn a_lost_device_says_so_and_a_new_one_works() {
    let sum = Reduction::new(Op::Sum, View::contiguous(&[2]).unwrap());
    let gpu = open(GpuOptions::default());
    let stale = block_on(gpu.upload(&[1f32, 2.0])).unwrap();
    gpu.destroy();
    assert_eq!(block_on(gpu.reduce(&stale, &sum)).unwrap_err().code(), ErrorCode::DeviceLost);
    let gpu = open(GpuOptions::default());
    assert_eq!(block_on(gpu.reduce(&stale, &sum)).unwrap_err().code(), ErrorCode::InvalidArgument);
    let fresh = block_on(gpu.upload(&[1f32, 2.0])).unwrap();
    assert_eq!(block_on(gpu.reduce(&fresh, &sum)).unwrap().values, Values::F32(vec![3.0]));
}
