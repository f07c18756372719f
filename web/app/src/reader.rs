//! Calls to `web/reader`, which holds what the page seldom needs or must be able to stop.

use std::pin::Pin;
use std::time::Duration;

use leptos::prelude::*;
use serde::de::DeserializeOwned;
use stridelab::error::invalid;
use stridelab_lab::race::stored::from_worker;
use stridelab_protocol::Failure;
use wasm_bindgen::JsValue;
use web_sys::{AbortController, AbortSignal};

use crate::browser;

const PAUSE: Duration = Duration::from_millis(300);

/// `limit` is the milliseconds that a compiled loop's first run may take.
pub async fn ask<T: DeserializeOwned>(
    method: &str,
    arguments: &[JsValue],
    signal: &AbortSignal,
    limit: f64,
) -> Result<T, Failure> {
    let json = browser::ask_reader(method, &arguments.iter().collect(), signal, limit).await?;
    Ok(from_worker(&json.as_string().unwrap_or_default()).ok_or_else(|| invalid("the worker sent no answer"))?)
}

/// Asks once typing has paused, unless the effect in hand has run again by the time of the answer.
pub fn ask_soon<T: DeserializeOwned>(
    method: &'static str,
    arguments: Vec<JsValue>,
    take: impl FnOnce(Result<T, Failure>) + 'static,
) {
    let Some(signal) = until_cleanup() else { return };
    let call = async move {
        let answer = ask(method, &arguments, &signal, 0.0).await;
        if !signal.aborted() {
            take(answer);
        }
    };
    after_a_pause(Box::pin(call));
}

/// Not generic, so that the page holds its code once.
fn after_a_pause(call: Pin<Box<dyn Future<Output = ()>>>) {
    if let Ok(timer) = set_timeout_with_handle(move || wasm_bindgen_futures::spawn_local(call), PAUSE) {
        on_cleanup(move || timer.clear());
    }
}

/// A signal that is aborted when the effect in hand runs again, or ends.
pub fn until_cleanup() -> Option<AbortSignal> {
    let controller = StoredValue::new_local(AbortController::new().ok()?);
    on_cleanup(move || _ = controller.try_with_value(AbortController::abort));
    Some(controller.with_value(AbortController::signal))
}
