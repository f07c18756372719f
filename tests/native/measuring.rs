//! The race's timing, on a clock that the test winds.

use std::cell::Cell;

use stridelab::job::{Contents, Fill, Host, Job, Params, Task, Uninterrupted, finish_now};
use stridelab::layout::Axes;
use stridelab::measure::{Budget, Reference, Sampled, sample};
use stridelab::ops::Number;
use stridelab::{Backend, DType, Data, Op, Reduction, Values, View};

#[derive(Default)]
struct Clock(Cell<f64>);

impl Host for Clock {
    fn wants_pause(&self, _: u64) -> bool {
        false
    }

    fn pause(&self) -> Task<'_, ()> {
        Box::pin(async { Ok(()) })
    }

    fn now(&self) -> f64 {
        self.0.get()
    }
}

const BUDGET: Budget = Budget { batch: 10.0, total: 100.0, run: 1000.0 };

#[test]
fn the_warm_up_is_left_out_and_quick_runs_are_batched() {
    let (clock, mut runs) = (Clock::default(), 0);
    let run = async |_: &dyn Host| {
        clock.0.set(clock.now() + if runs == 0 { 50.0 } else { 0.5 });
        runs += 1;
        Ok(())
    };
    let Ok(Sampled::Timed { timing, .. }) = finish_now(sample(&clock, BUDGET, run, drop)) else { panic!() };
    assert_eq!((timing.median, timing.slowest, timing.samples, runs), (0.5, 0.5, 5, 101));
}

#[test]
fn a_run_past_its_budget_is_stopped_and_says_how_far_it_got() {
    let clock = Clock::default();
    let endless = async |host: &dyn Host| {
        for done in 1.. {
            clock.0.set(clock.now() + 100.0);
            if host.wants_pause(done) {
                host.pause().await?;
            }
        }
        Ok(())
    };
    assert!(matches!(
        finish_now(sample(&clock, BUDGET, endless, drop)),
        Ok(Sampled::OverBudget { after: 1100.0, done: 11 })
    ));
}

fn passes<'a>(op: Op, data: impl Into<Data<'a>>, values: Values) -> bool {
    let data = data.into();
    let view = View::contiguous(&[data.length()]).unwrap();
    let right = Reduction::new(op, view.clone()).run(data, Backend::Naive).unwrap().values;
    let job = Job::new(view, Axes::from_iter([0]), op, data.dtype(), Params::default()).unwrap();
    finish_now(Reference::new(right, &job, data.into(), &Uninterrupted)).unwrap().compare(&values).agrees
}

#[test]
fn a_wrong_result_does_not_pass_the_check() {
    assert!(passes(Op::Sum, &[f32::NAN], Values::F32(vec![f32::NAN])));
    assert!(passes(Op::Sum, &[1000f32], Values::F32(vec![1000.01])));
    assert!(!passes(Op::Sum, &[1f32], Values::F32(vec![f32::NAN])));
    assert!(!passes(Op::Sum, &[1000f32], Values::F32(vec![1001.0])));
    assert!(!passes(Op::Sum, &[(1i64 << 60) + 1], Values::I64(vec![1 << 60])));
    assert!(!passes(Op::ArgMax, &[1f32], Values::I32(vec![])));
}

#[test]
fn the_tolerance_goes_by_the_size_of_the_terms() {
    assert!(passes(Op::Sum, &[16_777_216f32, 1.0, 1.0, -16_777_216.0], Values::F32(vec![0.0])));
    assert!(!passes(Op::Sum, &[1e-9f32, 2e-9], Values::F32(vec![0.0])));
    assert!(!passes(Op::Var, &[1e-3f32, 2e-3], Values::F32(vec![0.0])));
    assert!(!passes(Op::Sum, &[3e38f32, -3e38], Values::F32(vec![1e38])));
}

#[test]
fn the_raced_buffer_holds_what_is_drawn() {
    for (&dtype, &fill) in DType::ALL.iter().flat_map(|dtype| Fill::ALL.iter().map(move |fill| (dtype, fill))) {
        let contents = Contents { typed: vec![(5, Number::Int(1))], ..Contents::new(fill, 7, dtype) };
        let storage = finish_now(contents.store(3000, &Uninterrupted)).unwrap();
        let each = Reduction::new(Op::Max, View::contiguous(&[3000]).unwrap()).axes(&[]);
        let stored = each.run(&*storage, Backend::Naive).unwrap().values;
        for (offset, value) in (0..).zip(stored.numbers()) {
            assert_eq!(value.to_string(), contents.at(offset).to_string(), "{fill} {dtype} at {offset}");
        }
    }
}
