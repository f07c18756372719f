//! Races in the browser's storage.

use serde::Serialize;
use serde::de::DeserializeOwned;
use stridelab_lab::race::stored::{is_later, read, written};

use crate::browser;

pub const RACE: &str = "stridelab-race";
pub const DUEL: &str = "stridelab-duel";
pub const SWEEPS: &str = "stridelab-sweeps";
pub const GPU_REPORT: &str = "stridelab-gpu-report";
pub const PINS: &str = "stridelab-pins";

/// What every tab shares.
pub fn shared<T: DeserializeOwned>(key: &str) -> Option<T> {
    read(&browser::recall(key)?)
}

/// Says whether it was kept.
pub fn share<T: Serialize>(key: &str, value: &T) -> bool {
    !browser::recall(key).is_some_and(|text| is_later(&text)) && browser::remember(key, &written(value))
}

/// This tab's own, or in a new tab the latest of any.
pub fn latest<T: DeserializeOwned>(key: &str) -> Option<T> {
    browser::recall_in(key, true).and_then(|text| read(&text)).or_else(|| shared(key))
}

pub fn keep_for_tab<T: Serialize>(key: &str, value: &T) -> bool {
    browser::remember_in(key, &written(value), true)
}
