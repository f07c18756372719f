//! A walk on screen is the real traversal: it reads every element once and ends in the backend's own result.

use proptest::prelude::*;
use stridelab::internals::{
    Axes, Combining, Event, Number, Params, Problem, Reading, Running, Spot, Trace, Tuning, Walker,
};
use stridelab::{Backend, DType, Op, View};

use crate::generate::{mixes_lanes, narrow_layouts, samples, seeded, tunings};

fn reads(trace: &Trace, rescans: bool) -> impl Iterator<Item = Spot> {
    trace.steps.iter().flat_map(move |step| match &step.event {
        Event::Read { how, spots, .. } if (*how == Reading::Rescan) == rescans => spots.clone(),
        _ => Vec::new(),
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_trace_reads_each_element_once_and_ends_in_the_result(sample in samples(DType::ALL, 500), tuning in tunings()) {
        let (problem, buffer) = (&sample.problem, sample.buffer());
        let spot = |flat| problem.spot(&problem.coordinates(flat / problem.depth, flat % problem.depth));
        let everything: Vec<Spot> = (0..problem.view.count()).map(spot).collect();
        for &walker in Walker::ALL {
            let trace = Trace::record(problem, walker, &tuning, &|offset| sample.element(offset), usize::MAX);
            let mut read: Vec<Spot> = reads(&trace, false).collect();
            read.sort_by_key(|spot| (spot.output, spot.index));
            prop_assert!(trace.complete && read == everything, "{walker} read {read:?}");

            let mut again: Vec<_> = reads(&trace, true).map(|spot| (spot.output, spot.index)).collect();
            let rescanned = again.len();
            again.sort_unstable();
            again.dedup();
            prop_assert!(again.len() == rescanned && (rescanned == 0 || problem.recipe().fold.is_indexed()));

            let mut written: Vec<_> = trace.written(usize::MAX).collect();
            written.sort_by_key(|(output, _)| *output);
            let result = sample.run(&buffer, walker.backend().unwrap_or(Backend::Naive), &tuning);
            prop_assert_eq!(written.len(), result.numbers().len());
            for ((output, traced), (at, real)) in written.into_iter().zip((0..).zip(result.numbers())) {
                let close = walker == Walker::WebGpu && (traced.to_f64() - real.to_f64()).abs() < 1e-5 * real.to_f64().abs();
                prop_assert!(output == at && (traced == real || close), "{walker} wrote {traced} to {output}, not {real}");
            }
        }
    }
}

fn mixing() -> Tuning {
    Tuning::for_walking(100, 1).with_mixed_lanes()
}

fn mixed_argmaxes() -> impl Strategy<Value = Problem> {
    narrow_layouts(600)
        .prop_map(|(view, axes)| Problem::new(view, axes, Op::ArgMax, DType::I32, Params::default()).unwrap())
        .prop_filter("unmixed", |problem| mixes_lanes(problem, &mixing()))
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_mixed_lane_shows_its_own_element_and_index(problem in mixed_argmaxes()) {
        let element = |offset: i64| Number::Int(offset * 7 % 101);
        for step in Trace::record(&problem, Walker::Simd, &mixing(), &element, usize::MAX).steps {
            let (outputs, states) = match step.event {
                Event::Read { how: Reading::Across | Reading::Tail, spots, states } => (spots.iter().map(|spot| spot.output).collect(), states),
                Event::Combine { what: Combining::Spill, outputs, parts, .. } => (outputs, parts),
                _ => continue,
            };
            for (output, state) in outputs.into_iter().zip(states) {
                let Running::Winner { value, index } = state else { panic!("{state:?} is no winner") };
                prop_assert_eq!(element(problem.view.offset_of(&problem.coordinates(output, index as u64))), value);
            }
        }
    }
}

#[test]
fn rows_and_lanes_that_are_spread_apart_show_their_own_elements() {
    for (shape, axis, op) in [([9, 1030], 0, Op::Max), ([301, 21], 1, Op::ArgMax)] {
        let view = View::contiguous(&shape).unwrap();
        let problem = Problem::new(view, Axes::from_iter([axis]), op, DType::I32, Params::default()).unwrap();
        let trace = Trace::record(&problem, Walker::Simd, &Tuning::default(), &Number::Int, usize::MAX);
        let mut read: Vec<Spot> = reads(&trace, false).collect();
        assert!(read.iter().all(|&spot| spot == problem.spot(&problem.coordinates(spot.output, spot.index))));
        let second_row = read.iter().find(|spot| spot.index > 0).unwrap();
        assert!(read[1].output > 1 || second_row.index > 1, "{shape:?} is not spread");
        read.sort_by_key(|spot| spot.offset);
        assert!(read.iter().map(|spot| spot.offset).eq(0..problem.view.count() as i64));
    }
}

#[test]
fn a_trillion_elements_are_walked_with_no_buffer() {
    let view = View::new(&[1_000_000, 1_000_000], &[-1, -1_000_000], 0).unwrap().at_lowest_offset();
    for axes in [vec![], vec![0], vec![1], vec![0, 1]] {
        let problem =
            Problem::new(view.clone(), Axes::from_iter(axes), Op::ArgMax, DType::F64, Params::default()).unwrap();
        for &walker in Walker::ALL {
            let element = |offset: i64| Number::Float((offset % 1000) as f64);
            let trace = Trace::record(&problem, walker, &Tuning::for_walking(view.count(), 3), &element, 300);
            assert!(!trace.complete && trace.steps.len() == 300, "{walker}");
            assert!(
                reads(&trace, false).all(|spot| spot == problem.spot(&problem.coordinates(spot.output, spot.index)))
            );
            for step in &trace.steps {
                // A winner's index is shown whole, although the kernels keep 32 bits of it.
                if let Event::Read { spots, states, .. } = &step.event
                    && let Running::Winner { value, index } = states[0]
                {
                    assert_eq!(
                        element(view.offset_of(&problem.coordinates(spots[0].output, index as u64))),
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
    let problem =
        Problem::new(View::contiguous(&[96]).unwrap(), Axes::from_iter([0]), Op::Sum, DType::F32, Params::default())
            .unwrap();
    let trace = Trace::record(&problem, Walker::Threads, &Tuning::for_walking(96, 3), &|_| Number::Float(1.0), 1000);
    let opening: Vec<_> = trace.steps[..3].iter().map(|step| (step.tick, step.thread, step.group)).collect();
    assert_eq!(opening, [(0, 0, 0), (0, 1, 1), (0, 2, 2)]);
    let totals = trace.steps.iter().filter_map(|step| match &step.event {
        Event::Combine { what: Combining::Pieces { .. }, results, .. } => Some(results[0]),
        _ => None,
    });
    assert!(totals.eq((1..=6).map(|pieces| Running::Sum(Number::Float(f64::from(pieces * 16))))));
}

#[test]
fn each_switch_changes_the_walk_of_the_backends_that_it_names() {
    use stridelab::internals::Switch::*;
    let view = View::contiguous(&[3, 4, 8]).unwrap();
    let problem = Problem::new(view, Axes::from_iter([0, 1]), Op::Sum, DType::F16, Params::default()).unwrap();
    let walk = |walker, off| {
        let tuning = Tuning { off, ..Tuning::for_walking(96, 1) };
        Trace::record(&problem, walker, &tuning, &|_| Number::Float(1025.0), usize::MAX)
    };
    let effects = [
        (Walker::Odometer, vec![Squash, PlainRun, Block4, BlockedSum]),
        (Walker::Simd, vec![Squash, Reorder, BlockedSum]),
        (Walker::Naive, vec![BlockedSum]),
        (Walker::WebGpu, vec![Reorder]),
    ];
    for (walker, switches) in effects {
        for switch in switches {
            assert!(walk(walker, vec![switch]) != walk(walker, Vec::new()), "{switch} does nothing to {walker}");
        }
    }
}
