//! Loops that take too long for the page's own thread. `worker.js` is the caller.

use stridelab::code::Stop;
use stridelab::code::routine::{Compiled, IMPORTS, Stepper};
use stridelab::trace::CacheModel;
use stridelab_lab::race::{Timed, race_loops};
use stridelab_lab::sentences::code::tally::Tally;
use stridelab_protocol::Failure;
use wasm_bindgen::prelude::*;

use crate::json::json;

#[wasm_bindgen]
extern "C" {
    pub type Timer;

    /// Gives the code that the module ended with, and then its median, fastest and slowest times, and their number.
    #[wasm_bindgen(method, catch)]
    fn time(this: &Timer, line: usize, module: &[u8], image: &mut [u8]) -> Result<Vec<f64>, JsValue>;
}

#[wasm_bindgen]
pub fn tally(code: &str, sets: u32, ways: u32, line_bytes: u32) -> Result<String, Failure> {
    let model = CacheModel::new(sets.into(), ways.into(), line_bytes.into())?;
    json(&Tally::new(code, model, Stepper::patient())?)
}

#[wasm_bindgen]
pub fn race(code: &str, timer: &Timer) -> Result<String, Failure> {
    let mut time = |Compiled { line, module, image }: Compiled<'_>| match timer.time(line, module, image).as_deref() {
        Ok(&[ending, median, fastest, slowest, samples]) => {
            Ok((ending as i32, Timed { median, fastest, slowest, samples: samples as _, check: None, gpu: None }))
        }
        _ => Err(Stop::skip("the browser could not run it, for want of memory perhaps")),
    };
    json(&race_loops(code, &mut time)?)
}

/// What a compiled loop imports in this place.
#[wasm_bindgen]
pub fn imported(place: usize, a: f64, b: f64) -> f64 {
    IMPORTS[place].1.on_floats(a, b)
}
