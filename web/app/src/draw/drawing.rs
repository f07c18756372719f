use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;

use super::Svg;

/// A picture that is laid out afresh for the width that it is given, and never scaled.
#[component]
pub fn Drawing(label: &'static str, #[prop(into)] draw: Callback<f64, Svg>) -> impl IntoView {
    let (frame, width) = (NodeRef::<Div>::new(), RwSignal::new(0));
    frame.on_load(move |element| {
        width.set(element.client_width());
        let measured = element.clone();
        let resized = Closure::<dyn Fn()>::new(move || {
            if width.try_get_untracked().is_some_and(|old| old != measured.client_width()) {
                // A redraw changes the height, which the observer must not see within its own call.
                let now = measured.client_width();
                request_animation_frame(move || _ = width.try_set(now));
            }
        });
        // The observer and its closure are collected with the element.
        if let Ok(observer) = ResizeObserver::new(resized.into_js_value().unchecked_ref()) {
            observer.observe(&element);
        }
    });
    let markup = move || match f64::from(width.get()) {
        0.0 => String::new(),
        width => draw.run(width).finish(width, label),
    };
    view! { <div class="drawing" node_ref=frame inner_html=markup></div> }
}
