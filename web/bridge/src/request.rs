//! Reads a caller's plain object, naming the field in every complaint.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use js_sys::{Array, JsString, Reflect};
use stridelab::internals::{
    Axes, Contents, Fill, LONGEST_TEXT, MAX_COUNT, MAX_RANK, Number, Order, Params, Problem, Result, Tuning,
    dense_strides, invalid, quoted,
};
use stridelab::{DType, Error, ErrorCode, Op, Storage, View};
use wasm_bindgen::prelude::*;

use crate::object::known_string;

pub struct Request(pub JsValue);

fn wrong(key: &dyn Display, wanted: &str, got: &JsValue) -> Error {
    let shown = match (got.as_f64(), got.as_string()) {
        (Some(number), _) => number.to_string(),
        (_, Some(text)) => quoted(&text),
        _ if got.is_null_or_undefined() => "nothing".into(),
        _ => format!("a value of type {}", got.js_typeof().as_string().unwrap_or_default()),
    };
    invalid(format!("{key} must be {wanted}, not {shown}"))
}

fn whole(key: &dyn Display, value: &JsValue, least: f64) -> Result<i64> {
    match value.as_f64().filter(|number| number.fract() == 0.0) {
        Some(number) if number < least => Err(wrong(key, &format!("at least {least}"), value)),
        Some(number) if number.abs() > MAX_COUNT as f64 => {
            Err(ErrorCode::TooLarge.because(format!("{key} is {number:e}; the limit is 2^53 ({MAX_COUNT})")))
        }
        Some(number) => Ok(number as i64),
        None => Err(wrong(key, "a whole number", value)),
    }
}

impl Request {
    pub fn get(&self, key: &'static str) -> Option<JsValue> {
        let value = self.0.is_object().then(|| Reflect::get(&self.0, &known_string(key)).ok())??;
        (!value.is_null_or_undefined()).then_some(value)
    }

    pub fn number(&self, key: &'static str) -> Result<Option<f64>> {
        self.get(key).map(|value| value.as_f64().ok_or_else(|| wrong(&key, "a number", &value))).transpose()
    }

    pub fn integer(&self, key: &'static str, least: f64) -> Result<Option<i64>> {
        self.get(key).map(|value| whole(&key, &value, least)).transpose()
    }

    pub fn flag(&self, key: &'static str) -> Result<bool> {
        self.get(key).map_or(Ok(false), |value| value.as_bool().ok_or_else(|| wrong(&key, "true or false", &value)))
    }

    pub fn name<T: FromStr<Err = Error>>(&self, key: &'static str) -> Result<Option<T>> {
        self.get(key).map(|value| value.as_string().ok_or_else(|| wrong(&key, "a name", &value))?.parse()).transpose()
    }

    pub fn text(&self, key: &'static str) -> Result<String> {
        let value = self.get(key).unwrap_or_default();
        match value.dyn_ref::<JsString>() {
            None => Err(wrong(&key, "a string", &value)),
            // The library would refuse it too, but only once it had been copied in.
            Some(text) if text.length() as usize > LONGEST_TEXT => {
                Err(ErrorCode::TooLarge
                    .because(format!("the text has {} characters; the limit is 1 MB", text.length())))
            }
            Some(text) => Ok(text.into()),
        }
    }

    pub fn required<T>(&self, key: &'static str, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| invalid(format!("{key} is missing")))
    }

    pub fn list(&self, key: &'static str) -> Result<Option<Array>> {
        let listed = |value: JsValue| match value {
            _ if Array::is_array(&value) => Ok(value.unchecked_into()),
            _ => Err(wrong(&key, "an array", &value)),
        };
        self.get(key).map(listed).transpose()
    }

    fn per_axis(&self, key: &'static str, least: f64) -> Result<Option<Vec<i64>>> {
        let Some(list) = self.list(key)? else { return Ok(None) };
        if list.length() as usize > MAX_RANK && key == "shape" {
            return Err(ErrorCode::TooLarge.because(format!("rank {} is above the limit of {MAX_RANK}", list.length())));
        }
        // One item too many is enough for the library to refuse the list.
        let items = list.iter().take(MAX_RANK + 1).enumerate();
        items.map(|(place, item)| whole(&format_args!("{key}[{place}]"), &item, least)).collect::<Result<_>>().map(Some)
    }

    pub fn view(&self) -> Result<View> {
        let shape: Vec<u64> =
            self.required("shape", self.per_axis("shape", 0.0)?)?.into_iter().map(|size| size as u64).collect();
        let strides = self.per_axis("strides", f64::MIN)?.map_or_else(|| dense_strides(&shape, Order::C), Ok)?;
        View::new(&shape, &strides, self.integer("offset", f64::MIN)?.unwrap_or(0))
    }

    pub fn contents(&self, given: Option<Arc<Storage>>) -> Result<Contents> {
        let dtype = self.required("dtype", self.name("dtype")?)?;
        let each = |key| Ok(self.list(key)?.unwrap_or_default().into_iter().map(Self));
        let typed = each("typed")?
            .map(|cell| Ok((cell.integer("offset", 0.0)?.unwrap_or(0), Number::parse(&cell.text("value")?, dtype)?)));
        Ok(Contents {
            fill: self.name("fill")?.unwrap_or(Fill::Random),
            seed: self.integer("seed", 0.0)?.unwrap_or(0) as u32,
            dtype,
            given,
            typed: typed.collect::<Result<_>>()?,
            copies: each("copies")?.map(|source| source.view()).collect::<Result<_>>()?,
        })
    }

    fn problem(&self, op: Op, dtype: DType) -> Result<Problem> {
        let view = self.view()?;
        let axes = Axes::new(self.per_axis("axes", f64::MIN)?.as_deref(), view.rank())?;
        let given = Self(self.get("params").unwrap_or_default());
        if !(given.0.is_undefined() || given.0.is_object()) {
            return Err(wrong(&"params", "an object", &given.0));
        }
        let params = Params {
            p: given.number("p")?,
            ddof: given.number("ddof")?,
            condition: given.name("condition")?,
            value: given.number("value")?,
            eps: given.number("eps")?,
        };
        Problem::new(view, axes, op, dtype, params)
    }

    pub fn problem_to_run(&self, dtype: DType) -> Result<Problem> {
        self.problem(self.required("op", self.name("op")?)?, dtype)
    }

    /// A plan does not depend on the op's parameters, so a request for one need not give them.
    pub fn problem_to_plan(&self) -> Result<Problem> {
        let problem = self.problem(Op::Sum, self.name("dtype")?.unwrap_or(DType::F32))?;
        Ok(Problem { op: self.name("op")?.unwrap_or(Op::Sum), ..problem })
    }

    /// `threads` is cut down to the size of the pool, which the worker gives as `pool`.
    pub fn tuning(&self) -> Result<Tuning> {
        let pool = self.integer("pool", 1.0)?;
        let threads = self.integer("threads", 1.0)?.or(pool).unwrap_or(1).min(pool.unwrap_or(i64::MAX)) as u64;
        let off =
            self.list("off")?.unwrap_or_default().into_iter().map(|name| name.as_string().unwrap_or_default().parse());
        Ok(Tuning { threads, order: self.name("order")?, off: off.collect::<Result<_>>()?, ..Tuning::default() })
    }
}
