//! The calls into `js/browser.js`.

use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

#[wasm_bindgen(module = "/js/browser.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = callEngine)]
    pub async fn call_engine(
        method: &str,
        request: &JsValue,
        signal: Option<AbortSignal>,
        progress: &JsValue,
    ) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = engineCapabilities)]
    pub async fn engine_capabilities() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = copyLink)]
    pub async fn copy_link(fragment: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = saveCsv)]
    pub fn save_csv(name: &str, text: &str);

    #[wasm_bindgen(js_name = switchTheme)]
    pub fn switch_theme();

    #[wasm_bindgen(js_name = restoreTheme)]
    pub fn restore_theme();

    #[wasm_bindgen(js_name = userAgent)]
    pub fn user_agent() -> String;
}
