//! What a step does to the cache.

use stridelab::trace::{CacheModel, Line, Miss, Totals};

use crate::explore::CacheView;
use crate::words::format::counted;
use crate::words::{Rich, rich, styled};

pub const MISS_NAMES: [&str; 3] = ["first touch", "capacity", "conflict"];

pub fn model_name(model: CacheModel) -> String {
    format!("{} × {} × {} bytes", counted(model.sets, "set"), counted(model.ways, "way"), model.line_bytes)
}

pub fn touch_sentence(view: &CacheView<'_>) -> Rich {
    let name = |line: Line| format!("line {} of {}", line.number, view.buffers[line.buffer].0);
    let Some(touch) = view.touch() else { return "This step reads and writes nothing.".into() };
    let Some(miss) = touch.miss else {
        return rich![styled("b", "Hit:"), format!(" {} is there already.", name(touch.line))];
    };
    let why = match miss {
        Miss::FirstTouch => "has not been wanted before".into(),
        Miss::Capacity => "was there once, but the cache is too small to have kept it".into(),
        Miss::Conflict => format!(
            "was pushed out of set {}, though a cache with no sets would have kept it",
            view.cache.model.set_of(touch.line)
        ),
    };
    let pushed = touch.pushed_out.map_or(String::new(), |held| {
        let (used, slots) = view.use_of(&held);
        format!(
            " It pushes out {}, of which {} in {slots} {} used.",
            name(held.line),
            counted(used, "slot"),
            if used == 1 { "was" } else { "were" }
        )
    });
    rich![styled("b", format!("Miss, {}:", MISS_NAMES[miss as usize])), format!(" {} {why}.{pushed}", name(touch.line))]
}

pub fn share_used(totals: Totals, model: CacheModel) -> String {
    (100 * totals.used_bytes)
        .checked_div(totals.all_misses() * model.line_bytes)
        .map_or("–".into(), |share| format!("{share}%"))
}
