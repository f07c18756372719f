//! A host that tells the time and never pauses a job.

use std::time::Instant;

use stridelab::job::{Host, Task, Uninterrupted};

pub struct Clock(Instant);

impl Clock {
    pub fn start() -> Self {
        Self(Instant::now())
    }
}

impl Host for Clock {
    fn wants_pause(&self, _: u64) -> bool {
        false
    }

    fn pause(&self) -> Task<'_, ()> {
        Uninterrupted.pause()
    }

    fn now(&self) -> f64 {
        self.0.elapsed().as_secs_f64() * 1e3
    }
}
