//! Calls to the engine's worker, and Rust values as its requests.

use js_sys::{Array, Reflect, Uint8Array};
use stridelab::internals::{Contents, Problem};
use stridelab::{DType, Storage, View};
use stridelab_bridge::{object, view_fields};
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

use crate::browser;

pub type Fields = Vec<(&'static str, JsValue)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub code: String,
    pub message: String,
}

impl From<JsValue> for Failure {
    fn from(error: JsValue) -> Self {
        let text = |key| get(&error, key).as_string();
        Self {
            code: text("code").unwrap_or_default(),
            message: text("message").unwrap_or_else(|| "the engine did not load".into()),
        }
    }
}

impl From<stridelab::Error> for Failure {
    fn from(error: stridelab::Error) -> Self {
        Self { code: error.code().name().into(), message: error.to_string() }
    }
}

pub fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

pub fn name<T: std::str::FromStr>(object: &JsValue, key: &str) -> Option<T> {
    get(object, key).as_string()?.parse().ok()
}

pub fn items(object: &JsValue, key: &str) -> Vec<JsValue> {
    get(object, key).dyn_into::<Array>().map_or(Vec::new(), |items| items.to_vec())
}

pub fn array<T: Into<JsValue>>(items: impl IntoIterator<Item = T>) -> JsValue {
    items.into_iter().map(Into::into).collect::<Array>().into()
}

/// Strides default to C order.
pub fn view_in(answer: &JsValue) -> stridelab::internals::Result<View> {
    let numbers =
        |key| items(answer, key).iter().filter_map(JsValue::as_f64).map(|number| number as i64).collect::<Vec<_>>();
    let shape: Vec<u64> = numbers("shape").into_iter().map(|size| size as u64).collect();
    match get(answer, "offset").as_f64() {
        Some(offset) => View::new(&shape, &numbers("strides"), offset as i64),
        None => View::contiguous(&shape),
    }
}

/// Copies the answer's `values`, a typed array of any class, into the page's own memory.
pub fn storage_in(answer: &JsValue, dtype: DType) -> stridelab::internals::Result<Storage> {
    let values: Uint8Array = get(answer, "values").unchecked_into();
    let bytes =
        Uint8Array::new_with_byte_offset_and_length(&values.buffer(), values.byte_offset(), values.byte_length());
    let mut storage = Storage::zeroed(dtype, u64::from(bytes.length()) / dtype.size() as u64)?;
    bytes.copy_to(storage.bytes_mut());
    Ok(storage)
}

pub fn problem_fields(problem: &Problem) -> Fields {
    let Problem { view, axes, op, params, .. } = problem;
    let params = vec![
        ("p", params.p.into()),
        ("ddof", params.ddof.into()),
        ("value", params.value.into()),
        ("eps", params.eps.into()),
        ("condition", params.condition.map(|it| it.name()).into()),
    ];
    let axes = array((0..view.rank()).filter(|&axis| axes.contains(axis)));
    [view_fields(view).to_vec(), vec![("op", op.name().into()), ("params", object(params)), ("axes", axes)]].concat()
}

/// How a call is cancelled, and who hears how far it has got.
#[derive(Default)]
pub struct Caller {
    signal: Option<AbortSignal>,
    progress: JsValue,
}

impl Caller {
    pub fn new(signal: AbortSignal, progress: impl Fn(f64) + 'static) -> Self {
        Self { signal: Some(signal), progress: Closure::<dyn Fn(f64)>::new(progress).into_js_value() }
    }

    pub async fn call(&self, method: &str, request: Fields) -> Result<JsValue, Failure> {
        Ok(browser::call_engine(method, &object(request), self.signal.clone(), &self.progress).await?)
    }

    /// Makes the call with what it takes to rebuild `contents`. A person's own values are lent for its duration.
    pub async fn call_with(&self, contents: &Contents, method: &str, mut request: Fields) -> Result<JsValue, Failure> {
        let cell = |(offset, value): &(i64, _)| {
            object(vec![("offset", (*offset as f64).into()), ("value", format!("{value}").into())])
        };
        request.extend([
            ("dtype", contents.dtype.name().into()),
            ("fill", contents.fill.name().into()),
            ("seed", contents.seed.into()),
            ("typed", array(contents.typed.iter().map(cell))),
            ("copies", array(contents.copies.iter().map(|source| object(view_fields(source))))),
        ]);
        let Some(given) = &contents.given else { return self.call(method, request).await };
        let upload = vec![("dtype", given.dtype().name().into()), ("bytes", Uint8Array::from(given.bytes()).into())];
        let lent = Buffer::new(&Self::default().call("upload", upload).await?);
        request.push(("given", lent.field().1));
        self.call(method, request).await
    }

    pub async fn generate(&self, contents: &Contents, length: u64) -> Result<Buffer, Failure> {
        Ok(Buffer::new(&self.call_with(contents, "generate", vec![("length", (length as f64).into())]).await?))
    }

    /// The answer has the result's `values`.
    pub async fn reduce(&self, contents: &Contents, problem: &Problem) -> Result<JsValue, Failure> {
        problem.check_runnable(problem.view.buffer_length())?;
        let buffer = self.generate(contents, problem.view.buffer_length()).await?;
        self.call("reduce", [problem_fields(problem), vec![buffer.field()]].concat()).await
    }
}

/// A buffer in the engine, which is freed when this is dropped.
pub struct Buffer(JsValue);

impl Buffer {
    pub fn new(answer: &JsValue) -> Self {
        Self(get(answer, "id"))
    }

    pub fn field(&self) -> (&'static str, JsValue) {
        ("buffer", self.0.clone())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        browser::free_buffer(&self.0);
    }
}
