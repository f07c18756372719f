//! A walk on screen is the real traversal: it reads every element once and ends in the backend's own result.

use proptest::prelude::*;
use stridelab::gpu::shader::check_type;
use stridelab::job::{Job, Params};
use stridelab::layout::Axes;
use stridelab::ops::Number;
use stridelab::plan::{Plan, Target, Tuning};
use stridelab::trace::Trace;
use stridelab::walk::{Combining, Element, Event, Reading, Running};
use stridelab::{DType, Op, View};

use crate::generate::{mixes_lanes, narrow_layouts, samples, seeded, tunings};

fn reads(trace: &Trace, rescans: bool) -> impl Iterator<Item = Element> {
    trace.steps.iter().flat_map(move |step| match &step.event {
        Event::Read { how, elements, .. } if (*how == Reading::Rescan) == rescans => elements.clone(),
        _ => Vec::new(),
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_trace_reads_each_element_once_and_ends_in_the_result(sample in samples(DType::ALL, 500), tuning in tunings()) {
        let (job, buffer) = (&sample.job, sample.buffer());
        let element = |flat| job.element(&job.coordinates(flat / job.depth, flat % job.depth));
        let everything: Vec<Element> = (0..job.view.count()).map(element).collect();
        for &walker in Target::ALL {
            let trace = Trace::record(&Plan::new(job, walker, &tuning), &[&|offset| sample.value_at(offset)], usize::MAX);
            let mut read: Vec<Element> = reads(&trace, false).collect();
            read.sort_by_key(|element| (element.output, element.index));
            prop_assert!(trace.complete && read == everything, "{walker} read {read:?}");

            let mut again: Vec<_> = reads(&trace, true).map(|element| (element.output, element.index)).collect();
            let rescanned = again.len();
            again.sort_unstable();
            again.dedup();
            prop_assert!(again.len() == rescanned && (rescanned == 0 || job.recipe().fold.is_indexed()));

            if walker == Target::WebGpu && check_type(job.dtype).is_err() {
                // It has no results for this type, only steps.
                continue;
            }
            let mut written: Vec<_> = trace.written(usize::MAX).collect();
            written.sort_by_key(|(output, _)| *output);
            let result = sample.run(&buffer, if walker == Target::WebGpu { Target::Naive } else { walker }, &tuning);
            prop_assert_eq!(written.len(), result.numbers().len());
            for ((output, traced), (at, real)) in written.into_iter().zip((0..).zip(result.numbers())) {
                let close = walker == Target::WebGpu && (traced.to_f64() - real.to_f64()).abs() < 1e-5 * real.to_f64().abs();
                prop_assert!(output == at && (traced == real || close), "{walker} wrote {traced} to {output}, not {real}");
            }
        }
    }
}

fn mixing() -> Tuning {
    Tuning::walk_v1(100, 1).with_mixed_lanes()
}

fn mixed_argmaxes() -> impl Strategy<Value = Job> {
    narrow_layouts(600)
        .prop_map(|(view, axes)| Job::new(view, axes, Op::ArgMax, DType::I32, Params::default()).unwrap())
        .prop_filter("unmixed", |job| mixes_lanes(job, &mixing()))
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_mixed_lane_shows_its_own_element_and_index(job in mixed_argmaxes()) {
        let value_at = |offset: i64| Number::Int(offset * 7 % 101);
        for step in Trace::record(&Plan::new(&job, Target::Simd, &mixing()), &[&value_at], usize::MAX).steps {
            let (outputs, states) = match step.event {
                Event::Read { how: Reading::Across | Reading::Tail, elements, states } => (elements.iter().map(|element| element.output).collect(), states),
                Event::Combine { what: Combining::Spill, outputs, parts, .. } => (outputs, parts),
                _ => continue,
            };
            for (output, state) in outputs.into_iter().zip(states) {
                let Running::Winner { value, index } = state else { panic!("{state:?} is no winner") };
                prop_assert_eq!(value_at(job.view.offset_of(&job.coordinates(output, index as u64))), value);
            }
        }
    }
}

#[test]
fn rows_and_lanes_that_are_spread_apart_show_their_own_elements() {
    for (shape, axis, op) in [([9, 1030], 0, Op::Max), ([301, 21], 1, Op::ArgMax)] {
        let view = View::contiguous(&shape).unwrap();
        let job = Job::new(view, Axes::from_iter([axis]), op, DType::I32, Params::default()).unwrap();
        let trace = Trace::record(&Plan::new(&job, Target::Simd, &Tuning::default()), &[&Number::Int], usize::MAX);
        let mut read: Vec<Element> = reads(&trace, false).collect();
        assert!(read.iter().all(|&element| element == job.element(&job.coordinates(element.output, element.index))));
        let second_row = read.iter().find(|element| element.index > 0).unwrap();
        assert!(read[1].output > 1 || second_row.index > 1, "{shape:?} is not spread");
        read.sort_by_key(|element| element.offset);
        assert!(read.iter().map(|element| element.offset).eq(0..job.view.count() as i64));
    }
}

#[test]
fn a_trillion_elements_are_walked_with_no_buffer() {
    let view = View::new(&[1_000_000, 1_000_000], &[-1, -1_000_000], 0).unwrap().at_lowest_offset();
    for axes in [vec![], vec![0], vec![1], vec![0, 1]] {
        let job = Job::new(view.clone(), Axes::from_iter(axes), Op::ArgMax, DType::F64, Params::default()).unwrap();
        for &walker in Target::ALL {
            let value_at = |offset: i64| Number::Float((offset % 1000) as f64);
            let trace = Trace::record(&Plan::new(&job, walker, &Tuning::walk_v1(view.count(), 3)), &[&value_at], 300);
            assert!(!trace.complete && trace.steps.len() == 300, "{walker}");
            assert!(
                reads(&trace, false)
                    .all(|element| element == job.element(&job.coordinates(element.output, element.index)))
            );
            for step in &trace.steps {
                // A winner's index is whole, although a run keeps only 32 bits of it.
                if let Event::Read { elements, states, .. } = &step.event
                    && let Running::Winner { value, index } = states[0]
                {
                    assert_eq!(
                        value_at(view.offset_of(&job.coordinates(elements[0].output, index as u64))),
                        value,
                        "{walker}"
                    );
                }
            }
        }
    }
}

#[test]
fn threads_work_side_by_side_and_merge_in_order() {
    let job = Job::new(View::contiguous(&[96]).unwrap(), Axes::from_iter([0]), Op::Sum, DType::F32, Params::default())
        .unwrap();
    let trace =
        Trace::record(&Plan::new(&job, Target::Threads, &Tuning::walk_v1(96, 3)), &[&|_| Number::Float(1.0)], 1000);
    let opening: Vec<_> = trace.steps[..3].iter().map(|step| (step.tick, step.thread, step.group)).collect();
    assert_eq!(opening, [(0, 0, 0), (0, 1, 1), (0, 2, 2)]);
    let totals = trace.steps.iter().filter_map(|step| match &step.event {
        Event::Combine { what: Combining::Chunks { .. }, results, .. } => Some(results[0]),
        _ => None,
    });
    assert!(totals.eq((1..=6).map(|pieces| Running::Sum(Number::Float(f64::from(pieces * 16))))));
}

#[test]
fn each_switch_changes_the_walk_of_the_backends_that_it_names() {
    use stridelab::plan::Switch::*;
    let view = View::contiguous(&[3, 4, 8]).unwrap();
    let job = Job::new(view, Axes::from_iter([0, 1]), Op::Sum, DType::F16, Params::default()).unwrap();
    let walk = |walker, off| {
        let tuning = Tuning { off, ..Tuning::walk_v1(96, 1) };
        Trace::record(&Plan::new(&job, walker, &tuning), &[&|_| Number::Float(1025.0)], usize::MAX)
    };
    let effects = [
        (Target::Odometer, vec![Squash, PlainRun, Block4, BlockedSum]),
        (Target::Simd, vec![Squash, Reorder, BlockedSum]),
        (Target::Naive, vec![BlockedSum]),
        (Target::WebGpu, vec![Reorder]),
    ];
    for (walker, switches) in effects {
        for switch in switches {
            assert!(walk(walker, vec![switch]) != walk(walker, Vec::new()), "{switch} does nothing to {walker}");
        }
    }
}
