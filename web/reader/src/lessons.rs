//! The parts of Learn that run code, or that the page seldom needs.

use stridelab::error::invalid;
use stridelab_lab::learn::{Judge, Lesson, marks};
use stridelab_protocol::Failure;
use wasm_bindgen::prelude::*;

use crate::json::json;

#[wasm_bindgen]
pub fn judge(lesson: &str, place: usize, code: &str) -> Result<String, Failure> {
    let lesson = Lesson::outline(lesson)?;
    let part = lesson.parts.get(place).ok_or_else(|| invalid("the lesson has no such part"))?;
    json(&Judge::new(part)?.judge(code))
}

#[wasm_bindgen]
pub fn practice(seed: u32) -> Result<String, Failure> {
    json(&stridelab_lab::learn::practice(seed))
}

#[wasm_bindgen(js_name = codeMistakes)]
pub fn code_mistakes(lesson: &str) -> Result<String, Failure> {
    json(&Lesson::read(lesson)?.code_mistakes())
}

#[wasm_bindgen(js_name = markHandIns)]
pub fn mark_hand_ins(lessons: Vec<String>, names: Vec<String>, texts: Vec<String>) -> Result<String, Failure> {
    json(&marks(&lessons, &Vec::from_iter(names.into_iter().zip(texts))))
}
