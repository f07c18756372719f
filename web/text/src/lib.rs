//! Text in and out: pastes, view expressions, exported code and advice. It is a module apart, built for size and
//! loaded on first use, so that a page that only reduces never fetches it. `worker.js` is its only caller.

use js_sys::Array;
use stridelab::internals::{Advice, Export, Library, Paste, PasteReading, Result};
use stridelab::named_enum;
use stridelab_bridge::{Request, byte_array, object, thrown, view_fields};
use wasm_bindgen::prelude::*;

named_enum! {
    Form, "export" { Python = "python", Timing = "timing", C = "c", Wgsl = "wgsl", }
}

#[wasm_bindgen(js_name = readPaste)]
pub fn read_paste(request: JsValue) -> std::result::Result<JsValue, JsValue> {
    let read = |request: Request| -> Result<JsValue> {
        let Paste { layout, values, library, readings } =
            Paste::read(&request.text("text")?, request.name("reading")?)?;
        let readings: Array = readings.into_iter().map(PasteReading::name).map(JsValue::from).collect();
        let others = [
            ("dtype", layout.dtype.map(|dtype| dtype.name()).into()),
            ("guess", layout.guess.into()),
            ("library", library.map(Library::name).into()),
            ("readings", readings.into()),
            ("values", values.map(|values| byte_array(values.bytes())).transpose()?.into()),
        ];
        Ok(object(view_fields(&layout.view).into_iter().chain(others)))
    };
    read(Request(request)).map_err(thrown)
}

#[wasm_bindgen(js_name = applyView)]
pub fn apply_view(request: JsValue) -> std::result::Result<JsValue, JsValue> {
    let apply = |request: Request| -> Result<JsValue> {
        let applied = request.view()?.apply(&request.text("expression")?)?;
        Ok(object(view_fields(&applied.view).into_iter().chain([("copied", applied.copied.into())])))
    };
    apply(Request(request)).map_err(thrown)
}

/// Advice needs no buffer, so it is given even where the code is refused.
#[wasm_bindgen(js_name = exportCode)]
pub fn export_code(request: JsValue) -> std::result::Result<JsValue, JsValue> {
    let export = |request: Request| -> Result<JsValue> {
        let contents = request.contents(None)?;
        let (problem, tuning) = (request.problem_to_run(contents.dtype)?, request.tuning()?);
        let export = Export {
            problem: &problem,
            contents: &contents,
            keepdims: request.flag("keepdims")?,
            has_own_values: request.flag("hasOwnValues")?,
        };
        let library = request.name("library")?.unwrap_or(Library::NumPy);
        let (code, saved) = match request.required("form", request.name("form")?)? {
            Form::Python => (export.python(library), export.saved_buffer()),
            Form::Timing => (export.timing_script(library), None),
            Form::C => (export.c(&tuning), export.saved_buffer()),
            Form::Wgsl => (export.wgsl(&tuning), None),
        };
        let code = code.map_or_else(|why| ("refusal", why.to_string().into()), |code| ("code", code.into()));
        let advice = ("advice", Advice::new(&problem, library).text.into());
        Ok(object([code, advice, ("savedBuffer", saved.map(|dtype| dtype.name()).into())]))
    };
    export(Request(request)).map_err(thrown)
}
