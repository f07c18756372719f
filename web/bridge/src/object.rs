//! Rust values as plain JavaScript ones.

use std::cell::RefCell;

use js_sys::{Array, Object, Reflect, Uint8Array};
use stridelab::internals::Result;
use stridelab::{Error, ErrorCode, View};
use wasm_bindgen::prelude::*;

/// A name as a JavaScript string. Decoding one costs more than most of a small reduction, so each is kept.
pub fn known_string(name: &'static str) -> JsValue {
    thread_local! {
        static NAMES: RefCell<Vec<(&'static str, JsValue)>> = const { RefCell::new(Vec::new()) };
    }
    NAMES.with_borrow_mut(|names| {
        let place = names.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            names.push((name, name.into()));
            names.len() - 1
        });
        names[place].1.clone()
    })
}

pub fn object(fields: impl IntoIterator<Item = (&'static str, JsValue)>) -> JsValue {
    let object = Object::new();
    for (key, value) in fields {
        Reflect::set(&object, &known_string(key), &value).unwrap_throw();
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
    let class = Reflect::get(&js_sys::global(), &known_string("Uint8Array")).unwrap_throw();
    let refusal = |_| ErrorCode::TooLarge.because(format!("there is no memory left for a result of {length} bytes"));
    construct(&class, &Array::of1(&(length as f64).into())).map(JsCast::unchecked_into).map_err(refusal)
}

pub fn byte_array(bytes: &[u8]) -> Result<JsValue> {
    new_bytes(bytes.len()).inspect(|array| array.copy_from(bytes)).map(Into::into)
}
