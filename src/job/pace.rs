//! Lets a long run stop for breath. Kernels are `async`, so a pause keeps their place with no bookkeeping.

use std::cell::Cell;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use super::storage::Storage;
use super::values::Values;
use crate::error::Result;
use crate::ops::DType;

pub type Task<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// Whoever runs a job.
pub trait Host {
    /// Whether the run should pause now, with this many of its elements done.
    fn wants_pause(&self, done: u64) -> bool;

    /// Resolves when the run may go on, or with the error that ends it.
    fn pause(&self) -> Task<'_, ()>;

    /// Milliseconds on a clock that stands still during pauses.
    fn now(&self) -> f64;

    /// An earlier result that may be overwritten, which saves zeroing a new one.
    fn spare_result(&self) -> Option<Values> {
        None
    }

    /// The same for a zip: a buffer of this type and length that holds anything.
    fn spare_buffer(&self, _dtype: DType, _length: u64) -> Option<Storage> {
        None
    }

    /// Work of the host's own that only this thread can do. It is called once the other threads are under way.
    fn meanwhile(&self) {}
}

/// A host that never pauses and keeps no time.
pub struct Uninterrupted;

impl Host for Uninterrupted {
    fn wants_pause(&self, _: u64) -> bool {
        false
    }

    fn pause(&self) -> Task<'_, ()> {
        Box::pin(async { Ok(()) })
    }

    fn now(&self) -> f64 {
        0.0
    }
}

/// Completes a future that waits for nothing outside itself.
pub fn finish_now<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return value;
        }
    }
}

/// Counts elements, and asks the host only once in every `interval` of them.
pub struct Pace<'a> {
    pub host: &'a dyn Host,
    pub interval: u64,
    done: Cell<u64>,
    next_question: Cell<u64>,
}

impl<'a> Pace<'a> {
    pub fn new(host: &'a dyn Host, interval: u64) -> Self {
        Self { host, interval, done: Cell::new(0), next_question: Cell::new(interval) }
    }

    /// Notes more elements as done, and says whether to pause.
    #[inline]
    pub fn is_due_after(&self, elements: u64) -> bool {
        let done = self.done.get() + elements;
        self.done.set(done);
        if done < self.next_question.get() {
            return false;
        }
        self.next_question.set(done + self.interval);
        self.host.wants_pause(done)
    }
}
