//! Messages as JavaScript values.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use stridelab::error::{Result, invalid};
use wasm_bindgen::{JsValue, UnwrapThrowExt};

/// The longest complaint. serde's own may quote the whole of a value.
const LONGEST: usize = 1000;

/// A typed array or a blob, which passes through as it is.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Opaque(#[serde(with = "serde_wasm_bindgen::preserve")] pub JsValue);

pub fn to_js(message: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(message).unwrap_throw()
}

pub fn from_js<T: DeserializeOwned>(message: JsValue) -> Result<T> {
    serde_path_to_error::deserialize(serde_wasm_bindgen::Deserializer::from(message))
        .map_err(|error| invalid(complaint(&error.path().to_string(), &error.inner().to_string())))
}

/// For what the project's own code has written, where the name of a wrong field would help nobody.
pub fn reply_from_js<T: DeserializeOwned>(message: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(message).map_err(|error| invalid(error.to_string()))
}

/// Callers know a field by its own name, not by the messages that it lies within.
fn complaint(path: &str, error: &str) -> String {
    let field = path.rsplit('.').next().unwrap_or(path);
    let problem: String = error.trim_start_matches("Error: ").chars().take(LONGEST).collect();
    match problem.split(' ').next() {
        Some("is" | "must") => format!("{field} {problem}"),
        // An unknown name says what kind of name it is.
        Some("unknown") => problem,
        _ => format!("{field}: {problem}"),
    }
}
