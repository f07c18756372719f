//! Rayon's pool on Web Workers, which `js/pool.js` starts. `wasm-bindgen-rayon` would start them from `blob:` URLs,
//! which many hosts forbid, and it does not hear of one that fails.

use std::sync::{Condvar, Mutex, PoisonError};

use rayon::{ThreadBuilder, ThreadPoolBuilder};
use wasm_bindgen::prelude::*;

/// The threads that rayon has asked for and no worker has taken yet.
static WANTED: Mutex<Vec<ThreadBuilder>> = Mutex::new(Vec::new());
static ASKED: Condvar = Condvar::new();

/// What a worker needs to join this instance.
#[wasm_bindgen(js_name = moduleAndMemory)]
pub fn module_and_memory() -> Vec<JsValue> {
    vec![wasm_bindgen::module(), wasm_bindgen::memory()]
}

/// Blocks until that many workers are in `run_pool_thread`.
#[wasm_bindgen(js_name = buildPool)]
pub fn build_pool(threads: usize) -> Result<(), JsError> {
    let ask = |thread| {
        WANTED.lock().unwrap_or_else(PoisonError::into_inner).push(thread);
        ASKED.notify_one();
        Ok(())
    };
    Ok(ThreadPoolBuilder::new().num_threads(threads).spawn_handler(ask).build_global()?)
}

/// Makes this worker one of the pool's threads, for as long as it lives.
#[wasm_bindgen(js_name = runPoolThread)]
pub fn run_pool_thread() {
    let wanted = WANTED.lock().unwrap_or_else(PoisonError::into_inner);
    let thread = ASKED.wait_while(wanted, |wanted| wanted.is_empty()).unwrap_or_else(PoisonError::into_inner).pop();
    if let Some(thread) = thread {
        thread.run();
    }
}
