//! The calls into `js/`.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, Element, File, HtmlCanvasElement, HtmlElement, HtmlInputElement, HtmlTextAreaElement};

#[wasm_bindgen(module = "/js/browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = copyText)]
    pub async fn copy_text(text: &str) -> JsValue;

    #[wasm_bindgen(js_name = reportPanic)]
    pub fn report_panic(message: &str);

    #[wasm_bindgen(js_name = linkTo)]
    pub fn link_to(fragment: &str) -> String;

    #[wasm_bindgen(js_name = saveFile)]
    fn save_file(name: &str, parts: &Array);

    pub fn recall(key: &str) -> Option<String>;

    pub fn remember(key: &str, value: &str) -> bool;

    #[wasm_bindgen(js_name = recall)]
    pub fn recall_in(key: &str, tab_only: bool) -> Option<String>;

    #[wasm_bindgen(js_name = remember)]
    pub fn remember_in(key: &str, value: &str, tab_only: bool) -> bool;

    #[wasm_bindgen(js_name = wasReloaded)]
    pub fn was_reloaded() -> bool;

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
    pub fn free_buffer(id: &str);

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
    pub async fn decode_picture(file: &File, signal: Option<AbortSignal>) -> Result<JsValue, JsValue>;

    pub fn paint(canvas: &HtmlCanvasElement, rgba: &[u8], width: u32);

    #[wasm_bindgen(js_name = drawingNames)]
    pub fn drawing_names() -> Vec<String>;

    #[wasm_bindgen(js_name = drawingAsSvg)]
    pub fn drawing_as_svg(place: usize) -> String;
}

#[wasm_bindgen(module = "/js/view.js")]
extern "C" {
    #[wasm_bindgen(js_name = wasClicked)]
    pub fn was_clicked(element: &Element) -> bool;

    #[wasm_bindgen(js_name = focusSoon)]
    pub fn focus_soon(selector: &str);

    #[wasm_bindgen(js_name = showSoon)]
    pub fn show_soon(selector: &str);

    #[wasm_bindgen(js_name = fillScreen)]
    pub fn fill_screen(stage: &HtmlElement, signal: &AbortSignal);
}

#[wasm_bindgen(module = "/js/reader.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = askReader)]
    pub async fn ask_reader(
        method: &str,
        arguments: &Array,
        signal: &AbortSignal,
        limit: f64,
    ) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen(module = "/js/learn.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = fetchLessons)]
    pub async fn fetch_lessons(names: &Array) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = readHandIns)]
    pub async fn read_hand_ins(input: &HtmlInputElement) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = cursorLine)]
    pub fn cursor_line(text_box: &HtmlTextAreaElement) -> usize;

    #[wasm_bindgen(js_name = selectLine)]
    pub fn select_line(text_box: &HtmlTextAreaElement, line: usize);

    #[wasm_bindgen(js_name = insertLines)]
    pub fn insert_lines(text_box: &HtmlTextAreaElement, lines: &str);
}

#[wasm_bindgen(module = "/js/source.js")]
extern "C" {
    pub type CodeBox;

    #[wasm_bindgen(constructor)]
    pub fn new(frame: &HtmlElement, report: &JsValue) -> CodeBox;

    #[wasm_bindgen(method)]
    pub fn show(this: &CodeBox, text: &str, marks: &str);

    #[wasm_bindgen(method)]
    pub fn destroy(this: &CodeBox);
}

pub fn save_text(name: &str, text: &str) {
    save_file(name, &Array::of1(&text.into()));
}

pub fn save_bytes(name: &str, header: &[u8], body: &JsValue) {
    save_file(name, &Array::of2(&Uint8Array::from(header), body));
}
