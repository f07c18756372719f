//! Writes the address. Browsers refuse a flood of changes, so replacements go out at most twice a second.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsValue;

const QUIET: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct History {
    resting: StoredValue<bool>,
    pending: StoredValue<Option<String>>,
}

impl History {
    pub fn new() -> Self {
        Self { resting: StoredValue::new(false), pending: StoredValue::new(None) }
    }

    pub fn fragment() -> String {
        window().location().hash().unwrap_or_default()
    }

    pub fn push(self, address: String) {
        self.flush();
        let fragment = format!("#{address}");
        if fragment != Self::fragment() {
            // A refusal costs only an entry in the history.
            _ = window().history().and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(&fragment)));
        }
    }

    pub fn replace(self, address: String) {
        self.pending.set_value(Some(address));
        if !self.resting.get_value() {
            self.flush_and_rest();
        }
    }

    pub fn forget_pending(self) {
        self.pending.set_value(None);
    }

    fn flush_and_rest(self) {
        let wrote = self.flush();
        self.resting.set_value(wrote);
        if wrote {
            set_timeout(move || self.flush_and_rest(), QUIET);
        }
    }

    fn flush(self) -> bool {
        let Some(address) = self.pending.write_value().take() else { return false };
        let fragment = format!("#{address}");
        _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&fragment)));
        true
    }
}
