use std::rc::Rc;
use std::sync::Arc;

use js_sys::{Promise, Uint8Array, WebAssembly};
use stridelab::error::{Result, invalid};
use stridelab::job::bytes_to_write;
use stridelab::{DType, ErrorCode, Storage};
use stridelab_protocol::{Failure, Generate, Write, from_js};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::headroom::has_headroom;
use crate::held::Held;
use crate::host::{Call, WorkerHost};
use crate::parcel::Parcel;

/// A handle. Runs hold handles of their own, so freeing or writing this one never pulls the data from under them.
#[wasm_bindgen]
pub struct Buffer(pub(crate) Rc<Held>);

impl Buffer {
    pub fn new(storage: Arc<Storage>) -> Result<Self> {
        if !has_headroom() {
            let (length, dtype) = (storage.length(), storage.dtype());
            let message =
                format!("there is no memory left for a buffer of {length} {dtype} elements; free another first");
            return Err(ErrorCode::TooLarge.because(message));
        }
        Ok(Self(Rc::new(Held::on_cpu(storage))))
    }
}

fn length_of(bytes: &Uint8Array, dtype: DType) -> Result<u64> {
    let (size, each) = (u64::from(bytes.length()), dtype.size() as u64);
    if !size.is_multiple_of(each) {
        return Err(invalid(format!("{size} bytes is not a whole number of {dtype} elements, of {each} bytes each")));
    }
    Ok(size / each)
}

fn storage_of(bytes: &Uint8Array, dtype: DType) -> Result<Storage> {
    let mut storage = Storage::zeroed(dtype, length_of(bytes, dtype)?)?;
    bytes.copy_to(storage.bytes_mut());
    Ok(storage)
}

#[wasm_bindgen]
impl Buffer {
    pub fn upload(dtype: &str, bytes: &Uint8Array) -> std::result::Result<Buffer, Failure> {
        Ok(Self::new(storage_of(bytes, dtype.parse()?)?.into())?)
    }

    pub async fn generate(request: JsValue, given: Option<Buffer>, call: Call) -> std::result::Result<Buffer, Failure> {
        let Generate { contents, length, .. } = from_js(request)?;
        let contents = contents.contents(given.and_then(|given| given.0.at_hand()))?;
        Ok(Self::new(contents.store(length as u64, &WorkerHost::new(call)).await?)?)
    }

    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    /// Resolves to a typed array.
    pub fn read(&self) -> Promise {
        let held = self.0.clone();
        let values = async move { Parcel::default().fill((&*held.storage().await?).into()) };
        future_to_promise(async { values.await.map_err(|error| Failure::from(error).into()) })
    }

    /// A run that is under way keeps the old data. Otherwise that is overwritten where it lies.
    pub fn write(&mut self, request: JsValue) -> std::result::Result<(), Failure> {
        let (Write { bytes, offset }, Held { dtype, length, .. }) = (from_js(request)?, &*self.0);
        let bytes: Uint8Array = bytes.0.unchecked_into();
        let offset = offset.map_or(Ok(0), |offset| offset.whole(&"offset", 0.0))? as u64;
        let places = bytes_to_write((*dtype, *length), offset, (*dtype, length_of(&bytes, *dtype)?))?;
        let Some(storage) = self.0.at_hand() else {
            self.0 = Rc::new(Held::patched(self.0.clone(), offset, storage_of(&bytes, *dtype)?));
            return Ok(());
        };
        // One of the two is `storage` itself.
        let is_in_use = Rc::strong_count(&self.0) > 1 || Arc::strong_count(&storage) > 2;
        let mut storage = if is_in_use { Arc::new(storage.duplicate()?) } else { storage };
        // Lets go of the old data, so that `make_mut` has nothing to clone.
        self.0 = Rc::new(Held::on_cpu(Storage::zeroed(*dtype, 0)?.into()));
        bytes.copy_to(&mut Arc::make_mut(&mut storage).bytes_mut()[places]);
        self.0 = Rc::new(Held::on_cpu(storage));
        Ok(())
    }

    /// The data's own bytes in shared memory, through which the page can write with one copy.
    pub fn window(&self) -> Option<Uint8Array> {
        let storage = self.0.at_hand().filter(|_| cfg!(feature = "threads"))?;
        let (memory, bytes) = (wasm_bindgen::memory().unchecked_into::<WebAssembly::Memory>(), storage.bytes());
        Some(Uint8Array::new_with_byte_offset_and_length(&memory.buffer(), bytes.as_ptr() as u32, bytes.len() as u32))
    }

    /// Forgets the GPU's copy, after a write through the window.
    pub fn touch(&mut self) {
        if let Some(storage) = self.0.at_hand() {
            self.0 = Rc::new(Held::on_cpu(storage));
        }
    }

    #[wasm_bindgen(getter)]
    pub fn length(&self) -> f64 {
        self.0.length as f64
    }
}
