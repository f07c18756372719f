//! Races as they are stored: `{"version":1,"value":…}` in JSON. The format is promised.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    value: T,
}

pub fn read<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_str::<Versioned<T>>(text).ok().filter(|read| read.version == VERSION).map(|read| read.value)
}

/// What a worker sends has no version, since it is never stored.
pub fn from_worker<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_str(text).ok()
}

pub fn written<T: Serialize>(value: &T) -> String {
    serde_json::to_string(&Versioned { version: VERSION, value }).unwrap_or_default()
}

/// A later release's format must not be overwritten.
pub fn is_later(text: &str) -> bool {
    serde_json::from_str::<Versioned<serde::de::IgnoredAny>>(text).is_ok_and(|read| read.version > VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::race::csv;
    use crate::race::heat::Heat;
    use crate::race::sweep::Swept;

    const SAMPLE: &str = include_str!("../../../../tests/cases/stored/sweeps-1.json");

    #[test]
    fn version_1_is_read_whole_and_a_later_one_is_left_alone() {
        let sweeps: Vec<Swept> = read(SAMPLE).unwrap();
        assert_eq!(written(&sweeps), SAMPLE.trim());
        let heat: &Heat = &sweeps[0].heats[0];
        assert_eq!(heat.setup.label(), "sum over 0 of f32 (300,400), strides (1,300), squashing off");
        assert_eq!(csv::table(&[], &sweeps).lines().count(), 1 + heat.outcomes.len());
        let later = SAMPLE.replace("\"version\":1", "\"version\":2");
        assert!(is_later(&later) && !is_later(SAMPLE) && read::<Vec<Swept>>(&later).is_none());
    }
}
