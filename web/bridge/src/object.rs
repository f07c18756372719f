//! Rust values as plain JavaScript ones.

use js_sys::{
    Array, BigInt64Array, BigUint64Array, Float32Array, Float64Array, Int32Array, Object, Reflect, Uint8Array,
};
use stridelab::internals::Result;
use stridelab::{Error, ErrorCode, Values, View};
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

/// A copy outside wasm memory, in an array that the worker can hand over.
macro_rules! copied {
    ($class:ident, $values:expr) => {{
        let class = Reflect::get(&js_sys::global(), &stringify!($class).into()).unwrap_throw();
        let array = construct(&class, &Array::of1(&($values.len() as f64).into())).map_err(|_| {
            ErrorCode::TooLarge
                .because(format!("there is no memory left for a result of {} bytes", size_of_val(&$values[..])))
        });
        array.inspect(|array| array.unchecked_ref::<$class>().copy_from($values))
    }};
}

pub fn byte_array(bytes: &[u8]) -> Result<JsValue> {
    copied!(Uint8Array, bytes)
}

/// The one copy that a result takes.
pub fn typed_array(values: &Values) -> Result<JsValue> {
    match values {
        Values::F32(values) => copied!(Float32Array, values),
        Values::F64(values) => copied!(Float64Array, values),
        Values::I32(values) => copied!(Int32Array, values),
        Values::I64(values) => copied!(BigInt64Array, values),
        Values::U64(values) => copied!(BigUint64Array, values),
        _ => byte_array(values.as_data().bytes()),
    }
}
