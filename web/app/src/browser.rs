//! The calls into `js/`.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, File, HtmlCanvasElement};

#[wasm_bindgen(module = "/js/browser.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = copyText)]
    pub async fn copy_text(text: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = linkTo)]
    pub fn link_to(fragment: &str) -> String;

    #[wasm_bindgen(js_name = saveFile)]
    fn save_file(name: &str, parts: &Array);

    pub fn recall(key: &str) -> Option<String>;

    pub fn remember(key: &str, value: &str) -> bool;

    #[wasm_bindgen(js_name = switchTheme)]
    pub fn switch_theme();

    #[wasm_bindgen(js_name = restoreTheme)]
    pub fn restore_theme();

    #[wasm_bindgen(js_name = userAgent)]
    pub fn user_agent() -> String;

    #[wasm_bindgen(js_name = listenForArrivals)]
    pub fn listen_for_arrivals(on_text: JsValue, on_file: JsValue);

    #[wasm_bindgen(catch, js_name = readText)]
    pub async fn read_text(file: &File, bytes: usize) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen(module = "/js/engine.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = callEngine)]
    pub async fn call_engine(
        method: &str,
        request: &JsValue,
        signal: Option<AbortSignal>,
        progress: &JsValue,
    ) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = freeBuffer)]
    pub fn free_buffer(id: &JsValue);

    #[wasm_bindgen(catch, js_name = engineCapabilities)]
    pub async fn engine_capabilities() -> Result<JsValue, JsValue>;
}

#[wasm_bindgen(module = "/js/hosting.js")]
extern "C" {
    #[wasm_bindgen(js_name = settleHosting)]
    pub async fn settle_hosting(embedded: bool);
}

#[wasm_bindgen(module = "/js/pictures.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = decodePicture)]
    pub async fn decode_picture(file: &File) -> Result<JsValue, JsValue>;

    pub fn paint(canvas: &HtmlCanvasElement, rgba: &[u8], width: u32);

    #[wasm_bindgen(js_name = drawingNames)]
    pub fn drawing_names() -> Vec<String>;

    #[wasm_bindgen(js_name = drawingAsSvg)]
    pub fn drawing_as_svg(place: usize) -> String;
}

pub fn save_text(name: &str, text: &str) {
    save_file(name, &Array::of1(&text.into()));
}

pub fn save_bytes(name: &str, header: &[u8], body: &JsValue) {
    save_file(name, &Array::of2(&Uint8Array::from(header), body));
}
