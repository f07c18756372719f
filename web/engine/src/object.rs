//! Rust values as plain JavaScript ones.

use js_sys::{BigInt64Array, BigUint64Array, Float32Array, Float64Array, Int32Array, Object, Reflect, Uint8Array};
use stridelab::internals::Result;
use stridelab::{Error, ErrorCode, Values};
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
    fn construct(class: &JsValue, arguments: &js_sys::Array) -> std::result::Result<JsValue, JsValue>;
}

/// The one copy that a result takes: out of wasm memory, into an array that the worker can hand over.
pub fn typed_array(values: &Values) -> Result<JsValue> {
    let data = values.as_data();
    let allocate = |class: &str| {
        let class = Reflect::get(&js_sys::global(), &class.into()).unwrap_throw();
        construct(&class, &js_sys::Array::of1(&(data.length() as f64).into())).map_err(|_| {
            ErrorCode::TooLarge.because(format!("there is no memory left for a result of {} bytes", data.bytes().len()))
        })
    };
    macro_rules! copied {
        ($class:ident, $values:expr) => {{
            let array = allocate(stringify!($class))?;
            array.unchecked_ref::<$class>().copy_from($values);
            Ok(array)
        }};
    }
    match values {
        Values::F32(values) => copied!(Float32Array, values),
        Values::F64(values) => copied!(Float64Array, values),
        Values::I32(values) => copied!(Int32Array, values),
        Values::I64(values) => copied!(BigInt64Array, values),
        Values::U64(values) => copied!(BigUint64Array, values),
        _ => copied!(Uint8Array, data.bytes()),
    }
}
