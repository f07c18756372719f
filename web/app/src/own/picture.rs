//! A person's own array, and its result, as pictures.

use leptos::html::Canvas;
use leptos::prelude::*;
use stridelab_lab::own::{Image, is_picture};
use stridelab_lab::state::{Kind, Subject};
use stridelab_protocol::Failure;

use crate::browser;
use crate::engine::{Caller, storage_of};
use crate::store::store;
use crate::text::ToView;

/// The canvas is gone once the subject has changed.
fn paint(canvas: NodeRef<Canvas>, image: &Image) {
    if let Some(canvas) = canvas.try_get_untracked().flatten() {
        browser::paint(&canvas, &image.rgba, image.width);
    }
}

/// Gives what follows the caption.
async fn paint_result(canvas: NodeRef<Canvas>, subject: &Subject) -> Result<String, Failure> {
    let job = subject.job()?;
    let result = storage_of(&Caller::default().run(&subject.all_contents(), &job).await?, job.result_type())?;
    let image = Image::of_result(subject, &result)?;
    paint(canvas, &image);
    Ok(image.remark())
}

#[component]
pub fn Pictures() -> impl IntoView {
    let shown = store().watch(|state| {
        (is_picture(&state.subject) && state.subject.kind == Kind::Reduce).then(|| state.subject.clone())
    });
    let pair = |subject: Subject| {
        let (source, result, remark) =
            (NodeRef::<Canvas>::new(), NodeRef::<Canvas>::new(), RwSignal::new(String::new()));
        let caption = subject.sentence().view();
        result.on_load(move |_| {
            _ = Image::of_array(&subject).map(|image| paint(source, &image));
            wasm_bindgen_futures::spawn_local(async move {
                let outcome = paint_result(result, &subject).await;
                remark.try_set(outcome.unwrap_or_else(|failure| format!(" cannot be shown: {}", failure.message)));
            });
        });
        view! {
            <section class="pictures">
                <canvas node_ref=source role="img" aria-label="The array as a picture"></canvas>
                <span aria-hidden="true">"→"</span>
                <canvas node_ref=result role="img" aria-label="The result as a picture"></canvas>
                <p class="i2">{caption}{remark}</p>
            </section>
        }
    };
    move || shown.get().map(pair)
}
