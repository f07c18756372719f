//! Calls to the engine's worker.

use js_sys::Uint8Array;
use stridelab::error::invalid;
use stridelab::job::{Contents, Job};
use stridelab::{DType, Storage};
use stridelab_protocol::{
    ContentsSpec, Download, Failure, Generate, JobSpec, Named, Opaque, Request, Run, Stored, Threads, Upload,
    reply_from_js, to_js,
};
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

use crate::browser;

/// Copies a typed array of any class into the page's own memory.
pub fn storage_of(values: &Opaque, dtype: DType) -> Result<Storage, Failure> {
    let values: &Uint8Array = values.0.unchecked_ref();
    let bytes =
        Uint8Array::new_with_byte_offset_and_length(&values.buffer(), values.byte_offset(), values.byte_length());
    let mut storage = Storage::zeroed(dtype, u64::from(bytes.length()) / dtype.size() as u64)?;
    bytes.copy_to(storage.bytes_mut());
    Ok(storage)
}

/// How a call is cancelled, and who hears how far it has got.
#[derive(Default)]
pub struct Caller {
    pub signal: Option<AbortSignal>,
    progress: JsValue,
}

impl Caller {
    pub fn new(signal: AbortSignal, progress: impl Fn(f64) + 'static) -> Self {
        Self { signal: Some(signal), progress: Closure::<dyn Fn(f64)>::new(progress).into_js_value() }
    }

    pub async fn call<R: Request>(&self, request: R) -> Result<R::Reply, Failure> {
        Ok(reply_from_js(
            browser::call_engine(R::METHOD, &to_js(&request), self.signal.clone(), &self.progress).await?,
        )?)
    }

    /// A person's own values are lent to the engine for as long as this takes.
    pub async fn generate(&self, contents: &Contents, length: u64) -> Result<Buffer, Failure> {
        let mut lent = None;
        if let Some(given) = &contents.given {
            let upload = Upload { dtype: Named(given.dtype()), bytes: Opaque(Uint8Array::from(given.bytes()).into()) };
            lent = Some(Buffer(Self::default().call(upload).await?));
        }
        let request = Generate {
            contents: ContentsSpec::of(contents),
            length: length as f64,
            given: lent.as_ref().map(Buffer::id),
        };
        self.call(request).await.map(Buffer)
    }

    /// A buffer for each of the job's inputs.
    pub async fn generate_all(&self, contents: &[Contents], job: &Job) -> Result<Vec<Buffer>, Failure> {
        let mut buffers = Vec::new();
        for (contents, view) in contents.iter().zip(job.inputs()) {
            buffers.push(self.generate(contents, view.buffer_length()).await?);
        }
        Ok(buffers)
    }

    /// Gives the result's typed array.
    pub async fn run(&self, contents: &[Contents], job: &Job) -> Result<Opaque, Failure> {
        job.check_runnable_at_all()?;
        let buffers = self.generate_all(contents, job).await?;
        let request = Run {
            buffer: buffers[0].id(),
            second: buffers.get(1).map(Buffer::id),
            job: JobSpec::of(job),
            keepdims: None,
            keep: None,
            backend: None,
            threads: Threads::default(),
            rung: None,
        };
        Ok(self.call(request).await?.values.ok_or_else(|| invalid("the engine sent no values"))?)
    }

    pub async fn download(&self, buffer: &Buffer) -> Result<Opaque, Failure> {
        Ok(self.call(Download { buffer: buffer.id() }).await?.values)
    }
}

/// A buffer in the engine, which is freed when this is dropped.
pub struct Buffer(pub Stored);

impl Buffer {
    pub fn id(&self) -> String {
        self.0.id.clone()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        browser::free_buffer(&self.0.id);
    }
}
