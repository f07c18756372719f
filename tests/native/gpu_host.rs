//! What a job asks of the device, how it is timed, and what comes of a shader that is refused.

use pollster::block_on;
use stridelab::gpu::{Counts, GpuOptions};
use stridelab::job::{Job, Params, Uninterrupted};
use stridelab::layout::Axes;
use stridelab::measure::trial::{benchmark, check_cases};
use stridelab::measure::{gpu_ceiling, time_kernel};
use stridelab::plan::{GpuLimits, Plan, Rung, Target, Tuning};
use stridelab::{DType, ErrorCode, Gpu, Op, Reduction, Values, View};

use crate::clock::Clock;
use crate::gpu::{GPU, open};

/// What the second of two runs adds to the device's counts.
fn counts_of(gpu: &Gpu, run: impl Fn()) -> Counts {
    run();
    let before = gpu.counts();
    run();
    let after = gpu.counts();
    Counts {
        dispatches: after.dispatches - before.dispatches,
        submits: after.submits - before.submits,
        waits: after.waits - before.waits,
        bytes_read: after.bytes_read - before.bytes_read,
        buffers: after.buffers - before.buffers,
        bind_groups: after.bind_groups - before.bind_groups,
    }
}

#[test]
fn a_small_job_takes_one_submit_and_one_wait_makes_nothing_and_reads_back_only_results() {
    let (gpu, view) = (open(GpuOptions::default()), View::contiguous(&[9000, 12]).unwrap());
    let buffer = block_on(gpu.upload(&vec![1f32; 108_000])).unwrap();
    let once = |dispatches, bytes_read| Counts { dispatches, submits: 1, waits: 1, bytes_read, ..Counts::default() };
    for (rung, dispatches) in [(Rung::ThreadPerOutput, 9), (Rung::BlockPerOutput, 1), (Rung::Stridelab, 2)] {
        for op in [Op::Var, Op::ArgMax, Op::LogSumExp] {
            let reduction = Reduction::new(op, view.clone()).axes(&[0]);
            let run = || drop(block_on(gpu.reduce_by(rung, &buffer, &reduction)).unwrap());
            assert_eq!(counts_of(&gpu, run), once(dispatches, 12 * 4), "{op} on {rung}");
        }
    }
    let copy = gpu.plan(&Job::copy(view, DType::F32, DType::F16, None).unwrap(), Tuning::default());
    let run = || drop(block_on(gpu.read_zip(&[&buffer], &copy, &Uninterrupted)).unwrap());
    assert_eq!(counts_of(&gpu, run), once(1, 108_000 * 2));
}

#[test]
fn a_timed_job_is_repeated_whole_so_that_no_part_stays_in_the_cache() {
    let (gpu, view) = (open(GpuOptions::default()), View::contiguous(&[4096, 8]).unwrap());
    let job = Job::new(view, Axes::from_iter([1]), Op::Sum, DType::F32, Params::default()).unwrap();
    let mut tuning = Tuning::default();
    tuning.gpu.limits = Some(GpuLimits { outputs: 1024, ..GpuLimits::USUAL });
    let plan = Plan::new(&job, Target::WebGpu, &tuning);
    let buffer = block_on(gpu.upload(&vec![1f32; 4096 * 8])).unwrap();
    let counts = counts_of(&gpu, || _ = block_on(gpu.repeat(&[&buffer], &plan, 3, &Uninterrupted)).unwrap());
    assert_eq!((counts.dispatches, counts.submits), (4 * 3, 1));
}

#[test]
fn a_long_sum_stays_accurate_on_every_rung() {
    let buffer = block_on(GPU.upload(&[0.1f32])).unwrap();
    let sum = Reduction::new(Op::Sum, View::new(&[3_000_001], &[0], 0).unwrap());
    for &rung in Rung::ALL {
        let total: Vec<f32> = block_on(GPU.reduce_by(rung, &buffer, &sum)).unwrap().into_vec().unwrap();
        assert!((f64::from(total[0]) / 300_000.1 - 1.0).abs() < 5e-6, "{rung}: {total:?}");
    }
}

