//! The clock that every library gets. `with_numpy.py` keeps to the same rule.

use std::hint::black_box;
use std::time::Instant;

pub const CALLS: usize = 9;
pub const BUDGET_SECONDS: f64 = 0.3;

/// One way to do a job: how long it takes, and what it gives.
pub struct Timed {
    pub seconds: f64,
    pub answer: Vec<f64>,
}

/// The median seconds of a call, and the last result.
pub fn median<R>(call: impl Fn() -> R) -> (f64, R) {
    let mut times = Vec::with_capacity(CALLS);
    loop {
        let began = Instant::now();
        let result = black_box(black_box(&call)());
        times.push(began.elapsed().as_secs_f64());
        if times.len() == CALLS || times.iter().sum::<f64>() > BUDGET_SECONDS {
            times.sort_by(f64::total_cmp);
            return (times[(times.len() - 1) / 2], result);
        }
    }
}

pub fn time<R: Into<f64>>(call: impl Fn() -> Vec<R>) -> Timed {
    let (seconds, result) = median(call);
    Timed { seconds, answer: result.into_iter().map(Into::into).collect() }
}
