//! Every backend, and every walk, against the oracle.

use std::collections::{BTreeMap, BTreeSet};

use pollster::block_on;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use stridelab::job::{Job, Uninterrupted, finish_now};
use stridelab::plan::zip::{Load, Prefetch, ZipKernel, ZipMethod};
use stridelab::plan::{Method, Plan, Switch, Target, Tuning};
use stridelab::trace::Trace;
use stridelab::{Binary, DType, View, cpu};

use super::samples::{as_value, inputs, is_same, run_tunings, zips};
use crate::generate::{are_close, seeded, tunings};
use crate::gpu::{CRAMPED, DTYPES, GPU};
use crate::oracle::Value;

proptest! {
    #![proptest_config(seeded(1200))]

    #[test]
    fn the_cpu_agrees_with_the_oracle(zip in zips(DType::ALL, 12_000), tuning in run_tunings()) {
        let (buffers, mut reduced) = (zip.buffers(), Vec::new());
        for target in [Target::Naive, Target::Odometer, Target::Simd, Target::Threads] {
            let plan = Plan::new(&zip.job, target, &tuning);
            if zip.job.is_fused() {
                reduced.push(finish_now(cpu::run(&plan, inputs(&buffers), &Uninterrupted)).unwrap());
            } else {
                zip.assert_stored(&finish_now(cpu::run_zip(&plan, inputs(&buffers), &Uninterrupted)).unwrap(), 0.0, target.name());
            }
        }
        if let [.., simd, threads] = reduced.as_slice() {
            let expected = zip.results();
            prop_assert_eq!(reduced.iter().position(|values| !are_close(values, &expected)), None, "{:?} for {:?}", simd, expected);
            prop_assert!(simd.as_data().bytes() == threads.as_data().bytes());
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_gpu_agrees_with_the_oracle(zip in zips(DTYPES, 12_000), tuning in tunings(), cramped in prop::bool::weighted(0.4)) {
        let gpu = if cramped { &*CRAMPED } else { &*GPU };
        let buffers: Vec<_> = zip.buffers().iter().map(|buffer| block_on(gpu.upload(buffer)).unwrap()).collect();
        let (buffers, plan) = (Vec::from_iter(&buffers), gpu.plan(&zip.job, tuning));
        // WGSL may round a quotient a few places off.
        let divides = zip.job.second.as_ref().is_some_and(|second| second.op == Binary::Divide);
        if zip.job.is_fused() {
            prop_assume!(!divides);
            prop_assert!(are_close(&block_on(gpu.run(&buffers, &plan, &Uninterrupted)).unwrap().0, &zip.results()));
        } else {
            let (result, _) = block_on(gpu.run_zip(&buffers, &plan, &Uninterrupted)).unwrap();
            let slack = if !divides { 0.0 } else if zip.job.dtype == DType::F32 { 1e-6 } else { 1e-2 };
            zip.assert_stored(&block_on(gpu.read(&result)).unwrap(), slack, "webgpu");
        }
    }

    #[test]
    fn a_walk_writes_every_result_once(zip in zips(DType::ALL, 400), tuning in tunings(), target in prop::sample::select(Target::ALL)) {
        prop_assume!(target != Target::WebGpu || DTYPES.contains(&zip.job.input_type()));
        let mut tuning = tuning;
        tuning.zip = Tuning::walk_v1(1, 1).zip;
        let (plan, expected) = (Plan::new(&zip.job, target, &tuning), zip.results());
        let trace = Trace::record(&plan, &[&|at| zip.value_at(0, at), &|at| zip.value_at(1, at)], usize::MAX);
        let written: BTreeMap<_, _> = trace.written(usize::MAX).collect();
        prop_assert_eq!((written.len(), trace.written(usize::MAX).count()), (expected.len(), expected.len()));
        for (got, wanted) in written.into_values().map(as_value).zip(expected) {
            let is_near = matches!(wanted, Value::Float(_)) && (got.float() - wanted.float()).abs() <= 2e-4 * wanted.float().abs().max(1.0);
            prop_assert!(is_same(got, wanted, 0.0) || (zip.job.is_fused() && is_near), "{got:?} for {wanted:?}");
        }
    }
}

#[test]
fn the_samples_meet_every_load_in_every_size() {
    let (mut runner, strategy, mut met) =
        (TestRunner::new(seeded(0)), (zips(DType::ALL, 12_000), run_tunings()), BTreeSet::new());
    let mut prefetched = BTreeSet::new();
    for _ in 0..1200 {
        let (zip, tuning) = strategy.new_tree(&mut runner).unwrap().current();
        let plan = Plan::new(&zip.job, Target::Simd, &tuning);
        met.extend(plan.tiling().unwrap().loads.iter().map(|load| (zip.job.input_type().size(), load.value.name())));
        let is_backwards = |&place: &usize| plan.loops()[place].stride() < 0;
        prefetched.extend(plan.tiling().unwrap().prefetches[0].iter().map(|it| it.run.iter().any(is_backwards)));
    }
    assert_eq!(prefetched.len(), 2, "some prefetched runs go forwards, and some backwards");
    assert_eq!(met.len(), 4 * 6, "{met:?}");
}

fn copy(shape: &[u64], strides: &[i64], dtype: DType) -> Job {
    Job::copy(View::new(shape, strides, 0).unwrap(), dtype, dtype, None).unwrap()
}

#[test]
fn common_layouts_get_their_own_kernels() {
    let mut tuning = Tuning::default();
    tuning.zip.shuffles = true;
    let load =
        |job: &Job, tuning: &Tuning| Plan::new(job, Target::Simd, tuning).tiling().unwrap().loads[0].value.clone();
    let kernel = |job: &Job, tuning: &Tuning| match Plan::new(job, Target::WebGpu, tuning).method {
        Method::Zip(ZipMethod::Gpu(method)) => method.dispatch.kernel.value,
        other => panic!("{other:?}"),
    };
    let (transposed, untiled) =
        (copy(&[2048, 2048], &[1, 2048], DType::F32), Tuning { off: vec![Switch::Tiling], ..tuning.clone() });
    assert!(matches!(load(&transposed, &tuning), Load::Transpose(_)));
    assert_eq!(kernel(&transposed, &tuning), ZipKernel::Transpose { tiled: [true, false] });
    assert_eq!(kernel(&transposed, &untiled), ZipKernel::Run { width: 1 });
    assert_eq!(load(&transposed, &untiled), Load::Gather);
    for pixels in [copy(&[3, 1 << 20], &[1, 3], DType::U8), copy(&[1 << 20, 3], &[1, 1 << 20], DType::U8)] {
        assert!(matches!(load(&pixels, &tuning), Load::Shuffle(shuffle) if shuffle.terms == 3));
    }
    let stretched = copy(&[2048, 2048], &[1, 0], DType::F32);
    assert_eq!((load(&stretched, &tuning), kernel(&stretched, &tuning)), (Load::Splat, ZipKernel::Run { width: 4 }));
}

#[test]
fn only_large_inputs_that_are_read_in_jumps_are_prefetched() {
    let prefetch = |shape: &[u64], strides: &[i64], tuning: &Tuning| {
        Plan::new(&copy(shape, strides, DType::F32), Target::Simd, tuning).tiling().unwrap().prefetches[0].clone()
    };
    let timed = Tuning::default();
    assert_eq!(prefetch(&[2048, 2048], &[1, 2048], &timed), Some(Prefetch { run: vec![0], between: vec![1] }));
    let pixels = prefetch(&[2048, 2048, 3], &[3, 6144, 1], &timed);
    assert_eq!(pixels, Some(Prefetch { run: vec![2, 0], between: vec![1] }));
    assert_eq!(prefetch(&[512, 512], &[1, 512], &timed), None, "it fits a cache");
    assert_eq!(prefetch(&[2048, 2048], &[4096, 1], &timed), None, "it is read in place");
    assert_eq!(prefetch(&[1 << 20, 12], &[1, 1 << 20], &timed), None, "it is read in long streams");
    assert_eq!(prefetch(&[1 << 16], &[1000], &timed), None, "each element has a line of its own");
    assert_eq!(prefetch(&[2048, 2048], &[1, 2048], &Tuning::walk_v1(1, 1)), None);
}