#[test]
fn results_are_finished_at_the_ends_of_their_range() {
    let (tiny, inf) = (2f32.powi(-70), f32::INFINITY);
    for (op, data, wanted) in [
        (Op::Min, vec![0.0, 3.0], 0.0),
        (Op::Prod, vec![tiny, -tiny], -f32::from_bits(1 << 9)),
        (Op::Prod, vec![tiny; 3], 0.0),
        (Op::Prod, vec![-f32::from_bits(3), 1.0 / tiny, 1.0 / tiny], -3.0 / 512.0),
        (Op::Prod, vec![-1e30, 1e30], -inf),
        (Op::Mean, vec![inf, 1.0], inf),
        (Op::Norm2, vec![0.0, 0.0], 0.0),
        (Op::LogEntropy, vec![1.0], -inf),
        (Op::LogSumExp, vec![-inf, -inf], -inf),
        (Op::NanMean, vec![f32::NAN], f32::NAN),
    ] {
        let result = block_on(GPU.reduce(&block_on(GPU.upload(&data)).unwrap(), &Reduction::of(op))).unwrap();
        assert_eq!(result.into_vec::<f32>().unwrap()[0].to_bits(), wanted.to_bits(), "{op} of {data:?}");
    }
}

#[test]
fn a_refused_shader_is_unsupported_and_the_device_lives_on() {
    let rewrite: fn(String) -> String = |source| source.replace("return finish_square_root(bits);", "return nonsense;");
    let gpu = open(GpuOptions { rewrite: Some(rewrite), ..GpuOptions::default() });
    let buffer = block_on(gpu.upload(&[3f32, 4.0])).unwrap();
    let error = block_on(gpu.reduce(&buffer, &Reduction::of(Op::Norm2))).unwrap_err();
    assert!(error.code() == ErrorCode::Unsupported && error.to_string().contains("nonsense"), "{error}");
    assert_eq!(block_on(gpu.reduce(&buffer, &Reduction::of(Op::Sum))).unwrap().values, Values::F32(vec![7.0]));
}

#[test]
fn a_time_says_which_clock_it_is_by() {
    let job =
        Job::new(View::contiguous(&[4096]).unwrap(), Axes::from_iter([0]), Op::Sum, DType::F32, Params::default());
    for no_timestamps in [false, true] {
        let (gpu, clock) = (open(GpuOptions { no_timestamps, ..GpuOptions::default() }), Clock::start());
        let (buffer, plan) =
            (block_on(gpu.upload(&[1f32; 4096])).unwrap(), gpu.plan(job.as_ref().unwrap(), Tuning::default()));
        let time = block_on(time_kernel(&gpu, &[&buffer], &plan, 0.0, &clock)).unwrap();
        assert!(time.by_timestamps != no_timestamps && time.timing.median > 0.0, "{time:?}");
        assert!(block_on(gpu_ceiling(&gpu, 0.0, &clock)).unwrap().is_normal());
    }
}

#[test]
fn the_trial_passes_here_and_names_what_a_faulty_driver_gets_wrong() {
    let verdict = block_on(check_cases(&GPU, &Uninterrupted)).unwrap();
    assert!(verdict.cases > 400 && verdict.failures.is_empty(), "{verdict}");
    let table = block_on(benchmark(&GPU, 64 << 20, &Clock::start())).unwrap();
    assert!(
        table.contains("| columns | block_per_output | 32 | 12% | 1048576 |") && !table.contains("WRONG"),
        "{table}"
    );
    assert_eq!(table.contains("GB/s"), !GPU.is_software());

    // As a compiler that reorders float arithmetic might have it.
    let rewrite: fn(String) -> String = |source| {
        let reordered = "number(bits_of(number(b.y) + number(b.z)) | params.zero) - number(bits_of(number(a.y) + number(a.z)) | params.zero)";
        source.replace("between_pivots + (number(b.z) - number(a.z))", reordered)
    };
    let faulty = open(GpuOptions { rewrite: Some(rewrite), ..GpuOptions::default() });
    let report = block_on(check_cases(&faulty, &Uninterrupted)).unwrap().to_string();
    assert!(report.contains("on a small spread about a large mean, by stridelab: off by"), "{report}");
}
