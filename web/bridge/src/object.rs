//! Rust values as plain JavaScript ones.

use js_sys::{Array, Object, Reflect, Uint8Array};
use stridelab::internals::Result;
use stridelab::{Error, ErrorCode, View};
use wasm_bindgen::prelude::*;

pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let object = Object::new();
    for (key, value) in fields {
        Reflect::set(&object, &key.into(), &value).unwrap_throw();
    }
    object.into()
}

pub fn thrown(error: Error) -> JsValue {
    object([("code", error.code().name().into()), ("message", error.to_string().into())])
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = Reflect)]
    fn construct(class: &JsValue, arguments: &Array) -> std::result::Result<JsValue, JsValue>;
}

pub fn view_fields(view: &View) -> [(&'static str, JsValue); 3] {
    let shape: Array = view.shape().iter().map(|&size| JsValue::from(size as f64)).collect();
    let strides: Array = view.strides().iter().map(|&stride| JsValue::from(stride as f64)).collect();
    [("shape", shape.into()), ("strides", strides.into()), ("offset", (view.offset() as f64).into())]
}

/// Memory outside the module's own, which a worker can hand over.
pub fn new_bytes(length: usize) -> Result<Uint8Array> {
    let class = Reflect::get(&js_sys::global(), &"Uint8Array".into()).unwrap_throw();
    let refusal = |_| ErrorCode::TooLarge.because(format!("there is no memory left for a result of {length} bytes"));
    construct(&class, &Array::of1(&(length as f64).into())).map(JsCast::unchecked_into).map_err(refusal)
}

pub fn byte_array(bytes: &[u8]) -> Result<JsValue> {
    new_bytes(bytes.len()).inspect(|array| array.copy_from(bytes)).map(Into::into)
}
