use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use js_sys::{Promise, Uint8Array};
use stridelab::internals::{Result, invalid};
use stridelab::{DType, Data, ErrorCode, GpuBuffer, Storage};
use stridelab_bridge::{Request, byte_array, thrown};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::host::{Call, WorkerHost};
use crate::race::Reference;

/// What a buffer must leave free. Small allocations cannot fail gracefully, so they must not fail.
const HEADROOM_BYTES: usize = 64 << 20;

pub struct Stored {
    pub storage: Arc<Storage>,
    pub on_gpu: RefCell<Option<Rc<GpuBuffer>>>,
    pub reference: RefCell<Option<Reference>>,
}

impl Stored {
    pub fn data(&self) -> Data<'_> {
        Data::from(&*self.storage)
    }
}

/// A handle. Runs hold handles of their own, so freeing this one never pulls the data from under them.
#[wasm_bindgen]
pub struct Buffer(pub(crate) Rc<Stored>);

impl Buffer {
    pub fn new(storage: Arc<Storage>) -> Result<Self> {
        let mut headroom = Vec::<u8>::new();
        if headroom.try_reserve_exact(HEADROOM_BYTES).is_err() {
            let (length, dtype) = (storage.length(), storage.dtype());
            let message =
                format!("there is no memory left for a buffer of {length} {dtype} elements; free another first");
            return Err(ErrorCode::TooLarge.because(message));
        }
        std::hint::black_box(headroom);
        Ok(Self(Rc::new(Stored { storage, on_gpu: RefCell::default(), reference: RefCell::default() })))
    }

    pub fn into_storage(self) -> Arc<Storage> {
        self.0.storage.clone()
    }
}

#[wasm_bindgen]
impl Buffer {
    pub fn upload(dtype: &str, bytes: &Uint8Array) -> std::result::Result<Buffer, JsValue> {
        let dtype: DType = dtype.parse().map_err(thrown)?;
        let size = bytes.length() as usize;
        if !size.is_multiple_of(dtype.size()) {
            let message =
                format!("{size} bytes is not a whole number of {dtype} elements, of {} bytes each", dtype.size());
            return Err(thrown(invalid(message)));
        }
        let mut storage = Storage::zeroed(dtype, (size / dtype.size()) as u64).map_err(thrown)?;
        bytes.copy_to(storage.bytes_mut());
        Self::new(storage.into()).map_err(thrown)
    }

    /// Makes the playground's data in place, so that nothing large need cross to the worker.
    pub fn generate(request: JsValue, given: Option<Buffer>, call: Call) -> Promise {
        let generated = async move {
            let request = Request(request);
            let length = request.required("length", request.integer("length", 0.0)?)? as u64;
            let contents = request.contents(given.map(Self::into_storage))?;
            Self::new(contents.store(length, &WorkerHost::new(call)).await?).map(JsValue::from)
        };
        future_to_promise(async { generated.await.map_err(thrown) })
    }

    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    pub fn bytes(&self) -> std::result::Result<JsValue, JsValue> {
        byte_array(self.0.storage.bytes()).map_err(thrown)
    }

    #[wasm_bindgen(getter)]
    pub fn length(&self) -> f64 {
        self.0.storage.length() as f64
    }
}
