//! The steps of the view expression, above the stage.

use leptos::prelude::*;
use stridelab_lab::sentences::view_steps::{StepRow, mistake, step_rows};
use stridelab_lab::state::Origin;

use crate::store::{Place, store};
use crate::text::ToView;

fn steps(origin: &Origin) -> AnyView {
    let row = |StepRow { call, shape, strides, verdict }| {
        view! {
            <li>
                <code class="b">{call}</code>
                <code>{shape.view()}</code>
                <code>{strides.view()}</code>
                <span class="note">{verdict.view()}</span>
            </li>
        }
    };
    let rows = step_rows(origin).into_iter().map(row).collect_view();
    let mistake = mistake(origin).map(|marked| {
        view! {
            <li>
                <code>{marked.view()}</code>
            </li>
        }
    });
    view! {
        <ol class="steps" aria-label="The steps of the view">
            {rows}
            {mistake}
        </ol>
    }
    .into_any()
}

#[component]
pub fn ViewSteps() -> impl IntoView {
    let store = store();
    let applied = store.watch(|state| state.subject.origin.clone());
    move || match store.complaint_at(Place::View) {
        Some(_) => store.peek(|state| state.subject.derive(&store.typed_view.read()).ok()).as_ref().map(steps),
        None => applied.get().as_deref().map(steps),
    }
}
