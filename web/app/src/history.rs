//! Writes the address. Browsers refuse a flood of changes, so replacements go out at most twice a second.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use crate::browser;

const QUIET: Duration = Duration::from_millis(500);
/// A reload asks for the address as it stood at a moment that the page cannot know. So this keeps the latest one,
/// and then a line for each fragment that a reload may have asked for.
const LATEST_KEY: &str = "stridelab-latest-address";
/// Enough for a reload that takes four seconds while a walk plays.
const RECENT_FRAGMENTS: usize = 8;

#[derive(Clone, Copy)]
pub struct History {
    resting: StoredValue<bool>,
    pending: StoredValue<Option<String>>,
    /// The fragments that the page has had, newest first.
    recent: StoredValue<Vec<String>>,
}

impl History {
    pub fn new() -> Self {
        let history =
            Self { resting: StoredValue::new(false), pending: StoredValue::new(None), recent: StoredValue::default() };
        history.restore_latest();
        window_event_listener_untyped("pagehide", move |_| history.keep_latest());
        history
    }

    fn keep_latest(self) {
        self.note_fragment();
        let (fragment, recent) = (Self::fragment(), self.recent.read_value().join("\n"));
        if let Some(latest) = self.pending.read_value().as_deref().or(fragment.strip_prefix('#')) {
            browser::remember_in(LATEST_KEY, &format!("{latest}\n{recent}"), true);
        }
    }

    fn restore_latest(self) {
        let Some(kept) = browser::recall_in(LATEST_KEY, true) else { return };
        browser::remember_in(LATEST_KEY, "", true);
        let Some((latest, fragments)) = kept.split_once('\n') else { return };
        if browser::was_reloaded() && fragments.split('\n').any(|it| it == Self::fragment()) {
            self.pending.set_value(Some(latest.into()));
            self.flush();
        }
    }

    fn note_fragment(self) {
        let mut recent = self.recent.write_value();
        recent.insert(0, Self::fragment());
        recent.truncate(RECENT_FRAGMENTS);
    }

    pub fn fragment() -> String {
        window().location().hash().unwrap_or_default()
    }

    pub fn push(self, address: String) {
        self.flush();
        let fragment = format!("#{address}");
        if fragment != Self::fragment() {
            self.note_fragment();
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
        self.note_fragment();
        _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&fragment)));
        true
    }
}
