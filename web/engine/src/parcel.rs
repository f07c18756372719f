//! The typed array in which a result leaves the worker. It takes the result's one copy.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{BigInt64Array, BigUint64Array, Float32Array, Float64Array, Int32Array, Uint8Array};
use stridelab::internals::Result;
use stridelab::{DType, Values};
use stridelab_bridge::new_bytes;
use wasm_bindgen::JsValue;

const PAGE_BYTES: usize = 4096;
/// Touching more than this at once would keep the worker from hearing a cancellation.
const MOST_TOUCHED: usize = 32 << 20;

#[derive(Default)]
pub struct Parcel(Rc<Cell<Option<Uint8Array>>>);

impl Parcel {
    /// The first touch of fresh memory costs several times as much as the copy, so it is done while the pool works.
    pub fn preparation(&self, outputs: u64, dtype: DType) -> Box<dyn FnOnce()> {
        let slot = self.0.clone();
        Box::new(move || {
            let length = outputs as usize * dtype.size();
            let touch = |bytes: &Uint8Array| {
                (0..length.min(MOST_TOUCHED)).step_by(PAGE_BYTES).for_each(|at| bytes.set_index(at as u32, 0))
            };
            slot.set(new_bytes(length).ok().inspect(touch));
        })
    }

    pub fn fill(self, values: &Values) -> Result<JsValue> {
        let bytes = self.0.take().map_or_else(|| new_bytes(values.as_data().bytes().len()), Ok)?;
        bytes.copy_from(values.as_data().bytes());
        Ok(match values {
            Values::F32(_) => Float32Array::new(&bytes.buffer()).into(),
            Values::F64(_) => Float64Array::new(&bytes.buffer()).into(),
            Values::I32(_) => Int32Array::new(&bytes.buffer()).into(),
            Values::I64(_) => BigInt64Array::new(&bytes.buffer()).into(),
            Values::U64(_) => BigUint64Array::new(&bytes.buffer()).into(),
            _ => bytes.into(),
        })
    }
}
