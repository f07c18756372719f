//! The engine's WebAssembly half. `js/service.js` is its only caller, so none of this is promised.

mod backends;
mod buffer;
mod files;
mod headroom;
mod held;
mod host;
mod parcel;
mod plan;
#[cfg(feature = "threads")]
mod pool;
mod race;
mod run;
mod trial;

#[cfg(all(target_arch = "wasm32", not(target_feature = "simd128")))]
compile_error!("without -Ctarget-feature=+simd128 the simd backend would be scalar; build with ./dev");

use std::sync::OnceLock;

use wasm_bindgen::prelude::*;

/// A panic reaches JavaScript as a bare trap, so every thread first sends its message to the page on this channel.
#[wasm_bindgen(js_name = reportPanicsTo)]
pub fn report_panics_to(channel: String) {
    static CHANNEL: OnceLock<String> = OnceLock::new();
    CHANNEL.get_or_init(|| channel);
    std::panic::set_hook(Box::new(|panic| {
        if let Some(Ok(channel)) = CHANNEL.get().map(|name| web_sys::BroadcastChannel::new(name)) {
            _ = channel.post_message(&panic.to_string().into());
        }
    }));
}
