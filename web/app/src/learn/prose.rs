//! A lesson's text, and what it says of an answer.

use leptos::prelude::*;
use stridelab_lab::learn::{LISTING, marked};
use stridelab_lab::words::Rich;

use crate::reactive::memo;
use crate::text::ToView;

pub fn paragraph(text: Rich) -> AnyView {
    view! { <p>{text.view()}</p> }.into_any()
}

pub fn listing(code: &str, asked: &str) -> AnyView {
    view! {
        <pre class="listed" tabindex="0">
            {code.to_owned()}
            <b>{asked.to_owned()}</b>
        </pre>
    }
    .into_any()
}

pub fn paragraphs(texts: &[String]) -> AnyView {
    let each =
        |text: &String| text.strip_prefix(LISTING).map_or_else(|| paragraph(marked(text)), |code| listing(code, ""));
    texts.iter().map(each).collect_view().into_any()
}

/// What a learner is told, which is read out as it changes.
pub fn verdict(said: impl Fn() -> Vec<Rich> + Send + Sync + 'static) -> AnyView {
    let said = memo(said);
    view! {
        <div class="verdict" role="status">
            {move || said.get().into_iter().map(paragraph).collect_view()}
        </div>
    }
    .into_any()
}
