//! Lets the worker hear its messages during a long run, and keeps those pauses off the clock.

use std::cell::{Cell, RefCell};

use stridelab::job::{Host, Task};
use stridelab::{DType, ErrorCode, Storage, Values};
use wasm_bindgen::prelude::*;

/// Milliseconds of work between pauses.
const SLICE: f64 = 20.0;

/// A larger result is not kept for the next run to overwrite.
const SPARE_BYTES: usize = 64 << 20;
/// A smaller buffer would only push out one that is worth keeping.
const LEAST_SPARE_BYTES: usize = 64 << 10;

thread_local! {
    static SPARE: RefCell<Option<Values>> = const { RefCell::new(None) };
    static SPARE_BUFFER: RefCell<Option<Storage>> = const { RefCell::new(None) };
}

pub fn recycle(values: Values) {
    SPARE.set((values.as_data().bytes().len() <= SPARE_BYTES).then_some(values));
}

pub fn recycle_buffer(storage: Storage) {
    if (LEAST_SPARE_BYTES..=SPARE_BYTES).contains(&storage.bytes().len()) {
        SPARE_BUFFER.set(Some(storage));
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    /// One call in progress, as the worker sees it.
    pub type Call;

    /// Resolves to whether the call is still wanted, once waiting messages have been heard.
    #[wasm_bindgen(method)]
    async fn pause(this: &Call, done: f64) -> JsValue;
}

pub struct WorkerHost {
    call: Call,
    done: Cell<u64>,
    slice_start: Cell<f64>,
    paused: Cell<f64>,
    /// What to do while the pool works.
    pub errand: Cell<Option<Box<dyn FnOnce()>>>,
}

impl WorkerHost {
    pub fn new(call: Call) -> Self {
        Self {
            call,
            done: Cell::new(0),
            slice_start: Cell::new(now()),
            paused: Cell::new(0.0),
            errand: Cell::new(None),
        }
    }
}

impl Host for WorkerHost {
    fn wants_pause(&self, done: u64) -> bool {
        self.done.set(done);
        now() - self.slice_start.get() >= SLICE
    }

    fn pause(&self) -> Task<'_, ()> {
        Box::pin(async {
            let start = now();
            let wanted = self.call.pause(self.done.get() as f64).await.is_truthy();
            self.slice_start.set(now());
            self.paused.set(self.paused.get() + self.slice_start.get() - start);
            if wanted { Ok(()) } else { Err(ErrorCode::Cancelled.because("the run was cancelled")) }
        })
    }

    fn now(&self) -> f64 {
        now() - self.paused.get()
    }

    fn spare_result(&self) -> Option<Values> {
        SPARE.take()
    }

    fn spare_buffer(&self, dtype: DType, length: u64) -> Option<Storage> {
        if length * (dtype.size() as u64) < LEAST_SPARE_BYTES as u64 {
            return None;
        }
        SPARE_BUFFER.take()?.reused(dtype, length)
    }

    fn meanwhile(&self) {
        if let Some(errand) = self.errand.take() {
            errand();
        }
    }
}
