use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};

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
    let canvas = NodeRef::<leptos::svg::Svg>::new();
    Effect::new(move |shown: Option<Vec<String>>| {
        let (Some(canvas), width @ 1..) = (canvas.get(), width.get()) else { return shown.unwrap_or_default() };
        let svg = draw.run(width.into());
        for (name, pixels) in [("width", width), ("height", svg.height.round() as i32)] {
            // Setting even the same size makes the browser lay out every shape again.
            if canvas.get_attribute(name) != Some(pixels.to_string()) {
                _ = canvas.set_attribute(name, &pixels.to_string());
            }
        }
        patch(&canvas, &shown.unwrap_or_default(), &svg.shapes);
        svg.shapes
    });
    view! { <div class="drawing" node_ref=frame><svg node_ref=canvas role="img" aria-label=label width="0" height="0"></svg></div> }
}

/// Replaces only the shapes that differ, since laying out SVG text is what a repaint mostly costs.
fn patch(canvas: &Element, old: &[String], new: &[String]) {
    let changed: Vec<usize> = (0..old.len().min(new.len())).filter(|&place| old[place] != new[place]).collect();
    if 2 * changed.len() > new.len() {
        return canvas.set_inner_html(&new.concat());
    }
    let children = canvas.children();
    for place in changed {
        children.item(place as u32).inspect(|child| child.set_outer_html(&new[place]));
    }
    for _ in new.len()..old.len() {
        canvas.last_element_child().inspect(|child| child.remove());
    }
    if new.len() > old.len() {
        _ = canvas.insert_adjacent_html("beforeend", &new[old.len()..].concat());
    }
}
