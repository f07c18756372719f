use leptos::html::Div;
use leptos::prelude::*;
use stridelab_lab::pictures::Svg;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};

/// Observes an element until it is dropped. The browser cannot collect an element that a Rust closure holds.
struct SizeWatch {
    observer: ResizeObserver,
    _resized: Closure<dyn Fn()>,
}

impl SizeWatch {
    fn new(element: &Element, resized: impl Fn() + 'static) -> Option<Self> {
        let resized = Closure::<dyn Fn()>::new(resized);
        let observer = ResizeObserver::new(resized.as_ref().unchecked_ref()).ok()?;
        observer.observe(element);
        Some(Self { observer, _resized: resized })
    }
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// A picture that is laid out afresh for the width that it is given, and never scaled.
#[component]
pub fn Drawing(
    label: &'static str,
    /// Its cells are the buffer's slots, so a click on one can answer a lesson's question.
    #[prop(optional)]
    of_memory: bool,
    #[prop(into)] draw: Callback<f64, Svg>,
) -> impl IntoView {
    let (frame, width) = (NodeRef::<Div>::new(), RwSignal::new(0));
    let watch = StoredValue::new_local(None);
    frame.on_load(move |element| {
        width.set(element.client_width());
        let measured = element.clone();
        let resized = move || {
            if width.try_get_untracked().is_some_and(|old| old != measured.client_width()) {
                // A redraw changes the height, which the observer must not see within its own call.
                let now = measured.client_width();
                request_animation_frame(move || _ = width.try_set(now));
            }
        };
        watch.try_set_value(SizeWatch::new(&element, resized));
    });
    let canvas = NodeRef::<leptos::svg::Svg>::new();
    Effect::new(move |shown: Option<Vec<String>>| {
        let (Some(canvas), width @ 1..) = (canvas.get(), width.get()) else { return shown.unwrap_or_default() };
        let svg = draw.run(width.into());
        // Resizing an SVG element lays out every shape again, so the shapes overflow it and the frame takes their size.
        _ = frame
            .get_untracked()
            .map(|frame| frame.set_attribute("style", &format!("height:{}px", svg.height.round() as i32)));
        patch(&canvas, &shown.unwrap_or_default(), &svg.shapes);
        svg.shapes
    });
    view! {
        <div class=if of_memory { "drawing of-memory" } else { "drawing" } node_ref=frame role="img" aria-label=label>
            <svg node_ref=canvas width="1" height="1"></svg>
        </div>
    }
}

/// Keeps the shapes that are already there, since laying out SVG text is what a repaint mostly costs.
fn patch(canvas: &Element, mut old: &[String], new: &[String]) {
    /// How many shapes may have gone in one place, with those after them still found.
    const LOOK_AHEAD: usize = 64;
    // Leptos may hand a new drawing the element of an old one.
    if old.is_empty() {
        canvas.set_inner_html("");
    }
    let (mut next, mut added) = (canvas.first_element_child(), String::new());
    let remove = |next: &mut Option<Element>, count: usize| {
        for _ in 0..count {
            let after = next.as_ref().and_then(Element::next_element_sibling);
            std::mem::replace(next, after).inspect(|gone| gone.remove());
        }
    };
    for shape in new {
        let Some(gone) = old.iter().take(LOOK_AHEAD).position(|known| known == shape) else {
            added += shape;
            continue;
        };
        remove(&mut next, gone);
        if let Some(kept) = next.as_ref().filter(|_| !added.is_empty()) {
            _ = kept.insert_adjacent_html("beforebegin", &std::mem::take(&mut added));
        }
        (next, old) = (next.and_then(|kept| kept.next_element_sibling()), &old[gone + 1..]);
    }
    remove(&mut next, old.len());
    _ = canvas.insert_adjacent_html("beforeend", &added);
}
