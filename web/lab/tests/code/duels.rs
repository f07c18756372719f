use stridelab::plan::Target;
use stridelab_lab::race::why::why;
use stridelab_lab::race::{Contender, Duel, Heat, Machine, Outcome, Setup, Timed};
use stridelab_lab::state::State;

use crate::programs::opened;

fn heat(setup: &Setup, median: f64) -> Heat {
    let timed = Timed { median, fastest: median, slowest: median, samples: 3, check: None, gpu: None };
    let outcomes = Duel::BACKENDS.map(|backend| (Contender::Backend(backend), Outcome::Timed(timed)));
    let machine = Machine { browser: String::new(), threads: 1, adapter: None, software_adapter: false };
    Heat::new(setup.clone(), machine, outcomes.into())
}

#[test]
fn a_line_takes_the_time_of_all_its_calls_at_one_size() {
    let state =
        State { against: Some(2), ..opened("x = np.ones((8, 8), np.float32)\na = x.T.copy().sum(1)\nb = x.sum(0)") };
    let mut duel = Duel::new(&state).unwrap().unwrap();
    assert!(duel.0.iter().flat_map(|side| &side.calls).all(|call| call.subject.shape() == [4096, 4096]));
    duel.0.iter_mut().for_each(|side| side.heats = side.calls.iter().map(|call| heat(call, 5.0)).collect());
    let (headline, detail) = duel.headline(false);
    assert_eq!(headline, "On the odometer, line 3 is 2.0× as fast as line 2.");
    assert!(detail.starts_with("In line 3 it jumps 16 KiB at each step; in line 2 it makes 2 passes."), "{detail}");
    assert!(Duel::new(&State { against: Some(1), ..state.clone() }).unwrap().is_err());
    assert!(Duel::new(&State { against: Some(3), ..state }).is_none());
}

#[test]
fn the_reason_for_a_win_comes_from_the_plans() {
    for (layout, said) in [
        ("shape=4096,4096&axes=0", "jumps 16 KiB at each step, while simd goes along memory a vector at a time."),
        ("shape=4096,4096&axes=1", "takes runs of 4,096 elements one by one, while simd takes a vector at a time."),
        ("shape=100000,3&axes=1", "ends its inner loop every 3 elements, while simd takes a vector at a time."),
        (
            "shape=100000&strides=32&dtype=f64",
            "jumps 256 bytes at each step, while simd jumps too, but gathers the elements into vectors.",
        ),
    ] {
        let setup = Setup::new(&State::from_address(&format!("{layout}&op=sum")).unwrap());
        assert_eq!(why(&setup, Target::Simd).unwrap(), format!("The odometer {said}"));
    }
}
