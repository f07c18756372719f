//! The shaders, natively. With no adapter at all these fail; they never skip.

use std::sync::LazyLock;

use pollster::block_on;
use proptest::prelude::*;
use stridelab::internals::{
    Axes, Event, GpuOptions, GpuPlan, GpuShape, Number, Params, Problem, Running, Trace, Tuning, Uninterrupted, Walker,
    shader_variants,
};
use stridelab::{Backend, DType, ErrorCode, Gpu, Op, Reduction, Values, View};

use crate::cases::{reductions, stored};
use crate::generate::{samples, seeded, tunings};

const DTYPES: &[DType] = &[DType::F32, DType::F16, DType::BF16];

fn open(options: GpuOptions) -> Gpu {
    block_on(Gpu::open_with(options)).expect("the tests need a GPU or a software adapter")
}

static GPU: LazyLock<Gpu> = LazyLock::new(|| open(GpuOptions::default()));
/// Its chunks are so small that most views straddle several.
static CRAMPED: LazyLock<Gpu> = LazyLock::new(|| open(GpuOptions { chunk_bytes: Some(2048), ..GpuOptions::default() }));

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

#[test]
fn recorded_reductions() {
    for case in reductions() {
        match block_on(GPU.upload(&case.buffer)) {
            Ok(buffer) => {
                case.check("webgpu", case.reduction.clone().and_then(|it| block_on(GPU.reduce(&buffer, &it))))
            }
            Err(error) => {
                assert!(error.code() == ErrorCode::Unsupported && !DTYPES.contains(&case.buffer.dtype()), "{error}")
            }
        }
    }
}

/// The shader keeps keys where the twin shows values, so a winner is known by its index.
fn same_state(twin: Running, shader: Running) -> bool {
    let close = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= 1e-4 * a.abs().max(1.0);
    match (twin, shader) {
        (Running::Winner { index: a, .. }, Running::Winner { index: b, .. }) => a == b.abs(),
        (Running::Sum(Number::Float(a)), Running::Sum(Number::Float(b))) => close(a, b),
        (Running::Product(a), Running::Product(b)) => close(a.to_f64(), b.to_f64()),
        (Running::LogSumExp { max, sum }, Running::LogSumExp { max: other, sum: total }) => {
            close(max + sum.ln(), other + total.ln())
        }
        (Running::Moments { count, mean, squares }, Running::Moments { count: n, mean: m, squares: s }) => {
            close(squares, s) && (squares.is_nan() || (count == n && close(mean, m)))
        }
        _ => twin == shader,
    }
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn the_gpu_agrees_with_naive(sample in samples(DTYPES, 20_000), tuning in tunings(), cramped in prop::bool::weighted(0.4)) {
        let (gpu, data) = (if cramped { &*CRAMPED } else { &*GPU }, sample.buffer());
        let buffer = block_on(gpu.upload(&data)).unwrap();
        let (values, _) = block_on(gpu.run(&buffer, &sample.problem, &tuning, &Uninterrupted)).unwrap();
        sample.assert_right(&data, &values, "webgpu");
    }

    #[test]
    fn the_twin_leaves_the_same_partial_results_as_the_shader(sample in samples(&DTYPES[..1], 3000), tuning in tunings()) {
        let (problem, tuning) = (&sample.problem, Tuning { busy_workgroups: 64, invocation_loads: 2, ..tuning });
        let trace = Trace::record(problem, Walker::WebGpu, &tuning, &|offset| sample.element(offset), usize::MAX);
        let buffer = block_on(GPU.upload(&sample.buffer())).unwrap();
        let shader: std::collections::HashMap<_, _> = block_on(GPU.first_pass(&buffer, problem, &tuning)).unwrap().into_iter().collect();
        let mut compared = 0;
        for step in &trace.steps {
            let Event::Partials { split, outputs, states } = &step.event else { continue };
            for (output, &twin) in outputs.iter().zip(states) {
                let real = shader[output][*split as usize];
                prop_assert!(same_state(twin, real), "output {output}, split {split}: {twin:?} but {real:?}");
                compared += 1;
            }
        }
        let splits = shader[&0].len();
        prop_assume!(splits > 1);
        prop_assert_eq!(compared, splits * shader.len());
    }
}

#[test]
fn narrow_rows_have_a_kernel_of_their_own() {
    for (depth, dtype) in (2..=16).zip(DTYPES.iter().cycle()) {
        let data = stored(*dtype, 1204 * depth as usize, |at| Number::Float((at * 7 % 5) as f64));
        for (op, step) in [(Op::ArgMax, 1), (Op::ArgMin, -1), (Op::Sum, 1)] {
            let view = View::new(&[1204, depth], &[depth as i64, step], 0).unwrap().at_lowest_offset();
            let problem = Problem::new(view.clone(), Axes::from_iter([1]), op, *dtype, Params::default()).unwrap();
            let (_, dispatch) = GpuPlan::whole(&problem, &Tuning::default()).piece(0, &Tuning::default());
            assert_eq!(dispatch.shape.value, GpuShape::Narrow);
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
