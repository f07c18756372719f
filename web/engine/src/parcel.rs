//! The typed array in which a result leaves the worker. It takes the result's one copy.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{
    BigInt64Array, BigUint64Array, Float32Array, Float64Array, Int8Array, Int16Array, Int32Array, Uint8Array,
    Uint16Array, Uint32Array,
};
use stridelab::error::Result;
use stridelab::{DType, Data, ErrorCode};
use stridelab_protocol::Failure;
use wasm_bindgen::prelude::*;

const PAGE_BYTES: usize = 4096;
/// Touching more than this at once would keep the worker from hearing a cancellation.
const MOST_TOUCHED: usize = 32 << 20;

#[derive(Default)]
pub struct Parcel(Rc<Cell<Option<Uint8Array>>>);

impl Parcel {
    /// The bytes are used if they have the result's length.
    pub fn reusing(bytes: Option<Uint8Array>) -> Self {
        Self(Rc::new(bytes.into()))
    }

    /// The first touch of fresh memory costs several times as much as the copy, so it is done while the pool works.
    pub fn preparation(&self, outputs: u64, dtype: DType) -> Box<dyn FnOnce()> {
        let slot = self.0.clone();
        Box::new(move || {
            let length = outputs as usize * dtype.size();
            let touch = |bytes: &Uint8Array| {
                (0..length.min(MOST_TOUCHED)).step_by(PAGE_BYTES).for_each(|at| bytes.set_index(at as u32, 0))
            };
            slot.set(take_fitting(&slot, length).or_else(|| new_bytes(length).ok().inspect(touch)));
        })
    }

    /// The two short floats go as their bits.
    pub fn fill(self, values: Data<'_>) -> Result<JsValue> {
        let bytes = take_fitting(&self.0, values.bytes().len()).map_or_else(|| new_bytes(values.bytes().len()), Ok)?;
        bytes.copy_from(values.bytes());
        let buffer = bytes.buffer();
        Ok(match values.dtype() {
            DType::F32 => Float32Array::new(&buffer).into(),
            DType::F64 => Float64Array::new(&buffer).into(),
            DType::I8 => Int8Array::new(&buffer).into(),
            DType::I16 => Int16Array::new(&buffer).into(),
            DType::I32 => Int32Array::new(&buffer).into(),
            DType::I64 => BigInt64Array::new(&buffer).into(),
            DType::U16 | DType::F16 | DType::BF16 => Uint16Array::new(&buffer).into(),
            DType::U32 => Uint32Array::new(&buffer).into(),
            DType::U64 => BigUint64Array::new(&buffer).into(),
            _ => bytes.into(),
        })
    }
}

fn take_fitting(slot: &Cell<Option<Uint8Array>>, length: usize) -> Option<Uint8Array> {
    slot.take().filter(|bytes| bytes.length() as usize == length)
}

#[wasm_bindgen]
extern "C" {
    /// js-sys would trap where this throws.
    #[wasm_bindgen(js_name = Uint8Array)]
    type FallibleBytes;

    #[wasm_bindgen(catch, constructor, js_class = Uint8Array)]
    fn new(length: f64) -> std::result::Result<FallibleBytes, Failure>;
}

/// Memory outside the module's own, which a worker can hand over.
fn new_bytes(length: usize) -> Result<Uint8Array> {
    let refusal = |_| ErrorCode::TooLarge.because(format!("there is no memory left for a result of {length} bytes"));
    FallibleBytes::new(length as f64).map(JsCast::unchecked_into).map_err(refusal)
}
