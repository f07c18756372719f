//! Pastes, view expressions and code, for the engine's worker.

use stridelab::PastedLayout;
use stridelab::code::routine::Stepper;
use stridelab::code::{Array, Program, Statement, Stop};
use stridelab_protocol::{
    AppliedView, ApplyView, Failure, Named, ParseLayout, ParsedLayout, ReadArray, ReadCode, StoppedLine, ViewSpec,
    from_js, to_js,
};
use wasm_bindgen::prelude::*;

const MOST_VALUES: u64 = 4096;

#[wasm_bindgen(js_name = parseLayout)]
pub fn parse_layout(request: JsValue) -> Result<JsValue, Failure> {
    let ParseLayout { text } = from_js(request)?;
    let PastedLayout { view, dtype, guess, .. } = text.0.parse()?;
    Ok(to_js(&ParsedLayout { view: ViewSpec::of(&view), dtype: dtype.map(Named), guess }))
}

#[wasm_bindgen(js_name = applyView)]
pub fn apply_view(request: JsValue) -> Result<JsValue, Failure> {
    let ApplyView { view, expression } = from_js(request)?;
    let applied = view.view()?.apply(&expression.0)?;
    Ok(to_js(&AppliedView { view: ViewSpec::of(&applied.view), copied: applied.copied }))
}

#[wasm_bindgen(js_name = readCode)]
pub fn read_code(request: JsValue) -> Result<JsValue, Failure> {
    let ParseLayout { text } = from_js(request)?;
    let program = Program::read_on(&text.0, &mut Stepper::patient())?;
    let array = |(name, &id): (&String, &usize)| {
        let Array { view, dtype, buffer, .. } = &program.arrays[id];
        let values = program.values(id, MOST_VALUES).map(|values| values.iter().map(|value| value.to_f64()).collect());
        ReadArray {
            name: name.clone(),
            view: ViewSpec::of(view),
            dtype: Named(*dtype),
            storage: *buffer as u32,
            values,
        }
    };
    let stopped = |(statement, stop): (&Statement, &Stop)| StoppedLine {
        line: statement.line_of(stop) as u32,
        message: stop.error.to_string(),
        raises: stop.raises(),
    };
    Ok(to_js(&ReadCode {
        arrays: program.names.iter().map(array).collect(),
        stops: program.stops().map(stopped).collect(),
    }))
}
