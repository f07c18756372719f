use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Promise, Uint8Array};
use stridelab::internals::{Contents, Fill, Host, Number, Result, check_bytes, zeroed};
use stridelab::{DType, Data, ErrorCode, GpuBuffer};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::host::{Call, WorkerHost};
use crate::object::thrown;
use crate::race::Reference;
use crate::request::Request;

/// What a buffer must leave free. Small allocations cannot fail gracefully, so they must not fail.
const HEADROOM_BYTES: usize = 64 << 20;
/// The words filled between two looks at the clock.
const FILL_WORDS: usize = 1 << 14;

pub struct Stored {
    dtype: DType,
    length: usize,
    /// Words, for the alignment that every type needs.
    pub words: Vec<u64>,
    pub on_gpu: RefCell<Option<Rc<GpuBuffer>>>,
    pub reference: RefCell<Option<Reference>>,
}

impl Stored {
    fn zeroed(dtype: DType, length: u64) -> Result<Self> {
        check_bytes("buffer", length, dtype)?;
        let words = zeroed((length as usize * dtype.size()).div_ceil(size_of::<u64>()))?;
        let mut headroom = Vec::<u8>::new();
        if headroom.try_reserve_exact(HEADROOM_BYTES).is_err() {
            let message =
                format!("there is no memory left for a buffer of {length} {dtype} elements; free another first");
            return Err(ErrorCode::TooLarge.because(message));
        }
        std::hint::black_box(headroom);
        Ok(Self { dtype, length: length as usize, words, on_gpu: RefCell::default(), reference: RefCell::default() })
    }

    pub fn data(&self) -> Data<'_> {
        Data::from_words(self.dtype, &self.words, self.length)
    }
}

/// A handle. Runs hold handles of their own, so freeing this one never pulls the data from under them.
#[wasm_bindgen]
pub struct Buffer(pub(crate) Rc<Stored>);

#[wasm_bindgen]
impl Buffer {
    pub fn upload(dtype: &str, bytes: &Uint8Array) -> std::result::Result<Buffer, JsValue> {
        let dtype: DType = dtype.parse().map_err(thrown)?;
        let size = bytes.length() as usize;
        if !size.is_multiple_of(dtype.size()) {
            let message =
                format!("{size} bytes is not a whole number of {dtype} elements, of {} bytes each", dtype.size());
            return Err(thrown(ErrorCode::InvalidArgument.because(message)));
        }
        let mut stored = Stored::zeroed(dtype, (size / dtype.size()) as u64).map_err(thrown)?;
        bytes.copy_to(&mut bytemuck::cast_slice_mut(&mut stored.words)[..size]);
        Ok(Self(Rc::new(stored)))
    }

    /// Makes the playground's data in place, so that nothing large crosses to the worker.
    pub fn generate(request: JsValue, call: Call) -> Promise {
        future_to_promise(async move {
            let stored = generate(&Request(request), &WorkerHost::new(call)).await.map_err(thrown)?;
            Ok(Self(Rc::new(stored)).into())
        })
    }

    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    #[wasm_bindgen(getter)]
    pub fn length(&self) -> usize {
        self.0.length
    }
}

async fn generate(request: &Request, host: &dyn Host) -> Result<Stored> {
    let dtype: DType = request.required("dtype", request.name("dtype")?)?;
    let typed = request.list("typed")?.unwrap_or_default().into_iter().map(|cell| {
        let cell = Request(cell);
        let text = cell.get("value").and_then(|value| value.as_string()).unwrap_or_default();
        Ok((cell.integer("offset", 0.0)?.unwrap_or(0), Number::parse(&text, dtype)?))
    });
    let contents = Contents {
        fill: request.name("fill")?.unwrap_or(Fill::Random),
        seed: request.integer("seed", 0.0)?.unwrap_or(0) as u32,
        dtype,
        typed: typed.collect::<Result<_>>()?,
    };
    let mut stored = Stored::zeroed(dtype, request.required("length", request.integer("length", 0.0)?)? as u64)?;
    for (words, first) in
        stored.words.chunks_mut(FILL_WORDS).zip((0..).step_by(FILL_WORDS * size_of::<u64>() / dtype.size()))
    {
        contents.write(words, first);
        if host.wants_pause(first as u64) {
            host.pause().await?;
        }
    }
    Ok(stored)
}
