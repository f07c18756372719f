//! The race's timing, on a clock that the test winds.

use std::cell::Cell;

use stridelab::internals::{
    Budget, Contents, Fill, Host, Number, Sampled, Task, Uninterrupted, compare, finish_now, sample,
};
use stridelab::{Backend, DType, Op, Reduction, Values, View};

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

#[test]
fn a_wrong_result_does_not_pass_the_check() {
    assert!(compare(&Values::F32(vec![f32::NAN, 1000.01]), &Values::F32(vec![f32::NAN, 1000.0])).agrees);
    assert!(!compare(&Values::F32(vec![f32::NAN]), &Values::F32(vec![1.0])).agrees);
    assert!(!compare(&Values::F32(vec![1001.0]), &Values::F32(vec![1000.0])).agrees);
    assert!(!compare(&Values::I64(vec![1 << 60]), &Values::I64(vec![(1 << 60) + 1])).agrees);
    assert!(!compare(&Values::I32(vec![]), &Values::I32(vec![0])).agrees);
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
